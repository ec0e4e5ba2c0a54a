// Built-in reduction operators on complex and class types.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// FLAGS: -std=c++11 -Wpedantic

// OpenMP asks for a `declare reduction` here, but the meaning is clear without.

#include "Inputs/check.h"
#include <complex>

struct Vector {
  double x = 0, y = 0;
  Vector &operator+=(const Vector &other) { return x += other.x, y += other.y, *this; }
};

template <class T> T power(T base, int exponent) {
  T result(1);
#pragma omp parallel for num_threads(3) reduction(* : result)
  for (int i = 0; i < exponent; i++)
    result *= base;
  return result;
}

int main() {
  typedef std::complex<double> Complex;
  Complex sum(1, 0), bins[2];
  Vector vector;
#pragma omp parallel for num_threads(4) reduction(+ : sum, vector) reduction(+ : bins[0 : 2])
  for (int i = 0; i < 10; i++) {
    note_thread();
    sum += Complex(1, i);
    bins[i % 2] += Complex(0, 1);
    vector.y += 0.5;
  }
  CHECK_TEAM();
  CHECK(sum == Complex(11, 45) && bins[1] == Complex(0, 5));
  CHECK(vector.x == 0 && vector.y == 5);
  CHECK(power(Complex(0, 2), 2) == Complex(-4, 0) && power(2, 10) == 1024);
  return finish();
}
