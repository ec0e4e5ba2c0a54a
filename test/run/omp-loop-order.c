// Doacross loops, scans, conditional lastprivate, scope and transformations.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// THREADS: 2 5

#include "Inputs/check.h"

enum { N = 40 };

static void doacross(void) {
  static unsigned grid[N][N], serial[N][N];
  unsigned chain[N] = {1};
  int i, j;
  grid[0][1] = serial[0][1] = 1;
  for (i = 1; i < N; i++)
    for (j = 1; j < N; j++)
      serial[i][j] = 3 * serial[i - 1][j] + serial[i][j - 1];
#pragma omp parallel for ordered(2) schedule(static, 1)
  for (i = 1; i < N; i++)
    for (j = 1; j < N; j++) {
#pragma omp ordered depend(sink : i - 1, j) depend(sink : i, j - 1)
      note_thread();
      grid[i][j] = 3 * grid[i - 1][j] + grid[i][j - 1];
#pragma omp ordered depend(source)
    }
  CHECK_TEAM();
  CHECK_EQ(grid[N - 1][N - 1], serial[N - 1][N - 1]);
#pragma omp parallel
#pragma omp for ordered(1) schedule(dynamic)
  for (int k = N - 2; k >= 0; k -= 2) {
#pragma omp ordered doacross(sink : omp_cur_iteration - 1)
    chain[0] = chain[0] * 3 + (unsigned)k;
#pragma omp ordered doacross(source:)
  }
  unsigned expected = 1;
  for (int k = N - 2; k >= 0; k -= 2)
    expected = expected * 3 + (unsigned)k;
  CHECK_EQ(chain[0], expected);
}

static void scans(void) {
  int sums[N], peaks[N], before[N], sum = 100, peak = 0;
#pragma omp parallel for reduction(inscan, + : sum)                            \
    reduction(inscan, max : peak)
  for (int i = 0; i < N; i++) {
    sum += i;
    peak = i % 7;
#pragma omp scan inclusive(sum, peak)
    note_thread();
    sums[i] = sum;
    peaks[i] = peak;
  }
  CHECK_TEAM();
#pragma omp simd reduction(inscan, + : peak)
  for (int i = 0; i < N; i++) {
    before[i] = peak;
#pragma omp scan exclusive(peak)
    peak += 2;
  }
  for (int i = 0; i < N; i++) {
    CHECK_EQ(sums[i], 100 + i * (i + 1) / 2);
    CHECK_EQ(peaks[i], i < 6 ? i : 6);
    CHECK_EQ(before[i], 6 + 2 * i);
  }
  CHECK_EQ(sum + peak, sums[N - 1] + 6 + 2 * N);
}

static void last_values(void) {
  int found = -1, never = 8, threads = 0, total = 0;
#pragma omp parallel
  {
#pragma omp for lastprivate(conditional : found, never) schedule(dynamic)
    for (int i = 0; i < 1000; i++) {
      if (i % 301 == 17)
        found = i;
      if (i < 0)
        never = i;
    }
#pragma omp scope reduction(+ : total) firstprivate(never)
    total += ++never;
#pragma omp masked
    threads = omp_get_num_threads();
    CHECK_EQ(total, 9 * omp_get_num_threads());
  }
  CHECK(threads > 1);
  CHECK_EQ(found * 10 + never, 9208);
}

static char trail[64];
static int steps;

static void expect_trail(const char *wanted) {
  trail[steps] = 0;
  steps = 0;
  CHECK_EQ(__builtin_strcmp(trail, wanted), 0);
}

static void transformations(void) {
  int i, j, visits[N][N] = {{0}};
  const char *letters = "xyz";
#pragma omp tile sizes(2, 2)
  for (i = 0; i < 3; i++)
    for (j = 6; j >= 0; j -= 3)
      trail[steps++] = (char)('a' + 3 * i + 2 - j / 3);
  expect_trail("abdecfghi");
  CHECK_EQ(i * 10 + j, 27);
#pragma omp interchange
  for (int r = 0; r < 2; r++)
#pragma omp reverse
    for (const char *c = letters; c != letters + 3; c++)
      trail[steps++] = r ? '-' : *c;
  expect_trail("z-y-x-");
#pragma omp stripe sizes(3)
  for (unsigned k = 1; k <= 7; k++)
    trail[steps++] = (char)('0' + k);
  expect_trail("1472536");
#pragma omp fuse
  {
    for (int k = 0; k < 2; k++)
      trail[steps++] = 'a';
    for (int k = 4; k < 8; k++) {
      if (k == 5)
        continue;
      trail[steps++] = (char)('0' + k);
    }
  }
#pragma omp unroll full
  for (int k = 0; k < 2; k++)
    trail[steps++] = '.';
  expect_trail("a4a67..");

#pragma omp parallel for collapse(2)
#pragma omp tile sizes(7, 9)
  for (i = 0; i < N; i++)
    for (j = 0; j < N; j++)
      note_thread(), visits[i][j]++;
  CHECK_TEAM();
#pragma omp parallel for
#pragma omp unroll partial(3)
  for (i = 0; i < N; i++)
    visits[i][0]--;
  for (i = 0; i < N * N; i++)
    CHECK_EQ(visits[i / N][i % N], i % N != 0);
}

int main(void) {
  doacross();
  scans();
  last_values();
  transformations();
  return finish();
}
