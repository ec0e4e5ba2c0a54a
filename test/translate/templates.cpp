// A template is rewritten once, leaving what depends on its type to traits.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// RUN: %translates %s %t.cpp -std=c++11
// RUN: %runs %t.cpp

#include "expect.h"

template <class T> T largest(const T *values, int n) {
  T best = values[0];
#pragma omp parallel for reduction(max : best)
  for (int i = 0; i < n; i++) {
    EXPECT(omp_get_num_threads() == TEAM);
    best = values[i] > best ? values[i] : best;
  }
  return best;
}

int main() {
  const int whole[] = {-3, -1, -2};
  const double real[] = {0.5, 1.5, 2.5};
  EXPECT(largest(whole, 3) == -1 && largest(real, 3) == 2.5);
}

// CHECK-LABEL: template <class T> T largest(
// CHECK: [&](const T *values, int n) {
// CHECK-NEXT: depragma::initial<depragma::max>(
// CHECK: depragma::reduce<depragma::max>(
// CHECK: dp_parallel(
// CHECK-NOT: dp_parallel(
