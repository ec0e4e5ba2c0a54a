// Taskloops, and reductions that tasks take part in.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// THREADS: 2 64

#include "Inputs/check.h"
#include "Inputs/tasks.h"

enum { N = 1000 };

static void shapes(void) {
  int started = 0, sizes[N], i = -1, last = -1, visits[20][20] = {{0}};
#pragma omp parallel
#pragma omp single
  {
    int position = 0, table[2] = {4, 5};
#pragma omp taskloop num_tasks(2)
    for (int k = 0; k < 2; k++) {
      note_thread();
      raise_flag(&started);
      await(&started, 2);
    }
    // Each task has its own `position`, which so counts its iterations.
#pragma omp taskloop grainsize(strict : 300) lastprivate(i, last)
    for (i = 0; i < N; i++) {
      sizes[i] = ++position;
      last = table[0]++;
    }
    CHECK_EQ(sizes[299] + sizes[300] + sizes[N - 1], 300 + 1 + 100);
    CHECK_EQ(i + last + table[0], N + 103 + 4);
#pragma omp taskloop grainsize(300)
    for (int k = N - 1; k >= 0; k--)
      sizes[k] = ++position;
    CHECK_EQ(sizes[0], 333);

    int rows = 20;
#pragma omp taskloop collapse(2) nogroup
    for (int r = 0; r < rows; r++)
      for (int c = 0; c <= r; c++)
        visits[r][c]++;
    rows = 0;
#pragma omp taskloop
    for (int r = 0; r < rows; r++)
      visits[r][0] = -1;
#pragma omp taskwait
    for (int r = 0; r < 400; r++)
      CHECK_EQ(visits[r / 20][r % 20], r % 20 <= r / 20);
  }
  CHECK_TEAM();
}

struct total {
  long sum, base;
};
#pragma omp declare reduction(add : struct total : omp_out.sum += omp_in.sum)  \
    initializer(omp_priv = omp_orig)

static long leaves;

static void count_leaves(int depth) {
#pragma omp task in_reduction(+ : leaves)
  if (depth == 0) {
    leaves++;
  } else {
    count_leaves(depth - 1);
    count_leaves(depth - 1);
  }
}

static void reductions(void) {
  long sum = 10, bins[6] = {0}, *some = bins;
  int most = -5;
  struct total both = {0, 2};
#pragma omp parallel masked taskloop simd reduction(+ : sum)                   \
    reduction(max : most)
  for (int i = 0; i < N; i++) {
    sum += i;
    most = i > most ? i : most;
  }
  CHECK_EQ(sum + most, 10 + 499500 + 999);

#pragma omp parallel
#pragma omp single
#pragma omp taskgroup task_reduction(+ : leaves, some[2 : 3])                  \
    task_reduction(add : both)
  {
    count_leaves(9);
    for (int i = 0; i < 300; i++) {
#pragma omp task in_reduction(+ : some[2 : 3]) in_reduction(add : both)
      {
        some[2 + i % 3]++;
#pragma omp task in_reduction(add : both) in_reduction(+ : some[2 : 3])
        both.sum += both.base, some[4]++;
      }
    }
  }
  CHECK_EQ(leaves, 512);
  CHECK_EQ(both.sum, 600);
  CHECK_EQ(bins[1] + bins[2] * 1000 + bins[4] + bins[5], 100400);

  sum = 0;
#pragma omp parallel for reduction(task, + : sum, bins)
  for (int i = 0; i < N; i++) {
    sum++;
#pragma omp task in_reduction(+ : sum, bins)
    sum += 2, bins[0]++;
  }
  CHECK_EQ(sum + bins[0], 4 * N);
}

int main(void) {
  shapes();
  reductions();
  return finish();
}
