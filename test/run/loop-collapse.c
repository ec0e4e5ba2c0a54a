// Collapsed rectangular nests, perfect and imperfect.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Inputs/check.h"

static void cube(int a, int b, int c) {
  int visits[4][5][6] = {{{0}}}, j;
#pragma omp parallel for num_threads(4) collapse(3) schedule(static, 7)
  for (int i = 0; i < a; i++) {
    for (j = b - 1; j >= 0; j--) {
      for (unsigned k = 0; k < (unsigned)c; k += 2) {
        if (k == 2)
          continue;
        visits[i][j][k]++;
      }
    }
  }
  for (int i = 0; i < 4; i++)
    for (j = 0; j < 5; j++)
      for (int k = 0; k < 6; k++)
        CHECK_EQ(visits[i][j][k], i < a && j < b && k < c && k % 4 == 0);
}

int main(void) {
  int owner[2][6], cells[3] = {1, 2, 3}, sum = 0;
  // The whole nest is shared out, not only the outer loop.
#pragma omp parallel for num_threads(4) collapse(2) schedule(static)
  for (int i = 0; i < 2; i++)
    for (int j = 0; j < 6; j++)
      note_thread(), owner[i][j] = omp_get_thread_num();
  CHECK_TEAM();
  for (int flat = 0; flat < 12; flat++)
    CHECK_EQ(owner[flat / 6][flat % 6], flat / 3);

#pragma omp parallel for collapse(1 + 1) reduction(+ : sum) schedule(dynamic, 2)
  for (int *p = cells; p < cells + 3; p++)
    for (long j = 10; j != 13; j++)
      for (int k = 0; k < 9; k++) {
        if (k == 2)
          break;
        sum += *p;
      }
  CHECK_EQ(sum, 36);
  cube(4, 5, 6);
  cube(1, 1, 1);
  cube(3, 0, 6);
  cube(3, 5, 0);
  cube(-2, -2, 4);
  return finish();
}
