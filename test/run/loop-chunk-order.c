// A dynamic loop that keeps a thread's state gets its chunks in order.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// THREADS: 2 4

// RUN: %depragma check --dump-plan %s -- -fopenmp > %t.plan
// RUN: grep Workshare %t.plan | FileCheck %s --match-full-lines

#include <assert.h>
#include <omp.h>

enum { COUNT = 200, MOST_THREADS = 4 };
static int done;

// The thread with iteration 0 waits until the others have done all the rest.
// If they stole its chunks, they would go back to lower iterations.
static int visit(int i, int previous) {
  while (i == 0 && __atomic_load_n(&done, __ATOMIC_ACQUIRE) < COUNT - 1)
    ;
  __atomic_fetch_add(&done, 1, __ATOMIC_RELEASE);
  assert(i > previous);
  return i;
}

static void in_region(void) {
#pragma omp parallel
  {
    int previous = -1;
    // CHECK: Workshare threads=dynamic monotonic
#pragma omp for schedule(dynamic)
    for (int i = 0; i < COUNT; i++)
      previous = visit(i, previous);
  }
}

static void in_copy(void) {
  int previous = -1;
  // CHECK-NEXT: Workshare threads=runtime monotonic
#pragma omp parallel for schedule(runtime) firstprivate(previous)
  for (int i = 0; i < COUNT; i++)
    previous = visit(i, previous);
}

static void by_number(void) {
  int previous[MOST_THREADS] = {-1, -1, -1, -1};
  // CHECK-NEXT: Workshare threads=dynamic monotonic
#pragma omp parallel for schedule(dynamic)
  for (int i = 0; i < COUNT; i++)
    previous[omp_get_thread_num()] = visit(i, previous[omp_get_thread_num()]);
}

static int latest = -1;
#pragma omp threadprivate(latest)

static void in_threadprivate(void) {
  // CHECK-NEXT: Workshare threads=dynamic monotonic
#pragma omp parallel for schedule(dynamic)
  for (int i = 0; i < COUNT; i++)
    latest = visit(i, latest);
}

static void orphan(int previous) {
  // CHECK-NEXT: Workshare threads=dynamic monotonic
#pragma omp for schedule(dynamic)
  for (int i = 0; i < COUNT; i++)
    previous = visit(i, previous);
}

static void in_orphan(void) {
#pragma omp parallel
  orphan(-1);
}

// These two may steal.
static void without_order(void) {
  int sum = 0, twice;
#pragma omp parallel reduction(+ : sum)
  {
    int count = done;
    // CHECK-NEXT: Workshare threads=dynamic chunk=(2)
#pragma omp for schedule(dynamic, 2) private(twice)
    for (int i = 0; i < count; i++) {
      twice = 2 * i;
      assert(twice < 2 * done);
    }
    // CHECK-NEXT: Workshare threads=dynamic chunk=(3)
#pragma omp for schedule(nonmonotonic : dynamic, 3)
    for (int i = 0; i < count; i++)
      sum++;
  }
  assert(sum == COUNT);
}

int main(void) {
  void (*const loops[])(void) = {in_region, in_copy, by_number,
                                 in_threadprivate, in_orphan};
  omp_set_schedule(omp_sched_dynamic, 1);
  for (unsigned k = 0; k < sizeof loops / sizeof *loops; k++) {
    done = 0;
    loops[k]();
    assert(done == COUNT);
  }
  without_order();
}
