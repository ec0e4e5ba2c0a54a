// An outlined body sees the macros that it saw in place.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// RUN: %translates %s %t.c
// RUN: %runs %t.c

#include "expect.h"

#define UNIT 1

int main(void) {
  int sum = 0;
#undef UNIT
#define UNIT 10
#pragma omp parallel reduction(+ : sum)
  sum += UNIT;
#undef UNIT
#define UNIT 100
  EXPECT(sum == 10 * TEAM && UNIT == 100);
}

#if UNIT != 100
#error "the outlined function has changed a macro"
#endif

// CHECK-LABEL: int main(void) {
// CHECK: #pragma push_macro("UNIT")
// CHECK-NEXT: #undef UNIT
// CHECK-NEXT: #define UNIT 10{{$}}
// CHECK: sum += UNIT;
// CHECK: #pragma pop_macro("UNIT")
