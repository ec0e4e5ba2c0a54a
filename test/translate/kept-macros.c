// Types and sizes keep their spelling, so that -D still changes them.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// RUN: %translates %s %t.c
// RUN: %runs %t.c
// RUN: %runs %t.c -DREAL=double -DWIDTH=7

#include "expect.h"

#ifndef REAL
#define REAL float
#endif
#ifndef WIDTH
#define WIDTH 4
#endif
typedef unsigned long count_t;

int main(void) {
  REAL row[WIDTH] = {1};
  REAL sum = 0;
  count_t bytes = 0;
#pragma omp parallel firstprivate(row) reduction(+ : sum, bytes)
  {
    sum += row[0];
    bytes += sizeof row;
  }
  EXPECT(sum == TEAM && bytes == TEAM * WIDTH * sizeof(REAL));
}

// CHECK: _data { REAL (*row)[WIDTH]; REAL *sum; count_t *bytes; };
// CHECK-LABEL: static void main_parallel_1(void *dp_arg) {
// CHECK: REAL row[WIDTH];
// CHECK: REAL sum = 0;
// CHECK: count_t bytes = 0;
