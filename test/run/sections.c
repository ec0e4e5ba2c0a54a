// Each section runs once, with the construct's data clauses.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// FLAGS: -std=c99 -Wpedantic

#include "Inputs/check.h"

static int runs[4];

static void orphaned(void) {
#pragma omp sections nowait
  {
#pragma omp section
    runs[3]++;
  }
}

int main(void) {
  int sum = 0, last = 0, seed = 5, scratch = 0;
#pragma omp parallel num_threads(2)
  {
    note_thread();
#pragma omp sections reduction(+ : sum) lastprivate(last) firstprivate(seed) private(scratch)
    {
      runs[0]++, sum += seed, last = 1;
#pragma omp section
      for (scratch = 0; scratch < 9; scratch++) {
        if (scratch == 3)
          break;
        sum += 10;
      }
#pragma omp section
      {
        int local = 100;
        runs[1]++;
        sum += local;
      }
#ifdef NOT_DEFINED
#pragma omp section
      sum = -1;
#endif
#pragma omp section
      if (seed)
        runs[2]++, last = 4;
    }
    CHECK(sum == 135 && last == 4);
    orphaned();
  }
  CHECK_TEAM();
  orphaned();
  CHECK(runs[0] == 1 && runs[1] == 1 && runs[2] == 1 && runs[3] == 2);

  // More threads than sections.
#pragma omp parallel sections num_threads(4) reduction(* : sum) lastprivate(last)
  {
#pragma omp section
    sum *= 2, last = 1;
#pragma omp section
    sum *= 3, last = omp_get_num_threads();
  }
  CHECK(sum == 810 && last == 4);
  return finish();
}
