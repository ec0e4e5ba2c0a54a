//===- openacc.c - OpenACC loops, and the same loops in OpenMP ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// usage: openacc KERNEL
//
// Prints the nanoseconds of one call, once its result has been verified. With
// -fopenmp in place of -fopenacc, the loops are shared out by hand.

#define _POSIX_C_SOURCE 200809L
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { GRID = 1024, MATRIX = 384, CALLS = 31 };

// `noipa` keeps the sizes and the arrays unknown, as they are in a library.
#define KERNEL static __attribute__((noipa)) void
#define FIVE_POINTS(a, at, n)                                                  \
  (0.25 * (a[(at) - (n)] + a[(at) - 1] + a[(at) + 1] + a[(at) + (n)]) - a[at])

KERNEL stencil(int n, const double *a, const double *b, double *out) {
#ifdef _OPENACC
#pragma acc parallel loop copyin(a[0 : n * n], b[0 : n * n])                   \
    copy(out[0 : n * n])
#else
#pragma omp parallel for
#endif
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < n - 1; j++)
      out[i * n + j] = FIVE_POINTS(a, i * n + j, n) + b[i * n + j];
}

// By hand there is no need to collapse: there are plenty of rows.
KERNEL collapsed(int n, const double *a, const double *b, double *out) {
#ifdef _OPENACC
#pragma acc parallel loop collapse(2) copyin(a[0 : n * n], b[0 : n * n])       \
    copy(out[0 : n * n])
#else
#pragma omp parallel for
#endif
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < n - 1; j++)
      out[i * n + j] = FIVE_POINTS(a, i * n + j, n) + b[i * n + j];
}

KERNEL product(int n, const double *a, const double *b, double *out) {
#ifdef _OPENACC
#pragma acc kernels copyin(a[0 : n * n], b[0 : n * n]) copyout(out[0 : n * n])
#else
#pragma omp parallel for
#endif
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++)
      out[i * n + j] = 0;
    for (int k = 0; k < n; k++)
      for (int j = 0; j < n; j++)
        out[i * n + j] += a[i * n + k] * b[k * n + j];
  }
}

static double stencil_at(int n, const double *a, const double *b, int i,
                         int j) {
  if (i == 0 || j == 0 || i == n - 1 || j == n - 1)
    return -1;
  return FIVE_POINTS(a, i * n + j, n) + b[i * n + j];
}

static double product_at(int n, const double *a, const double *b, int i,
                         int j) {
  double sum = 0;
  for (int k = 0; k < n; k++)
    sum += a[i * n + k] * b[k * n + j];
  return sum;
}

static const struct kernel {
  const char *name;
  int size;
  void (*run)(int, const double *, const double *, double *);
  double (*expected)(int, const double *, const double *, int, int);
} kernels[] = {
    {"stencil", GRID, stencil, stencil_at},
    {"collapsed", GRID, collapsed, stencil_at},
    {"product", MATRIX, product, product_at},
};

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return 1e9 * (double)time.tv_sec + (double)time.tv_nsec;
}

static int ascending(const void *left, const void *right) {
  double x = *(const double *)left, y = *(const double *)right;
  return (x > y) - (x < y);
}

static int measure(const struct kernel *kernel) {
  static double a[GRID * GRID], b[GRID * GRID], out[GRID * GRID];
  int n = kernel->size;
  // Small whole numbers, so that the order of a sum does not matter.
  for (int at = 0; at < n * n; at++) {
    a[at] = at % 13;
    b[at] = at % 7;
    out[at] = -1;
  }

  double times[CALLS], begin = now();
  int calls = 0;
  while (calls < 5 || (calls < CALLS && now() - begin < 5e7)) {
    double start = now();
    kernel->run(n, a, b, out);
    times[calls++] = now() - start;
  }

  for (int at = 0; at < n * n; at++)
    if (out[at] != kernel->expected(n, a, b, at / n, at % n)) {
      fprintf(stderr, "%s: element %d is wrong\n", kernel->name, at);
      return 1;
    }
  qsort(times, calls, sizeof *times, ascending);
  printf("%.0f\n", times[calls / 2]);
  return 0;
}

int main(int argc, char **argv) {
  for (size_t i = 0; argc == 2 && i < sizeof kernels / sizeof *kernels; i++)
    if (strcmp(argv[1], kernels[i].name) == 0)
      return measure(&kernels[i]);
  fprintf(stderr, "usage: openacc stencil|collapsed|product\n");
  return 2;
}
