// Where a scoped macro would also catch a field, one macro use is expanded.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// RUN: %translates %s %t.c
// RUN: %runs %t.c

#include "expect.h"

#define STEP 1
#define RECORD(s) ((s).hits = ++hits)
#define UNRELATED(x) ((x) + STEP)

struct log { int hits; };

int main(void) {
  int hits = 0, other = 0;
  struct log latest = {0};
#pragma omp parallel
#pragma omp critical
  {
    RECORD(latest);
    other = UNRELATED(other);
  }
  EXPECT(hits == TEAM && latest.hits == TEAM && other == TEAM);
}

// CHECK-LABEL: static void main_parallel_1(void *dp_arg) {
// CHECK-NOT: #define
// CHECK: ((*latest).hits = ++(*hits));
// CHECK-NEXT: UNRELATED((*other));
