// Reductions over arrays, sections and single elements.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// FLAGS: -std=c99 -Wpedantic

#include "Inputs/check.h"
#include <stdlib.h>

static void through_pointer(long *bins, int from, int count) {
#pragma omp parallel for num_threads(3) reduction(+ : bins[from : count])
  for (int i = 0; i < 3 * count; i++)
    bins[from + i % count] += i % count;
}

static void orphaned(double rows[][2], int count) {
#pragma omp for reduction(max : rows[0 : count][0 : 2])
  for (int i = 0; i < 8; i++)
    if (rows[i % count][1] < -i)
      rows[i % count][1] = -i;
}

int main(void) {
  int whole[4] = {1, 1, 1, 1}, grid[3][2] = {{0}}, part[6] = {9, 9, 1, 1, 9, 9};
  int head[3] = {0}, tail[3] = {0}, one[3] = {0}, cube[3][4] = {{0}};
#pragma omp parallel for num_threads(4) reduction(+ : whole, grid) reduction(* : part[2 : 2]) \
    reduction(+ : head[ : 2], tail[1 : ], one[1], cube[1][1 : 2])
  for (int i = 0; i < 12; i++) {
    note_thread();
    whole[i % 4] += i, grid[i % 3][1]++, part[2 + i % 2] *= 2;
    head[1]++, tail[2]++, one[1]++, cube[1][2]++;
    CHECK_EQ(sizeof whole + sizeof grid, 10 * sizeof(int));
  }
  CHECK_TEAM();
  CHECK(whole[0] == 13 && whole[3] == 22 && grid[2][1] == 4 && grid[2][0] == 0);
  CHECK(part[1] == 9 && part[2] == 64 && part[3] == 64 && part[4] == 9);
  CHECK(head[1] == 12 && tail[2] == 12 && one[1] == 12 && cube[1][2] == 12);

  long *bins = calloc(5010, sizeof *bins);
  through_pointer(bins, 5, 5000);
  for (int i = 0; i < 5010; i++)
    CHECK_EQ(bins[i], i >= 5 && i < 5005 ? 3 * (i - 5) : 0);
  free(bins);

  double rows[2][2] = {{-50, -50}, {-50, -50}};
#pragma omp parallel num_threads(3)
  orphaned(rows, 2);
  CHECK(rows[0][0] == -50 && rows[0][1] == 0 && rows[1][1] == -1);
  return finish();
}
