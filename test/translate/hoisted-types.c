// A local type moves to file scope, under a new name only where it must.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// RUN: %translates %s %t.c
// RUN: %runs %t.c

#include "expect.h"

static void first(void) {
  enum { WEIGHT = 2 };
  struct point { int x; } p = {WEIGHT};
#pragma omp parallel
#pragma omp critical
  p.x += WEIGHT;
  EXPECT(p.x == 2 + 2 * TEAM);
}

static void second(void) {
  struct point { double y; } p = {0};
  struct { int n; } unnamed = {0};
#pragma omp parallel
#pragma omp critical
  p.y = ++unnamed.n;
  EXPECT(p.y == TEAM);
}

int main(void) {
  first();
  second();
}

// CHECK: {{^}}enum { WEIGHT = 2 };
// CHECK: {{^}}struct point { int x; };
// CHECK-LABEL: static void first(void) {
// CHECK-NEXT: struct point p = {WEIGHT};

// CHECK: {{^}}struct second_point { double y; };
// CHECK: {{^}}struct second_struct { int n; };
// CHECK-LABEL: static void second(void) {
// CHECK-NEXT: struct second_point p = {0};
// CHECK-NEXT: struct second_struct unnamed = {0};
