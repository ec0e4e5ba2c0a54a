// Loops over random-access iterators.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// FLAGS: -std=c++11 -Wpedantic

#include "Inputs/check.h"
#include <vector>

template <class Iterator> int total(Iterator first, Iterator last) {
  int sum = 0;
#pragma omp parallel for num_threads(3) reduction(+ : sum)
  for (Iterator at = first; at != last; ++at)
    note_thread(), sum += *at;
  return sum;
}

int main() {
  std::vector<int> cells = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10}, none;
  CHECK_EQ(total(cells.cbegin(), cells.cend()), 55);
  CHECK_TEAM();
  CHECK_EQ(total(cells.rbegin(), cells.rbegin() + 3), 27);
  CHECK_EQ(total(cells.data(), cells.data() + 4), 10);
  CHECK_EQ(total(none.begin(), none.end()), 0);

  int sum = 0, step = 3;
  std::vector<int>::iterator at;
#pragma omp parallel for num_threads(2) lastprivate(at) schedule(dynamic)
  for (at = cells.begin(); at < cells.end() - 1; at += step)
    *at = -*at;
  CHECK(at == cells.begin() + 9 && cells[6] == -7 && cells[9] == 10);
#pragma omp parallel for reduction(+ : sum)
  for (auto down = cells.end(); down > cells.begin(); down = down - 2)
    sum += down[-1];
  CHECK_EQ(sum, 22);
#pragma omp parallel for reduction(+ : sum) collapse(2) num_threads(4)
  for (auto a = cells.begin() + 1; a <= cells.begin() + 2; a++)
    for (std::vector<int>::const_iterator b = cells.begin() + 7; b < cells.cend(); ++b)
      sum += *a * *b;
  CHECK_EQ(sum, 157);
#pragma omp parallel for reduction(+ : sum)
  for (std::size_t i = 0; i < cells.size(); i++)
    sum++;
  CHECK_EQ(sum, 167);
  return finish();
}
