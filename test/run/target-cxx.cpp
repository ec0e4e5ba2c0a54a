// Members, references, templates and lambdas in `target` regions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// FLAGS: -std=c++17
// DEVICES: host separate

#include "Inputs/device.h"

template <class T> struct Vector {
  T *values = new T[N]();
  T step = 2;
  Vector() {
#pragma omp target enter data map(to : this[0 : 1], values[0 : N])
  }
  ~Vector() {
#pragma omp target exit data map(release : values[0 : N], this[0 : 1])
    delete[] values;
  }
  T at(int i) const { return values[i]; }
  void ramp() {
#pragma omp target teams distribute parallel for
    for (int i = 0; i < N; i++)
      values[i] = step * i, who[i] = thread_id();
  }
  T sum() const {
    T total = 0;
#pragma omp target teams loop reduction(+ : total)
    for (int i = 0; i < N; i++)
      total += at(i);
    return total;
  }
};

template <class T> void assign(T &to, T from) {
#pragma omp target map(from : to)
  to = from;
}

static void bump(int &scalar, int (&array)[2]) {
#pragma omp target
  array[1] = ++scalar;
}

int main() {
  Vector<long> v;
  v.ramp();
  CHECK_SPREAD();
  CHECK_HEAP_BY_DEVICE(v.at(3), 6, 0);
  CHECK_EQ(v.sum(), N * (N - 1));

  struct Point {
    int x, y;
  } point = {0, 0};
  int scalar = 0, array[2] = {};
  assign(point, Point{1, 2});
  assign(scalar, 4);
  bump(scalar, array);
  CHECK(point.y == 2 && scalar == 4 && array[1] == 5);

  int out[N];
  auto line = [slope = 3](int i) { return slope * i; };
  [&] {
#pragma omp target teams distribute map(from : out)
    for (int i = 0; i < N; i++)
      out[i] = line(i) + scalar, who[i] = thread_id();
  }();
  CHECK_SPREAD();
  CHECK_EACH(out, N, 3 * at + 4);
  return finish();
}
