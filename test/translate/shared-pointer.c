// A written variable is reached through a pointer of the same name.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// RUN: %translates %s %t.c
// RUN: %runs %t.c

#include "expect.h"

#define TWICE(x) ((x) + (x))

struct tally { int count; };

int main(void) {
  register int count = 0;
  struct tally all = {0};
#pragma omp parallel
#pragma omp critical
  {
    count++;
    all.count = TWICE(count);
  }
  EXPECT(count == TEAM && all.count == 2 * TEAM);
}

// CHECK-LABEL: int main(void) {
// CHECK-NEXT: {{^ *}}int count = 0;
// CHECK-LABEL: static void main_parallel_1(void *dp_arg) {
// CHECK-NOT: #define
// CHECK: (*count)++;
// CHECK-NEXT: all->count = TWICE((*count));
