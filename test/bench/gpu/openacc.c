//===- openacc.c - The kernels in OpenACC ---------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "kernels.h"

double saxpy_acc(int n, double a, const double *x, const double *y, double *z) {
#pragma acc parallel loop present(x[0 : n], z[0 : n])
  for (int i = 0; i < n; i++)
    z[i] += a * x[i];
  return 0;
}

double dot_acc(int n, double a, const double *x, const double *y, double *z) {
  double sum = 0;
#pragma acc parallel loop reduction(+ : sum) present(x[0 : n], y[0 : n])
  for (int i = 0; i < n; i++)
    sum += x[i] * y[i];
  return sum;
}

double stencil_acc(int n, double a, const double *x, const double *y,
                   double *z) {
#pragma acc parallel loop collapse(2) present(x[0 : n * n], z[0 : n * n])
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < n - 1; j++)
      z[i * n + j] = a * (x[(i - 1) * n + j] + x[(i + 1) * n + j] +
                          x[i * n + j - 1] + x[i * n + j + 1]);
  return 0;
}

double product_acc(int n, double a, const double *x, const double *y,
                   double *z) {
#pragma acc parallel loop collapse(2) default(present)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
#pragma acc loop seq
      for (int k = 0; k < n; k++)
        sum += x[i * n + k] * y[k * n + j];
      z[i * n + j] = sum;
    }
  return 0;
}
