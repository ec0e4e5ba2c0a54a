// Each schedule, and the barrier that ends a loop.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// RUN: %translates %s %t.c
// RUN: %runs %t.c

#include "expect.h"

enum { N = 12 };
static int owner[N], visits[N];

static void visit(int i) {
  owner[i] = omp_get_thread_num();
  visits[i]++;
}

int main(void) {
#pragma omp parallel
  {
#pragma omp for
    for (int i = 0; i < N; i++)
      visit(i);
#pragma omp single
    EXPECT(owner[3] == 0 && owner[4] == 1 && owner[11] == 2);
#pragma omp for schedule(static, 2)
    for (int i = 0; i < N; i++)
      visit(i);
#pragma omp single
    EXPECT(owner[2] == 1 && owner[4] == 2 && owner[6] == 0);
#pragma omp for schedule(monotonic : dynamic, 5)
    for (int i = 0; i < N; i++)
      visit(i);
#pragma omp for schedule(guided)
    for (int i = N - 1; i >= 0; i--)
      visit(i);
#pragma omp for schedule(runtime) nowait
    for (int i = 0; i != N; i++)
      visit(i);
  }
  for (int i = 0; i < N; i++)
    EXPECT(visits[i] == 5);
}

// CHECK-LABEL: /* omp for */
// CHECK-NEXT: dp_static_range(0, N);
// CHECK-NEXT: for (int i =
// CHECK-NEXT: visit(i);
// CHECK-NEXT: dp_barrier();
// CHECK-LABEL: /* omp for schedule(static, 2) */
// CHECK: dp_static_start(0, N, 2);
// CHECK-LABEL: /* omp for schedule(monotonic : dynamic, 5) */
// CHECK: dp_loop_start(0, N, DP_DYNAMIC | DP_MONOTONIC, 5);
// CHECK-LABEL: /* omp for schedule(guided) */
// CHECK: DP_TRIPS({{.*}}, >=, 0, -1);
// CHECK: DP_GUIDED
// CHECK: dp_barrier();
// CHECK-LABEL: /* omp for schedule(runtime) nowait */
// CHECK: DP_RUNTIME
// CHECK-NOT: dp_barrier
