// Cancellation of each kind, and the same program with it turned off.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// THREADS: 2
// RUN: %depragma-cc -fopenmp -O2 %s -o %t
// RUN: env OMP_CANCELLATION=true OMP_NUM_THREADS=2 DEPRAGMA_DEVICE=separate CHECK_ABSENT=1 timeout 60 %t
// RUN: env OMP_CANCELLATION=true OMP_NUM_THREADS=64 timeout 60 %t

#include "Inputs/check.h"
#include "Inputs/tasks.h"
#include <stdlib.h>

static void region(int cancels) {
  int past = 0, threads = 0, bins[2] = {0}, entered = 0;
#pragma omp parallel reduction(+ : entered)
  {
    note_thread();
    entered++;
#pragma omp single
    threads = omp_get_num_threads();
#pragma omp cancel parallel if (cancels && omp_get_thread_num() == 1)
#pragma omp for schedule(dynamic) nowait
    for (int i = 0; i < 100; i++)
      sched_yield();
#pragma omp for reduction(+ : bins)
    for (int i = 0; i < 100; i++)
      bins[i % 2]++;
#pragma omp barrier
    raise_flag(&past);
  }
  CHECK_TEAM();
  CHECK_EQ(entered, threads);
  CHECK_EQ(past, cancels && omp_get_cancellation() ? 0 : threads);
  CHECK_EQ(bins[1], past ? 50 : 0);
}

// A barrier is a cancellation point however deep it is in the region's blocks.
static void nested_barriers(int cancels) {
  int past = 0, threads = 0, tasks = 0, mapped = 0;
#pragma omp parallel
  {
    int own = 0;
#pragma omp allocate(own) align(64)
#pragma omp single
    threads = omp_get_num_threads();
#pragma omp cancel parallel if (cancels && omp_get_thread_num() == 1)
#pragma omp taskgroup task_reduction(+ : own)
    {
#pragma omp scope private(mapped) nowait
      {
#pragma omp target data map(to : tasks)
        {
#pragma omp taskgroup
          {
#pragma omp for
            for (int i = 0; i < 16; i++)
              sched_yield();
            raise_flag(&past);
          }
          raise_flag(&past);
        }
        raise_flag(&past);
      }
      raise_flag(&past);
    }
    raise_flag(&past);
  }
  CHECK_EQ(past, cancels && omp_get_cancellation() ? 0 : 5 * threads);
  // On a device with its own memory, this shows that the data region has ended.
  if (getenv("CHECK_ABSENT"))
    CHECK(!omp_target_is_present(&tasks, omp_get_default_device()));
}

static void worksharing(void) {
  int on = omp_get_cancellation(), ran = 0, ends = 0, again = 0;
#pragma omp parallel
  {
#pragma omp for schedule(dynamic)
    for (int i = 0; i < 1000; i++) {
#pragma omp cancel for if (i == 0)
      // Only the cancellation can end this.
      while (on) {
#pragma omp cancellation point for
        sched_yield();
      }
      raise_flag(&ran);
    }
#pragma omp for
    for (int i = 0; i < 1000; i++) {
#pragma omp cancellation point for
      raise_flag(&again);
    }
#pragma omp sections
    {
      {
#pragma omp cancel sections
        raise_flag(&ends);
      }
    }
  }
  CHECK_EQ(ran + ends, on ? 0 : 1001);
  CHECK_EQ(again, 1000);
}

static void group(void) {
  int ran = 0, later = 0, order = 0;
#pragma omp parallel
#pragma omp single
  {
#pragma omp taskgroup
    for (int i = 0; i < 500; i++) {
#pragma omp task depend(inout : order)
      {
#pragma omp cancel taskgroup if (i == 10)
        ran++;
      }
    }
#pragma omp taskgroup
#pragma omp task
    later = 1;
  }
  CHECK_EQ(ran, omp_get_cancellation() ? 10 : 500);
  CHECK_EQ(later + order, 1);
}

int main(void) {
  for (int round = 0; round < 6; round++) {
    region(round % 2);
    nested_barriers(round % 2);
  }
  worksharing();
  group();
  return finish();
}
