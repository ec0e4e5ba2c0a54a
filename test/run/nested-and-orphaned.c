// Regions within regions, and constructs outside any.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// FLAGS: -std=c99 -Wpedantic

#include "Inputs/check.h"

static int visits[12], singles;

static void orphans(void) {
  int i, scratch = 0;
#pragma omp for private(scratch) schedule(dynamic)
  for (i = 0; i < 12; i++) {
    scratch = i;
#pragma omp atomic
    visits[scratch]++;
  }
#pragma omp single
#pragma omp critical
  singles++;
#pragma omp barrier
}

int main(void) {
  int total = 0, deepest = 0, base = 100, id = -1;
  orphans();
  omp_set_max_active_levels(2);
#pragma omp parallel num_threads(2) private(id) reduction(+ : total)
  {
    int inner_sum = 0;
    id = omp_get_thread_num();
    orphans();
#pragma omp parallel num_threads(3) firstprivate(base) reduction(+ : total)
    {
      note_thread();
      base += id;
      CHECK(omp_get_level() == 2 && omp_get_ancestor_thread_num(1) == id);
      CHECK_EQ(omp_get_num_threads(), 3);
      orphans();
#pragma omp for reduction(+ : inner_sum)
      for (int i = 0; i < 6; i++)
        inner_sum += base;
#pragma omp parallel num_threads(2)
      {
        total += omp_get_num_threads(); // A third level is not active.
#pragma omp atomic write
        deepest = omp_get_level();
      }
    }
    CHECK(inner_sum == 600 + 6 * id && omp_get_thread_num() == id);
  }
  CHECK_TEAM();
  CHECK(total == 6 && deepest == 3 && singles == 4 && visits[11] == 4);

  int i, j, grid[3][4];
#pragma omp parallel for num_threads(2)
  for (i = 0; i < 3; i++)
#pragma omp parallel for num_threads(2)
    for (j = 0; j < 4; j++)
      grid[i][j] = 4 * i + j;
  for (i = 0; i < 12; i++)
    CHECK_EQ(grid[i / 4][i % 4], i);
  return finish();
}
