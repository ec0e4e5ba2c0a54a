// Variable-length arrays: private, reduced, typedef'd and pointed to.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Inputs/check.h"

static void fill(int rows, int columns, double grid[rows][columns]) {
  columns = 0; // The type keeps the extent that it had.
#pragma omp parallel for num_threads(2)
  for (int i = 0; i < rows; i++) {
    note_thread();
    for (size_t j = 0; j < sizeof grid[i] / sizeof(double); j++)
      grid[i][j] = 10 * i + (int)j + columns;
  }
}

static void copies(int n) {
  typedef int row[n + 1];
  int scratch[n], seeded[2][n], last[n], sums[n], mixed[n][2][n];
  row typed, *pointer = &typed;
  for (int i = 0; i < n; i++)
    seeded[1][i] = i, sums[i] = 1;
  n = 1000;
#pragma omp parallel for num_threads(3) private(scratch) firstprivate(seeded) \
    lastprivate(last) reduction(+ : sums)
  for (int i = 0; i < 3; i++) {
    row inner;
    scratch[2] = seeded[1][2] += i;
    last[0] = last[1] = last[2] = scratch[2];
    sums[i] += i;
    (*pointer)[i] = mixed[i][1][2] = i;
    CHECK(sizeof scratch == 3 * sizeof(int) && sizeof seeded == 2 * sizeof scratch);
    CHECK(sizeof inner == 4 * sizeof(int) && sizeof *pointer == sizeof inner);
    CHECK_EQ(sizeof mixed, 18 * sizeof(int));
  }
  CHECK(last[1] == 4 && seeded[1][2] == 2 && sums[2] == 3);
  CHECK(typed[2] == 2 && mixed[2][1][2] == 2);
}

static void declared_in_region(int n) {
#pragma omp parallel num_threads(2)
  {
    int mine[n + omp_get_thread_num()];
#pragma omp parallel num_threads(2)
#pragma omp master
    mine[0] = (int)(sizeof mine / sizeof(int));
    CHECK_EQ(mine[0], n + omp_get_thread_num());
  }
}

int main(void) {
  double grid[2][3];
  fill(2, 3, grid);
  CHECK_TEAM();
  CHECK_EQ(grid[1][2], 12);
  copies(3);
  declared_in_region(2);
  return finish();
}
