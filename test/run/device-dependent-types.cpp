// Data whose type is a template's parameter, and members that go in parts.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// FLAGS: -fopenacc -fopenmp
// DEVICES: host separate

#include "Inputs/device.h"

template <class T> static void add(T &to, T value) { to += value; }

template <class T> static T changed_by_reference() {
  T total = 0;
#pragma acc kernels
  add(total, T(3));
  return total;
}

template <class T> static T shared_by_threads(T *data) {
  T count = 0, seen = 0;
#pragma omp target parallel num_threads(2) map(seen, data[0 : 2])
  {
#pragma omp single
    data += 1;
#pragma omp atomic
    count += *data;
#pragma omp barrier
#pragma omp master
    seen = count;
  }
  return seen;
}

template <class Vector> static void fill(Vector *v, int value) {
#pragma omp target teams distribute parallel for map(v->data[0 : v->size])
  for (int i = 0; i < v->size; i++)
    v->data[i] = value, who[i] = thread_id();
  CHECK_SPREAD();
  auto data = v->data;
#pragma acc data copy(data[0 : N])
#pragma acc parallel loop present(data)
  for (int i = 0; i < N; i++)
    data[i]++;
}

struct Grid {
  int size = N, scale = 2, cells[N] = {};
  int *data = nullptr;

  void one_member_named() {
#pragma acc data copy(cells)
#pragma acc parallel loop
    for (int i = 0; i < size; i++)
      cells[i] = scale;
  }
};

int main() {
  int pair[2] = {1, 5}, heap[N] = {};
  CHECK_EQ(changed_by_reference<double>(), 3);
  CHECK_EQ(shared_by_threads(pair), 10);

  Grid grid;
  grid.data = heap;
  fill(&grid, 4);
  CHECK_EACH(heap, N, 5);
  grid.one_member_named();
  CHECK_EACH(grid.cells, N, 2);

#pragma omp target data map(grid.data[0 : N])
#pragma omp target
  grid.data[1] = 9;
  CHECK_EQ(heap[1], 9);
  return finish();
}
