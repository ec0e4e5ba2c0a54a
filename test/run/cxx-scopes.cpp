// Namespaces, statics, constants and local classes around regions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// FLAGS: -std=c++17

#include "Inputs/check.h"

namespace dp { int depragma = 1; }
namespace outer::inner {
int total = 0, seed = 4;
int count() {
#pragma omp parallel num_threads(2) reduction(+ : total) firstprivate(seed)
  {
#pragma omp critical(counting)
    total += seed++;
  }
  return total;
}
} // namespace outer::inner

extern "C" {
static int with_c_linkage() {
  int size = 0;
#pragma omp parallel num_threads(2)
#pragma omp critical(counting)
  size++;
  return size;
}
}

template <int Value> struct Constant { static constexpr int value = Value; };
template <class A, class B> constexpr bool same = false;
template <class A> constexpr bool same<A, A> = true;

int main() {
  static int calls = 0, seed = 3;
  constexpr int width = 4;
  const int height = 2;
  int dp_body = 1, dp_data = 2, sum = 0;
  enum class Side { left, right };
  struct Local {
    int value;
    int doubled() const {
      int result = 0;
#pragma omp parallel num_threads(2) reduction(+ : result)
      result += value;
      return result;
    }
  } local{5};
  using outer::inner::count;
  namespace alias = outer::inner;
#pragma omp parallel num_threads(2) firstprivate(seed) reduction(+ : calls, sum)
  {
    int cells[width * height] = {Constant<width + height>::value};
    static_assert(sizeof cells == 8 * sizeof(int));
    static_assert(same<decltype(dp_body), int> && same<decltype(local), Local>);
    decltype(dp_data) writable = dp_data;
    note_thread();
    calls += seed++;
    sum += cells[0] + ++writable + dp_body + int(Side::right) + dp::depragma + alias::seed;
  }
  CHECK_TEAM();
  CHECK(calls == 6 && seed == 3 && sum == 32);
  CHECK(count() == 8 && local.doubled() == 10 && with_c_linkage() == 2);
#pragma omp parallel num_threads(2) reduction(+ : outer::inner::total)
  outer::inner::total++;
  CHECK_EQ(alias::total, 10);
  return finish();
}
