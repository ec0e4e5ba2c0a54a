// Code between the loops of a collapsed nest.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Inputs/check.h"

int main(void) {
  int grid[5][4] = {{0}}, sum = 0;
#pragma omp parallel for num_threads(3) collapse(2)
  for (int i = 0; i < 5; i++) {
    const int base = 10 * i;
    int *row = grid[i];
    note_thread();
    for (int j = 0; j < 4; j++)
      row[j] += base + j;
    CHECK_EQ(base, 10 * i);
  }
  CHECK_TEAM();
  for (int flat = 0; flat < 20; flat++)
    CHECK_EQ(grid[flat / 4][flat % 4], flat / 4 * 10 + flat % 4);

#pragma omp parallel for num_threads(2) collapse(3) reduction(+ : sum) schedule(dynamic, 5)
  for (int i = 1; i <= 2; i++) {
    int hundreds = 100 * i;
    for (int j = 1; j <= 3; j++) {
      int tens = hundreds + 10 * j;
      for (int k = 0; k < 2; k++)
        sum += tens + k;
    }
  }
  CHECK_EQ(sum, 2046);
  return finish();
}
