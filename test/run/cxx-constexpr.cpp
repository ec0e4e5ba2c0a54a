// A constexpr function with a region still works at compile time.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// FLAGS: -std=c++17

#include "Inputs/check.h"

constexpr int triangle(int n, void (*each)() = nullptr) {
  int sum = 0;
#pragma omp parallel for num_threads(2) reduction(+ : sum)
  for (int i = 1; i <= n; i++) {
    if (each)
      each();
    sum += i;
  }
  return sum;
}

static_assert(triangle(4) == 10);

int main() {
  CHECK_EQ(triangle(10, note_thread), 55);
  CHECK_TEAM();
  return finish();
}
