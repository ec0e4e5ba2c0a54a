// Structured bindings used inside regions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// FLAGS: -std=c++17

#include "Inputs/check.h"
#include <utility>

struct Shape { int rows; double scale; };

template <class Source> int dependent(Source source) {
  auto [count, step] = source;
  int sum = 0;
#pragma omp parallel for num_threads(2) reduction(+ : sum)
  for (int i = 0; i < count; i++)
    sum += int(step);
  return sum;
}

int main() {
  Shape shape = {4, 0.5};
  int array[2] = {0, 0};
  const auto [rows, scale] = shape;
  auto &[left, right] = array;
  auto [hits, label] = std::make_pair(0, 'x');
#pragma omp parallel for num_threads(rows / 2)
  for (int i = 0; i < rows; i++) {
    auto [a, b] = Shape{i, scale};
    note_thread();
#pragma omp atomic
    hits += label == 'x';
#pragma omp critical
    left += a, right += int(2 * b);
  }
  CHECK_TEAM();
  CHECK(hits == 4 && array[0] == 6 && array[1] == 4);
  CHECK(dependent(shape) == 0 && dependent(std::make_pair(3, 5L)) == 15);
  return finish();
}
