// In C++ a region is a named lambda in place, even in C++11.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// RUN: %translates %s %t.cpp -std=c++11
// RUN: %runs %t.cpp

#include "expect.h"
#include <string>
#include <vector>

class Samples {
  std::vector<int> values{1, 2, 3};

public:
  int weighted(int weight) const {
    int sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (int value : values)
      sum += weight * value * omp_get_num_threads();
    return sum;
  }
};

static void copies() {
  std::string text = "a";
  std::vector<std::string> all;
#pragma omp parallel firstprivate(text)
  {
    text += "b";
#pragma omp critical
    all.push_back(text);
  }
  EXPECT(text == "a" && all == std::vector<std::string>(TEAM, "ab"));
}

int main() {
  EXPECT(Samples().weighted(2) == 12 * TEAM);
  copies();
}

// CHECK-LABEL: int weighted(int weight) const {
// CHECK: auto weighted_parallel_1 = [&](int weight) {
// CHECK: sum += weight * value * omp_get_num_threads();
// CHECK: dp_parallel(weighted_parallel_1,
// CHECK: return sum;

// CHECK-LABEL: static void copies() {
// CHECK: auto copies_parallel_1 = [&]() {
// CHECK-NEXT: std::string text(dp_text_original);
// CHECK: all.push_back(text);
