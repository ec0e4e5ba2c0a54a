// if, num_threads, proc_bind and default on a parallel region.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// FLAGS: -std=c99 -Wpedantic

#include "Inputs/check.h"

static int calls;
static int counted(int value) { return calls++, value; }

static int team_if(const void *pointer, double real) {
  int size = 0;
#pragma omp parallel if (parallel : pointer) num_threads(2) reduction(+ : size)
  size++;
#pragma omp parallel if (real) num_threads(2) reduction(+ : size)
  size += 10;
  return size;
}

int main(void) {
  int size = 0, three = 3, seed = 7, scratch = 1;
#pragma omp parallel reduction(+ : size)
  size++;
  CHECK_EQ(size, omp_get_max_threads());

#pragma omp parallel num_threads(counted(three)) if (counted(1)) proc_bind(close)
  {
    note_thread();
    CHECK(omp_in_parallel() && omp_get_num_threads() == 3);
  }
  CHECK_TEAM();
  CHECK_EQ(calls, 2);
  CHECK_EQ(team_if(&size, 0.5), 22);
  CHECK_EQ(team_if(NULL, 0), 11);

  // A clause's expression sees the original, not the private copy.
#pragma omp parallel num_threads(three > 2 ? three - 1 : 9) private(three), proc_bind(spread)
  {
    three = omp_get_num_threads();
    CHECK_EQ(three, 2);
  }
#pragma omp parallel num_threads(2) default(none) shared(size) firstprivate(seed) private(scratch)
  {
    scratch = seed++;
    if (omp_get_thread_num() == 1)
      size = scratch + seed;
  }
  CHECK(size == 15 && seed == 7 && three == 3);
#pragma omp parallel num_threads(2) default(firstprivate) shared(size)
  {
    seed += omp_get_thread_num() + 1;
    if (omp_get_thread_num() == 1)
      size = seed;
  }
  CHECK(size == 9 && seed == 7);
#pragma omp parallel num_threads(2) default(private)
  {
    seed = omp_get_thread_num();
#pragma omp barrier
    CHECK_EQ(seed, omp_get_thread_num());
  }
  CHECK_EQ(seed, 7);
  return finish();
}
