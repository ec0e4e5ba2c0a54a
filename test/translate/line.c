// A kept file gets no #line, unless that is asked for.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// RUN: %translates %s %t.c
// RUN: %depragma translate --openmp --line-directives %s -o %t.c && %runs %t.c

#include "expect.h"

int main(void) {
#pragma omp parallel
  EXPECT(__LINE__ == 11);
  EXPECT(__LINE__ == 12);
}

// CHECK-NOT: {{^}}#line
// CHECK: EXPECT(__LINE__ == 12);
// CHECK-NOT: {{^}}#line
// CHECK: EXPECT(__LINE__ == 11);
