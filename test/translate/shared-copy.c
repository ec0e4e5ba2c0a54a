// A shared scalar that nothing can change meanwhile is copied.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// RUN: %translates %s %t.c
// RUN: %runs %t.c

#include "expect.h"

static void scale(int *restrict out, int factor, int n) {
#pragma omp parallel for
  for (int i = 0; i < n; i++)
    out[i] = factor * i + omp_get_num_threads();
}

static int escaped(void) {
  int value = 1, seen = 0;
  int *alias = &value;
#pragma omp parallel
  {
#pragma omp single
    *alias = omp_get_num_threads();
#pragma omp single
    seen = value;
  }
  return seen;
}

int main(void) {
  int out[8];
  scale(out, 2, 8);
  EXPECT(out[7] == 14 + TEAM);
  EXPECT(escaped() == TEAM);
}

// CHECK: struct scale_parallel_1_data { int *out; int factor; int n; };
// CHECK-LABEL: static void scale_parallel_1(void *dp_arg) {
// CHECK: int factor = dp_data->factor;
// CHECK: out[i] = factor * i + omp_get_num_threads();

// CHECK: struct escaped_parallel_1_data { int *value; int *seen; int *alias; };
// CHECK-LABEL: static void escaped_parallel_1(void *dp_arg) {
// CHECK: *seen = *value;
