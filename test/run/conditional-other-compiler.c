// Text in a region that only one compiler reads.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Inputs/check.h"

int main(void) {
  int by_clang = 0, by_gcc = 0, step = 3, table[2] = {1, 2};
#pragma omp parallel num_threads(2)
  {
    note_thread();
    if (omp_get_thread_num() == 1) {
#ifdef __clang__
      by_clang = 5;
#else
      by_gcc = step + (int)(sizeof table / sizeof table[0]);
#endif
#if 0
      this is not C, and names step and by_gcc
#endif
    }
  }
  CHECK_TEAM();
  CHECK_EQ(by_clang + by_gcc, 5);
  CHECK_EQ(step + table[1], 5);
  return finish();
}
