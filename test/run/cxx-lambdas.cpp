// Regions inside lambdas, and lambdas inside regions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// FLAGS: -std=c++14

#include "Inputs/check.h"

template <class Body> void parallel_for(int count, Body &&body) {
#pragma omp parallel for num_threads(2)
  for (int i = 0; i < count; i++)
    body(i);
}

static const auto at_file_scope = [](int threads) {
  int size = 0;
#pragma omp parallel num_threads(threads) reduction(+ : size)
  size++;
  return size;
};

struct Widget {
  int scale = 3;
  int from_initializer = [this] {
    int sum = 0;
#pragma omp parallel num_threads(2) reduction(+ : sum)
    sum += scale;
    return sum;
  }();
};

int main() {
  int cells[4] = {}, by_reference = 0, by_value = 5;
  parallel_for(4, [&](int i) { note_thread(), cells[i] = i; });
  CHECK_TEAM();

  auto captures = [&by_reference, by_value, fresh = 10]() mutable {
#pragma omp parallel num_threads(2)
#pragma omp critical
    by_reference += fresh, by_value++;
    return by_value;
  };
  CHECK(captures() == 7 && by_value == 5 && by_reference == 20);

  auto implicit = [=] {
    int sum = 0;
#pragma omp parallel for num_threads(2) reduction(+ : sum)
    for (int i = 0; i < 4; i++)
      sum += cells[i] * by_value;
    return sum;
  };
  CHECK_EQ(implicit(), 30);

  int sum = 0, mine = 0;
  auto orphan = [&](int count) {
#pragma omp for
    for (int i = 0; i < count; i++)
      cells[i]++;
  };
#pragma omp parallel num_threads(3) private(mine) reduction(+ : sum)
  {
    mine = omp_get_thread_num();
    auto copy = [mine, by_value] { return mine + by_value; };
    auto add = [&](auto term) {
      if (term < 0)
        return;
      sum += term;
    };
    add(copy());
    add(-1);
    orphan(4);
  }
  CHECK(sum == 18 && cells[3] == 4);
  CHECK(at_file_scope(3) == 3 && Widget().from_initializer == 6);
  return finish();
}
