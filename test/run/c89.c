/* Every kind of generated loop compiles as C89, which has no declarations in
 * `for`, and brings no pedantic warning.
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */
/* FLAGS: -fopenmp -fopenacc -std=c89 -pedantic-errors */
/* FLAGS: -Wdeclaration-after-statement */

#include <assert.h>
#include <omp.h>

enum { N = 24 };
static int grid[N][N];
static double a[N][N], b[N][N], c[N][N];

struct pair {
  int low, high;
};
#pragma omp declare reduction(both : struct pair : omp_out.low += omp_in.low)

static void expect(int visits) {
  int i, j;
  for (i = 0; i < N; i++)
    for (j = 0; j < N; j++)
      assert(grid[i][j] == visits);
}

static void schedules(void) {
  int i, j, last = 0, threads = 0, (*row)[N];
  short narrow;
#pragma omp parallel for reduction(max : threads) lastprivate(i) private(j)
  for (i = 0; i < N; i++) {
    threads = omp_get_thread_num() + 1;
    for (j = 0; j < N; j++)
      grid[i][j]++;
  }
  assert(i == N && threads == omp_get_max_threads());
#pragma omp parallel for schedule(dynamic, 2) collapse(2)
  for (i = N - 1; i >= 0; i--)
    for (narrow = 0; narrow < N; narrow++)
      grid[i][narrow]++;
#pragma omp parallel for schedule(guided)
  for (row = grid; row < grid + N; row++) {
#pragma omp simd
    for (j = 0; j < N; j++)
      (*row)[j]++;
  }
#pragma omp parallel for simd collapse(2) lastprivate(last)
  for (i = 0; i < N; i++)
    for (j = 0; j <= i; j++)
      last = ++grid[i][j];
#pragma omp teams distribute parallel for dist_schedule(static, 5) collapse(2)
  for (i = 0; i < N; i++)
    for (j = i + 1; j < N; j++)
      grid[i][j]++;
  assert(last == 4);
#pragma acc parallel loop tile(5, 7) copy(grid)
  for (i = 0; i < N; i++)
    for (j = 0; j < N; j++)
      grid[i][j]++;
  expect(5);
}

static void reductions(void) {
  int i, sum = 0, sums[N], counts[2] = {0, 0};
  struct pair pairs[2] = {{0, 0}, {0, 0}};
#pragma omp parallel for reduction(+ : counts) reduction(both : pairs)
  for (i = 0; i < N; i++) {
    counts[i % 2]++;
    pairs[i % 2].low++;
  }
  assert(counts[1] == N / 2 && pairs[1].low == N / 2);
#pragma omp parallel for reduction(inscan, + : sum)
  for (i = 0; i < N; i++) {
    sum += 2;
#pragma omp scan inclusive(sum)
    sums[i] = sum;
  }
  assert(sums[N - 1] == 2 * N);
}

static void tasks(void) {
  int i, done = 0;
#pragma omp parallel
#pragma omp single
  {
#pragma omp taskloop
    for (i = 0; i < N; i += 3) {
#pragma omp atomic
      done++;
    }
#pragma omp task depend(iterator(k = 0 : N), out : grid[k][0])
    done *= 2;
  }
  assert(done == 2 * N / 3);
#pragma omp parallel sections reduction(+ : done)
  {
    done += 1;
#pragma omp section
    done += 2;
  }
  assert(done == 2 * N / 3 + 3);
}

/* With C99 the optimiser would take this loop. */
static void product(void) {
  int i, j, k;
  a[1][2] = 3;
  b[2][4] = 5;
#pragma omp parallel for private(j, k)
  for (i = 0; i < N; i++)
    for (j = 0; j < N; j++)
      for (k = 0; k < N; k++)
        c[i][j] += a[i][k] * b[k][j];
  assert(c[1][4] == 15);
}

int main(void) {
  schedules();
  reductions();
  tasks();
  product();
  return 0;
}
