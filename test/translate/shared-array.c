// A shared array decays, unless its size matters.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// RUN: %translates %s %t.c
// RUN: %runs %t.c

#include "expect.h"

static void decays(void) {
  int grid[TEAM][2] = {{0}};
#pragma omp parallel
  grid[omp_get_thread_num()][1] = 1;
  EXPECT(grid[0][1] + grid[1][1] + grid[2][1] == TEAM);
}

static void measured(void) {
  char sizes[TEAM] = {0};
#pragma omp parallel
  sizes[omp_get_thread_num()] = sizeof sizes;
  EXPECT(sizes[TEAM - 1] == TEAM);
}

static void variable(int n) {
  char sizes[n];
  n = 100;
#pragma omp parallel
  sizes[omp_get_thread_num()] = sizeof sizes;
  EXPECT(sizes[TEAM - 1] == TEAM);
}

int main(void) {
  decays();
  measured();
  variable(TEAM);
}

// CHECK-LABEL: static void decays_parallel_1(void *dp_arg) {
// CHECK: int (*grid)[2] = dp_data->grid;
// CHECK-NEXT: grid[omp_get_thread_num()][1] = 1;

// CHECK-LABEL: static void measured_parallel_1(void *dp_arg) {
// CHECK: char (*sizes)[TEAM] = dp_data->sizes;
// CHECK-NEXT: (*sizes)[omp_get_thread_num()] = sizeof *sizes;

// CHECK-LABEL: static void variable(int n) {
// CHECK: DP_EXTENT(sizes)
// CHECK: char (*sizes)[dp_data->{{.*}}] = dp_data->sizes;
