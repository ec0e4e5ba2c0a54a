// Shared arrays keep their size, address and type in a region.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// FLAGS: -std=c11 -Wpedantic

#include "Inputs/check.h"

#define LENGTH(array) (sizeof(array) / sizeof *(array))

static int add(int a, int b) { return a + b; }

int main(void) {
  int decays[4] = {0}, measured[] = {1, 2, 3, 4, 5}, grid[3][4] = {{0}};
  int (*whole)[5] = &measured, (*operations[2])(int, int) = {add, add};
  const char *const names[] = {"a", "bc"};
  _Alignas(64) char aligned[3] = {0};
  double only_measured[7];
#pragma omp parallel for num_threads(3) firstprivate(aligned)
  for (int i = 0; i < 3; i++) {
    note_thread();
    decays[i] = operations[1](i, (int)LENGTH(measured));
    for (size_t j = 0; j < LENGTH(grid[i]); j++)
      grid[i][j] = (int)LENGTH(grid);
    CHECK(&measured == whole && *(&measured + 1) == measured + 5);
    CHECK(_Generic(&names, const char *const(*)[2]: 1, default: 0));
    CHECK_EQ(names[1][1], 'c');
    CHECK_EQ(sizeof only_measured, 7 * sizeof(double));
    char *volatile where = aligned;
    CHECK_EQ((size_t)where % 64, 0);
  }
  CHECK_TEAM();
  CHECK(decays[2] == 7 && grid[2][3] == 3);
  return finish();
}
