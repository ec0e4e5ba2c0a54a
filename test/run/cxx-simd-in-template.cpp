// A simd reduction in a template, for a type that has no vector form too.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Inputs/check.h"
#include <complex>

template <class T> static T total(int n) {
  T sum = 0;
#pragma omp parallel for simd num_threads(2) reduction(+ : sum)
  for (int i = 0; i < n; i++)
    sum += T(i), note_thread();
  return sum;
}

int main() {
  CHECK_EQ(total<double>(10), 45);
  CHECK_EQ(total<std::complex<double>>(10).real(), 45);
  CHECK_TEAM();
  return finish();
}
