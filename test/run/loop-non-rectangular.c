// Collapsed nests whose inner bounds use outer counters.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Inputs/check.h"

#define PRAGMA(text) _Pragma(#text)
#define SAME(nest, depth, term) \
  do { \
    long serial = 0, parallel = 0; \
    nest serial += (term) * (term) + 1000; \
    PRAGMA(omp parallel for num_threads(3) collapse(depth) reduction(+ : parallel)) \
    nest parallel += (term) * (term) + 1000; \
    CHECK_EQ(parallel, serial); \
  } while (0)

static void shapes(int n) {
  SAME(for (int i = 0; i < n; i++) for (int j = 0; j < i; j++), 2, 9 * i + j);
  SAME(for (int i = 0; i < n; i++) for (int j = i; j <= n; j++), 2, 9 * i + j);
  SAME(for (int i = n; i > 0; i--) for (int j = 2 * i + 1; j > i - 2; j--), 2, 9 * i + j);
  SAME(for (int i = 0; i < n; i++) for (int j = i; j < 4; j++), 2, 9 * i + j);
  SAME(for (int i = 0; i < n; i += 2) for (int j = 0; j < 3 * i; j += 3), 2, 9 * i + j);
  SAME(for (int i = 0; i < n; i++) for (int j = 0; j < 2; j++) for (int k = i; k < n; k++),
       3, 90 * i + 9 * j + k);
  SAME(for (int i = 0; i < n; i++) for (int j = 0; j <= i; j++) for (int k = 0; k < j; k++),
       3, 90 * i + 9 * j + k);
}

int main(void) {
  int i, j, last = 0, visits[6][6] = {{0}};
#pragma omp parallel for num_threads(4) collapse(2) lastprivate(i, j, last)
  for (i = 0; i < 6; i++)
    for (j = 0; j <= i; j++) {
      note_thread();
      visits[i][j]++;
      last = 10 * i + j;
    }
  CHECK_TEAM();
  CHECK(i == 6 && j == 6 && last == 55);
  for (int flat = 0; flat < 36; flat++)
    CHECK_EQ(visits[flat / 6][flat % 6], flat % 6 <= flat / 6);
  shapes(7);
  shapes(1);
  shapes(0);
  return finish();
}
