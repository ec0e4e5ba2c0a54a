// Five loops that meet different limits: try `depragma roofline` on them.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include <stdio.h>

enum { SIDE = 2800, LENGTH = SIDE * SIDE, SMALL = 400, DEGREE = 96 };

static double a[LENGTH], b[LENGTH], c[LENGTH];
static int shuffled[LENGTH];

static void triad(double s) {
#pragma omp parallel for simd
  for (int i = 0; i < LENGTH; i++)
    a[i] = b[i] + s * c[i];
}

static double gather(void) {
  double sum = 0;
#pragma omp parallel for reduction(+ : sum)
  for (int i = 0; i < LENGTH; i++)
    sum += a[shuffled[i]] * b[i];
  return sum;
}

static void stencil(void) {
#pragma omp parallel for
  for (int row = SIDE; row < LENGTH - SIDE; row += SIDE)
    for (int i = row + 1; i < row + SIDE - 1; i++)
      c[i] = 0.5 * a[i] + 0.125 * (a[i - 1] + a[i + 1]) +
             0.125 * (a[i - SIDE] + a[i + SIDE]);
}

static void product(void) {
#pragma omp parallel for
  for (int i = 0; i < SMALL; i++)
    for (int j = 0; j < SMALL; j++) {
      double sum = 0;
      for (int k = 0; k < SMALL; k++)
        sum += a[i * SMALL + k] * b[k * SMALL + j];
      c[i * SMALL + j] = sum / SMALL;
    }
}

static void series(void) {
#pragma omp parallel for simd
  for (int i = 0; i < LENGTH; i++) {
    double x = b[i], sum = 0;
#pragma GCC unroll 96
    for (int k = 0; k < DEGREE; k++)
      sum = sum * x + 0.25;
    b[i] = sum;
  }
}

int main(void) {
  for (int i = 0; i < LENGTH; i++) {
    a[i] = b[i] = c[i] = 0.5;
    shuffled[i] = (int)(i * 7919LL % LENGTH);
  }
  double sum = 0;
  for (int step = 0; step < 10; step++) {
    triad(0.5);
    sum += gather();
    stencil();
    product();
    series();
  }
  printf("%g\n", sum);
}
