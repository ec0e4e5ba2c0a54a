// An inactive branch either works later or stops the build.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// RUN: %translates %s %t.c
// RUN: %runs %t.c | grep "sum 3, traced 0"
// RUN: %runs %t.c -DTRACE | grep "sum 3, traced 1"
// RUN: not %runs %t.c -DPAIR 2>&1 | grep "error: .*this configuration"
// RUN: not %runs %t.c -DWAIT 2>&1 | grep "error: .*this configuration"
// RUN: %depragma translate --openmp %s -o %t.c -- -DPAIR
// RUN: %runs %t.c -DPAIR | grep "team 2"
// RUN: not %runs %t.c 2>&1 | grep "error: .*this configuration"

#include "expect.h"

static void inactive_use(void) {
  int sum = 0, traced = 0;
#pragma omp parallel reduction(+ : sum)
  {
    sum++;
#ifdef TRACE
    if (omp_get_thread_num() == 1)
      traced = 1;
#endif
  }
  printf("sum %d, traced %d\n", sum, traced);
}

static void other_directive(void) {
  int team = 0;
#ifdef PAIR
#pragma omp parallel reduction(+ : team) num_threads(2)
#else
#pragma omp parallel reduction(+ : team)
#endif
  team++;
  printf("team %d\n", team);
}

int main(void) {
  inactive_use();
  other_directive();
#ifdef WAIT
#pragma omp barrier
#endif
#if 0
#pragma omp barrier
#endif
}

// CHECK: #if defined(_OPENMP) && defined(PAIR)
// CHECK-NEXT: #error "depragma: not translated for this configuration"

// CHECK-LABEL: static void inactive_use_parallel_1(void *dp_arg) {
// CHECK: #ifdef TRACE
// CHECK-NEXT: if (omp_get_thread_num() == 1)
// CHECK-NEXT: (*traced) = 1;
// CHECK-NEXT: #endif

// CHECK-NOT: PAIR
// CHECK-LABEL: #ifdef WAIT
// CHECK-NEXT: #ifdef _OPENMP
// CHECK-NEXT: #error
// CHECK-LABEL: #if 0
// CHECK-NOT: #error
