// One thread makes millions of tasks, which cannot all wait in memory.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// THREADS: 2
// RUN: %depragma-cc -fopenmp -O2 %s -o %t
// RUN: env OMP_NUM_THREADS=2 timeout 200 %t 10000000

#include "Inputs/check.h"
#include "Inputs/tasks.h"
#include <stdlib.h>
#include <sys/resource.h>

static long peak_kilobytes(void) {
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss;
}

/// Each task starts the next and ends.
static void relay(long left, int *count) {
  raise_flag(count);
  if (left > 1) {
#pragma omp task
    relay(left - 1, count);
  }
}

int main(int argc, char **argv) {
  long tasks = argc > 1 ? atol(argv[1]) : 300000, in_order = 0;
  // Never touched, so it takes no memory.
  char *distinct = malloc((size_t)tasks);
  int independent = 0, relayed = 0;
  long before = peak_kilobytes();
#pragma omp parallel
  {
    note_thread();
#pragma omp single
    {
      for (long i = 0; i < tasks; i++) {
#pragma omp task
        raise_flag(&independent);
      }
      for (long i = 0; i < tasks; i++) {
#pragma omp task depend(inout : in_order) depend(out : distinct[i])
        in_order += in_order == i;
      }
      relay(tasks / 10, &relayed);
    }
  }
  CHECK_TEAM();
  CHECK_EQ(independent + in_order + relayed, 2 * tasks + tasks / 10);
  CHECK(peak_kilobytes() - before < 24 * 1024);
  free(distinct);
  return finish();
}
