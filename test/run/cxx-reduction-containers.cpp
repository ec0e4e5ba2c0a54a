// Reductions whose private copies own memory.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// FLAGS: -std=c++11 -Wpedantic

#include "Inputs/check.h"
#include <vector>

static void add(std::vector<int> &out, const std::vector<int> &in) {
  for (std::size_t i = 0; i < out.size(); i++)
    out[i] += in[i];
}

#pragma omp declare reduction(append : std::vector<int>, std::vector<char> : \
    omp_out.insert(omp_out.end(), omp_in.begin(), omp_in.end()))
#pragma omp declare reduction(+ : std::vector<int> : add(omp_out, omp_in)) \
    initializer(omp_priv = decltype(omp_orig)(omp_orig.size()))

int main() {
  std::vector<int> found = {100}, bins(3, 1);
  std::vector<char> letters;
#pragma omp parallel num_threads(4)
  {
    note_thread();
#pragma omp for reduction(append : found, letters) reduction(+ : bins) schedule(dynamic)
    for (int i = 0; i < 30; i++) {
      found.push_back(i);
      letters.push_back('a');
      bins[std::size_t(i % 3)]++;
    }
    CHECK(found.size() == 31 && letters.size() == 30 && bins[2] == 11);
  }
  CHECK_TEAM();
  int sum = 0;
  for (int value : found)
    sum += value;
  CHECK_EQ(sum, 535);
  return finish();
}
