// A threadprivate variable gets thread storage, and its neighbour does not.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// RUN: %translates %s %t.c
// RUN: %runs %t.c

#include "expect.h"

static int seed = 1, common = 2;
#pragma omp threadprivate(seed)

int main(void) {
  int sum = 0;
  seed = 10;
#pragma omp parallel copyin(seed)
  seed += omp_get_thread_num();
  common = 100;
#pragma omp parallel reduction(+ : sum)
  sum += seed + common;
  EXPECT(sum == 10 + 11 + 12 + 100 * TEAM);
}

// CHECK: static DP_THREAD_LOCAL int seed = 1;
// CHECK-NEXT: static int common = 2;
// CHECK-LABEL: static void main_parallel_1(void *dp_arg) {
// CHECK: DP_ASSIGN(seed, dp_data->seed);
// CHECK-NEXT: dp_barrier();
// CHECK-NEXT: seed += omp_get_thread_num();
