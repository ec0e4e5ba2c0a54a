// Only the macros that hide a directive are expanded.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// RUN: %translates %s %t.c
// RUN: %runs %t.c

#include "expect.h"

#define PRAGMA(text) _Pragma(#text)
#define SUM_OVER(i, n) PRAGMA(omp parallel for reduction(+ : sum)) for (int i = 0; i < n; i++)
#define WEIGHT(i) (2 * (i))
#define CLAUSES num_threads(2) reduction(+ : team)

int main(void) {
  int sum = 0, team = 0;
  SUM_OVER(k, 4)
    sum += WEIGHT(k) * omp_get_num_threads();
  EXPECT(sum == 12 * TEAM);
#pragma omp parallel \
    CLAUSES
  team++;
  EXPECT(team == 2);
}

// CHECK: #define SUM_OVER(i, n) PRAGMA(omp parallel for
// CHECK-LABEL: int main(void) {
// CHECK: /* omp parallel for reduction(+ : sum) */
// CHECK: /* omp parallel CLAUSES */
// CHECK: dp_threads(2)
// CHECK-LABEL: static void main_parallel_1(void *dp_arg) {
// CHECK: for (int k =
// CHECK-NEXT: sum += WEIGHT(k) * omp_get_num_threads();
