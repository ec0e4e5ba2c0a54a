// Pointers to rows of a length that is known only at run time, as g++ has them.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// RUN: %depragma-cxx -fopenmp -O2 -Wall -Werror -I%S/../run %s -o %t && %t
// RUN: %depragma translate %s -o %t.cpp -- -fopenmp -I%S/../run
// RUN: %depragma-cxx -fopenmp -O2 -I%S/../run %t.cpp -o %t && %t

#include "Inputs/check.h"

static void initialised(int columns, int *flat) {
  int(*rows)[columns] = (int(*)[columns])flat;
#pragma omp parallel for num_threads(2)
  for (int r = 0; r < 4; r++) {
    note_thread();
    auto first = rows[r][0];
    for (int c = 0; c < columns; c++)
      rows[r][c] = first + 10 * r + c;
  }
}

static int assigned(int columns, int *flat) {
  int(*rows)[columns];
  int sum = 0;
  rows = reinterpret_cast<int(*)[columns]>(flat) + 1;
#pragma omp parallel for num_threads(2) reduction(+ : sum)
  for (int r = 0; r < 3; r++)
    sum += rows[r][columns - 1];
  return sum;
}

static int bound(int columns, int *flat) {
  int(&rows)[4][columns] = *reinterpret_cast<int(*)[4][columns]>(flat);
  const int(*last)[columns]{rows + 3};
  int sum = 0;
#pragma omp parallel for num_threads(2) reduction(+ : sum)
  for (int c = 0; c < columns; c++)
    sum += (*last)[c];
  return sum;
}

struct Grid {
  int insideRegion() const {
    int sum = 0;
#pragma omp parallel num_threads(2) reduction(+ : sum)
    {
      const int width = columns;
      const int(*rows)[width] = (int(*)[width])flat;
      sum += rows[omp_get_thread_num() + 2][1];
    }
    return sum;
  }
  int columns, *flat;
};

template <class T> static T inTemplate(int columns, T *flat) {
  T(*rows)[columns] = (T(*)[columns])flat;
  T sum = 0;
#pragma omp parallel for num_threads(2) reduction(+ : sum)
  for (int r = 0; r < 4; r++)
    sum += rows[r][0];
  return sum;
}

int main() {
  int flat[20] = {};
  initialised(5, flat);
  CHECK_TEAM();
  CHECK_EQ(flat[19], 34);
  CHECK_EQ(assigned(5, flat), 14 + 24 + 34);
  CHECK_EQ(bound(5, flat), 160);
  CHECK_EQ((Grid{5, flat}.insideRegion()), 21 + 31);
  CHECK_EQ(inTemplate(5, flat), 60);
  return finish();
}
