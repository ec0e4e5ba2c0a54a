// What a lambda cannot capture: VLAs and anonymous unions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// FLAGS: -std=c++14 -Wno-vla

#include "Inputs/check.h"

static void vlas(int rows, int columns) {
  int line[columns], grid[rows][columns], scratch[rows][columns], last[columns];
  __typeof__(grid[0]) *row_pointer = grid;
  for (int j = 0; j < columns; j++)
    line[j] = j;
#pragma omp parallel for num_threads(2) firstprivate(line) private(scratch) lastprivate(last)
  for (int i = 0; i < rows; i++) {
    note_thread();
    for (int j = 0; j < columns; j++)
      last[j] = grid[i][j] = scratch[i][j] = line[j] += 10 * i;
    CHECK(sizeof grid == sizeof scratch && sizeof grid == 6 * sizeof(int));
    CHECK_EQ(row_pointer[i][1], 10 * i + 1);
  }
  CHECK(grid[1][2] == 12 && line[2] == 2 && last[1] == 11);
}

template <class T> T in_template(int count) {
  T cells[count];
#pragma omp parallel for num_threads(2)
  for (int i = 0; i < count; i++)
    cells[i] = T(i) / 2;
  return cells[count - 1];
}

static void anonymous_union() {
  union {
    int whole;
    unsigned char bytes[sizeof(int)];
  };
  whole = 0;
#pragma omp parallel num_threads(2)
  {
#pragma omp atomic
    whole += 0x01010101;
#pragma omp barrier
    CHECK_EQ(bytes[1], 2);
  }
  CHECK_EQ(whole, 0x02020202);
}

int main() {
  vlas(2, 3);
  CHECK_TEAM();
  CHECK_EQ(in_template<double>(4), 1.5);
  auto generic = [](auto count) {
    int cells[count];
#pragma omp parallel for num_threads(2)
    for (int i = 0; i < count; i++)
      cells[i] = i;
    return cells[count - 1];
  };
  CHECK_EQ(generic(5), 4);
  anonymous_union();
  return finish();
}
