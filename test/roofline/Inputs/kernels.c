// Kernels whose counts have closed forms. Each comment before a directive has
// its region's calls, operations and requested bytes.
#include "other.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { N = 6000, SIDE = 40 };
#define SQUARE(x) ((x) * (x))

static double a[N], b[N], c[N], grid[SIDE][SIDE], next[SIDE][SIDE];
static double *heap, scale = 3;
static float singles[N];

static void triad(double *x, const double *y, const double *z, double s,
                  int n) {
  // counts: 3, 3 * 2 * N, 3 * 24 * N; advice: reuse
#pragma omp parallel for if (s > 1)
  for (int i = 0; i < n; i++)
    x[i] = y[i] + s * z[i];
}

static double dot(void) {
  double sum = 0;
  // counts: 1, 2 * N, 16 * N; advice: not strided, not indirect
#pragma omp parallel for reduction(+ : sum) schedule(dynamic, 7)
  for (int i = 0; i < N; i++)
    sum += a[i] * b[i];
  return sum;
}

static void stencil(void) {
  // counts: 1, 4 * (SIDE - 2)**2, 40 * (SIDE - 2)**2
#pragma omp parallel for collapse(2)
  for (int i = 1; i < SIDE - 1; i++)
    for (int j = 1; j < SIDE - 1; j++)
      next[i][j] = 0.25 * (grid[i - 1][j] + grid[i + 1][j] + grid[i][j - 1] +
                           grid[i][j + 1]);
}

static void product(const double *x, const double *y, double *z, int n) {
  // counts: 1, 2 * SIDE**3, 16 * SIDE**3 + 8 * SIDE**2; advice: strided
#pragma omp parallel for
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++)
        sum += x[i * n + k] * y[k * n + j];
      z[i * n + j] = sum;
    }
}

static void sparse(const struct matrix *m, const double *x, double *y) {
  // The test of the inner loop reads `starts` once more than it has rounds.
  // counts: 1, 2 * 3 * N, 24 * 3 * N + 16 * N; advice: indirect
#pragma omp parallel for
  for (int i = 0; i < m->rows; i++) {
    double sum = 0;
    for (int k = m->starts[i]; k < m->starts[i + 1]; k++)
      sum += m->values[k] * x[m->columns[k]];
    y[i] = sum;
  }
}

static void branching(void) {
  // counts: 1, 3 * N // 3 + 2 * N // 3, 16 * N
#pragma omp parallel for
  for (int i = 0; i < N; i++) {
    double x = c[i];
    if (x < 0.5)
      heap[i] = SQUARE(x) / scale - 1;
    else
      heap[i] = -x * 1.0;
  }
}

static double power(double x, int n) {
  return n == 0 ? 1 : x * power(x, n - 1);
}

static void calls(double (*unseen)(double), double (*seen)(double)) {
  // counts: 1, (5 + 1 + 1 + 1) * N, (8 + 16) * N
#pragma omp parallel for
  for (int i = 0; i < N; i++) {
    double local = power(c[i], 5);
    add_to(&local, 2);
    add_to(&heap[i], seen(local));
  }
  // counts: 1, 2 * N, 16 * N
  // uncounted: {"sqrt": N, "a function pointer": N}
#pragma omp parallel for
  for (int i = 0; i < N; i++) {
    double x = c[i];
    heap[i] = sqrt(x) + unseen(x) + fabs(fmax(x, 1));
  }
}

static void others(void) {
  double total = 0;
  // counts: 1, 2 * N, 16 * N
#pragma omp parallel for
  for (int i = 0; i < N; i++) {
#pragma omp atomic
    b[i % 4] += 1;
#pragma omp atomic
    total += 1;
  }
  // counts: 1, N, 8 * N; fp32: N
#pragma omp parallel for simd
  for (int i = 0; i < N; i++)
    singles[i] *= 2;
  // counts: 1, 3 * N, 8 * 3 * N + 8 * 3 * N
#pragma omp parallel for
  for (int i = 0; i < N; i++) {
    double table[2];
    table[0] = table[1] = a[i] * 2;
    b[i] = table[0] * table[1] + 1;
  }
  // counts: 1, 10, 10 * 16 + 16 * N; imbalance: None
#pragma omp parallel
#pragma omp single
  {
    memcpy(a, heap, sizeof a);
    for (int i = 0; i < 10; i++) {
#pragma omp task
      b[i] *= 2;
    }
  }
  // counts: 1, 4 * N, 16 * 2 * N + 16 * 2 * N
#pragma omp parallel for
  for (int i = 0; i < 4; i++) {
#pragma omp parallel for
    for (int j = 0; j < N; j++)
      if (i % 2 == j % 2)
        (i < 2 ? a : b)[j] += 1;
      else
        (i < 2 ? c : heap)[j] += 1;
  }
  // counts: 1, N, 16 * N
#pragma acc parallel loop async(1) copy(a[0 : N])
  for (int i = 0; i < N; i++)
    a[i] += total;
#pragma acc wait
  // counts: 1, N, 8 * N
#pragma omp target teams distribute parallel for map(to : b)                   \
    reduction(+ : total)
  for (int i = 0; i < N; i++)
    total += b[i];
}

struct particle {
  double place, speed, mass;
  struct particle *next;
};

static double momentum(struct particle it) { return it.mass * it.speed; }

static void records(void) {
  static struct particle all[SIDE];
  for (int i = 1; i < SIDE; i++)
    all[i - 1].next = &all[i];
  double sum = 0;
  // counts: 1, 2 * SIDE, 32 * SIDE
#pragma omp parallel for reduction(+ : sum)
  for (int i = 0; i < SIDE; i++)
    sum += momentum(all[i]);
  // counts: 1, SIDE, 16 * SIDE; advice: indirect
#pragma omp parallel
#pragma omp single
  for (const struct particle *it = all; it; it = it->next)
    sum += it->mass;
}

int main(void) {
  static int starts[N + 1], columns[3 * N];
  static double values[3 * N];
  heap = calloc(N, sizeof *heap);
  for (int i = 0; i < N; i++) {
    c[i] = i % 3;
    starts[i + 1] = 3 * (i + 1);
  }
  for (int k = 0; k < 3 * N; k++)
    columns[k] = k * 7 % N;
  for (int s = 1; s <= 3; s++)
    triad(a, b, c, s, N);
  stencil();
  product(a, b, heap, SIDE);
  sparse(&(struct matrix){N, starts, columns, values}, a, heap);
  branching();
  calls(atan, halve);
  printf("dot %g\n", dot());
  others();
  records();
  return 0;
}
