// Values that outlive a loop: lastprivate and linear.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// FLAGS: -std=c99 -Wpedantic

#include "Inputs/check.h"

static int global;

static void orphaned(int n) {
#pragma omp for lastprivate(global) schedule(dynamic)
  for (int i = 0; i < n; i++)
    global = i * i;
}

static void counters(int n) {
  int i = -1, j = -1, cells[10], *cursor = NULL;
#pragma omp parallel for num_threads(4) lastprivate(i)
  for (i = 1; i < n; i += 4)
    note_thread();
  CHECK_EQ(i, 13);
#pragma omp parallel for num_threads(3) lastprivate(i) schedule(guided)
  for (i = n; i >= 0; i -= 3)
    continue;
  CHECK_EQ(i, -2);
#pragma omp parallel for num_threads(3) lastprivate(cursor)
  for (cursor = cells; cursor < cells + n; cursor += 2)
    *cursor = 0;
  CHECK(cursor == cells + 10);
#pragma omp parallel for num_threads(5) collapse(2) lastprivate(i, j)
  for (i = 0; i < 3; i++)
    for (j = n; j > 1; j -= 4)
      continue;
  CHECK(i == 3 && j == -2);
}

static void linear(int step) {
  int out[40] = {0}, *cursor = out, at = 5, unit = 0;
#pragma omp parallel for num_threads(3) linear(at : step) linear(cursor : 2) \
    linear(unit) schedule(dynamic, 2)
  for (int i = 10; i < 40; i += 3) {
    CHECK_EQ(unit, (i - 10) / 3);
    *cursor = at;
    at += step, cursor += 2, unit++;
  }
  CHECK(at == 5 + 10 * step && cursor == out + 20 && unit == 10);
  CHECK(out[0] == 5 && out[18] == 5 + 9 * step);
}

int main(void) {
  struct { int a, b; } pair = {0, 0};
  int array[2] = {0, 0};
#pragma omp parallel num_threads(4)
  {
#pragma omp for lastprivate(pair, array) schedule(static, 2)
    for (int i = 0; i < 11; i++)
      pair.a = array[0] = i, pair.b = array[1] = -i;
    CHECK(pair.a == 10 && array[1] == -10);
    orphaned(6);
    CHECK_EQ(global, 25);
  }
  counters(10);
  CHECK_TEAM();
  linear(-3);
  return finish();
}
