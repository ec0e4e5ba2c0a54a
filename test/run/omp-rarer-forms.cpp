// The C++ counterpart of omp-rarer-forms.c.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// FLAGS: -fopenmp -fopenacc -std=c++20
// THREADS: 4

#include "Inputs/check.h"

namespace geo {
struct Area {
  int m2 = 0;
};
#pragma omp declare reduction(+ : Area : omp_out.m2 += omp_in.m2)
} // namespace geo

static void qualified_operator() {
  geo::Area area;
#pragma omp parallel reduction(geo::operator+ : area)
  {
    note_thread();
    area.m2 = 4;
  }
  CHECK_TEAM();
  CHECK_EQ(area.m2, 16);
}

template <class T> struct Cache {
  static T last;
#pragma omp threadprivate(last)
};
template <class T> T Cache<T>::last;

static void threadprivate_of_an_instantiation() {
  int sum = 0;
  Cache<int>::last = 7;
#pragma omp parallel copyin(Cache<int>::last) reduction(+ : sum)
  sum += Cache<int>::last;
  CHECK_EQ(sum, 28);
}

struct Place {
  unsigned at;
  void operator++() { ++at; }
  void operator--() { --at; }
  void operator+=(long steps) { at += steps; }
  unsigned operator-(Place other) const { return at - other.at; }
  bool operator>(Place other) const { return at > other.at; }
};

static void unsigned_difference(Place low, Place high) {
  int up = 0, down = 0;
#pragma omp parallel for reduction(+ : up)
  for (Place each = high; low > each; ++each)
    up = 1;
#pragma omp parallel for reduction(+ : down)
  for (Place each = high; each > low; --each)
    down++;
  CHECK(up == 0 && down == 2);
}

template <class T> static void loop_headers(T width) {
  int cells[6] = {1, 2, 3, 4, 5, 6}, sum = 0;
#pragma omp parallel for reduction(+ : sum) allocate(align(256) : sum)
  for (T *each = cells; each < cells + 6; each = each + width - 1)
    sum += *each;
  CHECK_EQ(sum, 9);
}

static void unrolled_range() {
  int cells[3] = {1, 2, 3}, sum = 0;
#pragma omp unroll partial(2)
  for (auto &all = cells; int each : all)
    sum += 2 * each;
  CHECK_EQ(sum, 12);
}

// Its operators cannot be regrouped.
struct Scaled {
  int value;
  Scaled operator+(int by) const { return {value * by}; }
  Scaled operator-(int by) const { return {value - by}; }
};

static void increment_as_written() {
  int trips = 0;
#pragma acc serial loop seq copy(trips)
  for (Scaled each = {2}; each.value < 100; each = each + 3 - 1)
    trips++;
  CHECK_EQ(trips, 4);
}

int main() {
  increment_as_written();
  loop_headers(3);
  unrolled_range();
  qualified_operator();
  threadprivate_of_an_instantiation();
  unsigned_difference({3}, {5});
  return finish();
}
