// A collapsed nest is shared as one, and ends in a plain counted loop.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// RUN: %translates %s %t.c
// RUN: %runs %t.c

#include "expect.h"

static void rectangle(int rows, int columns) {
  int owner[2][3], i, j;
#pragma omp parallel for collapse(2) lastprivate(i, j)
  for (i = 0; i < rows; i++)
    for (j = 0; j < columns; j++)
      owner[i][j] = omp_get_thread_num();
  EXPECT(owner[0][1] == 0 && owner[0][2] == 1 && owner[1][1] == 2);
  EXPECT(i == rows && j == columns);
}

static void triangle(int n) {
  int sum = 0;
#pragma omp parallel for collapse(2) reduction(+ : sum)
  for (int i = 0; i < n; i++)
    for (int j = i; j < n; j++)
      sum += j * omp_get_num_threads();
  EXPECT(sum == 20 * TEAM);
}

int main(void) {
  rectangle(2, 3);
  triangle(4);
}

// CHECK-LABEL: static void rectangle_parallel_1(void *dp_arg) {
// CHECK: dp_static_range(0, dp_i_trips * dp_j_trips);
// CHECK: for (int j = {{.*}}; j < dp_j_end; j++)
// CHECK-NEXT: owner[i][j] = omp_get_thread_num();

// CHECK-LABEL: static void triangle_parallel_1(void *dp_arg) {
// CHECK: dp_total += dp_j_trips;
// CHECK: for (int j = {{.*}}; j < dp_j_end; j++)
// CHECK-NEXT: sum += j * omp_get_num_threads();
