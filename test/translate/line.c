// A file that uses __LINE__ keeps its line numbers.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// RUN: %translates %s %t.c
// RUN: %runs %t.c

#include "expect.h"

int main(void) {
#pragma omp parallel
  EXPECT(__LINE__ == 11);
  EXPECT(__LINE__ == 12);
}

// CHECK-LABEL: int main(void) {
// CHECK: #line 12{{$}}
// CHECK: static void main_parallel_1(
// CHECK: #line 11{{$}}
