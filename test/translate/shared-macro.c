// A scoped macro reaches the uses that cannot be rewritten in place.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// RUN: %translates %s %t.c
// RUN: %runs %t.c

#include "expect.h"
#include <string.h>

#define BUMP() (hits++)
#define NAME_OF(x) ((x)++, #x)

static void hidden(void) {
  int hits = 0;
#pragma omp parallel
#pragma omp critical
  BUMP();
  EXPECT(hits == TEAM);
}

static void stringified(void) {
  int calls = 0;
#pragma omp parallel
#pragma omp critical
  EXPECT(strcmp(NAME_OF(calls), "calls") == 0);
  EXPECT(calls == TEAM);
}

int main(void) {
  hidden();
  stringified();
}

// CHECK-LABEL: static void hidden_parallel_1(void *dp_arg) {
// CHECK: #define hits (*hits)
// CHECK: BUMP();
// CHECK: #undef hits

// CHECK-LABEL: static void stringified_parallel_1(void *dp_arg) {
// CHECK: #define calls (*calls)
// CHECK: NAME_OF(calls)
// CHECK: #undef calls
