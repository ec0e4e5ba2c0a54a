//===- openmp.c - The kernels in OpenMP -----------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "kernels.h"

double saxpy_omp(int n, double a, const double *x, const double *y, double *z) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++)
    z[i] += a * x[i];
  return 0;
}

double dot_omp(int n, double a, const double *x, const double *y, double *z) {
  double sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (int i = 0; i < n; i++)
    sum += x[i] * y[i];
  return sum;
}

double stencil_omp(int n, double a, const double *x, const double *y,
                   double *z) {
#pragma omp target teams distribute parallel for collapse(2)
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < n - 1; j++)
      z[i * n + j] = a * (x[(i - 1) * n + j] + x[(i + 1) * n + j] +
                          x[i * n + j - 1] + x[i * n + j + 1]);
  return 0;
}

double product_omp(int n, double a, const double *x, const double *y,
                   double *z) {
#pragma omp target teams distribute parallel for collapse(2)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++)
        sum += x[i * n + k] * y[k * n + j];
      z[i * n + j] = sum;
    }
  return 0;
}
