// Ordered regions run in the order of their iterations.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// FLAGS: -std=c99 -Wpedantic

#include "Inputs/check.h"

static int order[64], length;

static void append(int value) {
#pragma omp ordered
  order[length++] = value;
}

static void check_order(int count, int first, int step) {
#pragma omp single
  {
    CHECK_EQ(length, count);
    for (int i = 0; i < length; i++)
      CHECK_EQ(order[i], first + i * step);
    length = 0;
  }
}

int main(void) {
#pragma omp parallel num_threads(3)
  {
    note_thread();
#pragma omp for ordered
    for (int i = 0; i < 20; i++)
      append(i);
    check_order(20, 0, 1);
#pragma omp for ordered schedule(dynamic)
    for (int i = 30; i > 0; i--)
      if (i % 3 == 0)
        append(i);
    check_order(10, 30, -3);
#pragma omp for ordered schedule(static, 2) collapse(2)
    for (int i = 0; i < 4; i++)
      for (int j = 0; j < 5; j++) {
#pragma omp ordered threads
        order[length++] = 5 * i + j;
      }
    check_order(20, 0, 1);
#pragma omp for ordered schedule(guided, 2) nowait
    for (unsigned i = 0; i < 16; i++)
      append((int)i);
#pragma omp barrier
    check_order(16, 0, 1);
  }
  CHECK_TEAM();
#pragma omp parallel for ordered schedule(runtime)
  for (int i = 0; i < 9; i++)
    append(2 * i);
  check_order(9, 0, 2);
  return finish();
}
