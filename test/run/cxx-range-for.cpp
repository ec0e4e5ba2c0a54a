// Range-based loops over arrays, classes and temporaries.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// FLAGS: -std=c++17

#include "Inputs/check.h"
#include <vector>

namespace library {
struct Span { int *first, *last; };
int *begin(Span span) { return span.first; }
int *end(Span span) { return span.last; }
} // namespace library

struct Pair { int key, value; };

template <class Range> int total(const Range &range) {
  int sum = 0;
#pragma omp parallel for num_threads(2) reduction(+ : sum) schedule(guided)
  for (const auto &item : range)
    sum += item;
  return sum;
}

static std::vector<int> temporary() { return {1, 2, 3}; }

int main() {
  int array[6] = {1, 2, 3, 4, 5, 6}, sum = 0;
#pragma omp parallel for num_threads(3)
  for (int &cell : array)
    note_thread(), cell *= 2;
  CHECK_TEAM();
  CHECK_EQ(total(array), 42);
  CHECK_EQ(total(library::Span{array + 1, array + 3}), 10);
  CHECK_EQ(total(std::vector<int>()), 0);

#pragma omp parallel for num_threads(2) reduction(+ : sum)
  for (long copy : temporary()) {
    if (++copy == 3)
      continue;
    sum += int(copy);
  }
  CHECK_EQ(sum, 6);

  Pair pairs[] = {{1, 0}, {2, 0}, {3, 0}};
#pragma omp parallel num_threads(2)
  {
#pragma omp for
    for (auto &[key, value] : pairs)
      value = key * key;
#pragma omp for collapse(2) reduction(+ : sum)
    for (Pair pair : pairs)
      for (int cell : array)
        sum += pair.value * cell;
  }
  CHECK_EQ(sum, 6 + 14 * 42);
  return finish();
}
