// Private and firstprivate copies of every kind of C object.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// FLAGS: -std=c99 -Wpedantic

#include "Inputs/check.h"

struct point { int x, y[2]; };
static int global = 4, table[3] = {1, 2, 3};
static int read_global(void) { return global; }
static int twice(int value) { return 2 * value; }

static void parameters(int decayed[3], int function(int), const int fixed) {
#pragma omp parallel num_threads(2) firstprivate(decayed, function, fixed)
  {
    decayed += omp_get_thread_num();
    CHECK_EQ(function(*decayed) + fixed, 2 * omp_get_thread_num() + 7);
  }
  CHECK(decayed == table);
}

int main(void) {
  int grid[2][3] = {{1, 2, 3}, {4, 5, 6}}, never_set, unused = 0;
  char text[] = "abc";
  const short constants[] = {8, 9};
  struct point point = {1, {2, 3}};
  volatile int flag = 5;
  int (*row)[3] = grid + 1;
#pragma omp parallel num_threads(3) private(never_set, unused) \
    firstprivate(grid, text, constants, point, flag, global, table, row)
  {
    int me = never_set = omp_get_thread_num();
    note_thread();
    grid[1][2] += me, point.y[1] += me, flag += me, global += me, table[2] += me;
    text[0] = (char)('a' + me);
#pragma omp barrier
    CHECK(grid[1][2] == 6 + me && point.y[1] == 3 + me && flag == 5 + me);
    CHECK(global == 4 + me && table[2] == 3 + me && text[0] == 'a' + me);
    CHECK(never_set == me && constants[1] == 9);
    CHECK(sizeof text == 4 && sizeof grid == 6 * sizeof(int));
    CHECK(read_global() == 4 && (*row)[2] == 6);
  }
  CHECK_TEAM();
  CHECK(grid[1][2] == 6 && point.y[1] == 3 && text[0] == 'a' && table[2] == 3);

  // A worksharing construct copies the shared original before anyone writes it.
  for (int round = 0; round < 20; round++) {
    int both = 10;
#pragma omp parallel num_threads(4)
#pragma omp for firstprivate(both) lastprivate(both) schedule(static, 1)
    for (int i = 0; i < 4; i++) {
      CHECK_EQ(both, 10);
      both += i;
    }
    CHECK_EQ(both, 13);
  }
  parameters(table, twice, 5);
  return finish() + unused;
}
