// Regions as lambdas, private copies and iterator loops.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "expect.h"
#include <deque>
#include <string>
#include <type_traits>

#pragma GCC diagnostic ignored "-Wvla"
#ifdef __clang__
#pragma clang diagnostic ignored "-Wvla-extension"
#endif

static_assert(std::is_same<depragma::plain<const volatile int &>, int>(), "");
static_assert(std::is_same<depragma::plain<int *const __restrict>, int *>(),
              "");
static_assert(std::is_same<depragma::private_t<const int (&)[2]>, int[2]>(),
              "");

namespace {
int alive, copies, assignments;

struct Counted {
  int value = 0;
  Counted() { alive++; }
  Counted(const Counted &from) : value(from.value) {
    alive++;
    copies++;
  }
  Counted &operator=(const Counted &from) {
    value = from.value;
    assignments++;
    return *this;
  }
  ~Counted() { alive--; }
  void operator&() const = delete;
};

struct Free {
  int cells[3];
};
int *begin(Free &all) { return all.cells; }
int *end(Free &all) { return all.cells + 2; }

template <class Type> void assigns_vlas(size_t rows, size_t columns) {
  Type from[rows][columns][2], to[rows][columns][2];
  from[rows - 1][columns - 1][1].value = 7;
  assignments = 0;
  DP_ASSIGN(to, DP_ADDRESS(from));
  EXPECT(assignments == int(rows * columns * 2));
  EXPECT(to[rows - 1][columns - 1][1].value == 7);
}

void private_copies() {
  Counted grid[2][3], other[2][3];
  grid[1][2].value = 5;
  {
    depragma::local<const Counted[2][3]> copy(grid);
    depragma::local<Counted[4]> fresh;
    depragma::local<Counted> one(grid[1][2]);
    EXPECT(copies == 7 && alive == 23);
    EXPECT(copy.value[1][2].value == 5 && one.value.value == 5);
  }
  EXPECT(alive == 12);
  DP_ASSIGN(other, DP_ADDRESS(grid));
  DP_ASSIGN(other, DP_ADDRESS(other));
  DP_ASSIGN(other[0][0], DP_ADDRESS(grid[1][2]));
  EXPECT(assignments == 7 && other[1][2].value == 5 && other[0][0].value == 5);
  volatile int to = 0, from = 3;
  DP_ASSIGN(to, DP_ADDRESS(from));
  EXPECT(to == 3);
  assigns_vlas<Counted>(2, 3);
}

void ranges() {
  std::deque<int> queue(10);
  int array[4];
  Free free_functions = {{1, 2, 3}};
  EXPECT(DP_TRIPS(depragma::begin(queue), !=, depragma::end(queue), 1) == 10);
  EXPECT(DP_TRIPS(queue.end(), >, queue.cbegin(), -3) == 4);
  EXPECT(DP_ADVANCE(queue.end(), 3, -3) == queue.begin() + 1);
  EXPECT(DP_TRIPS(depragma::begin(array), <, depragma::end(array), 1) == 4);
  EXPECT(depragma::end(free_functions) - depragma::begin(free_functions) == 2);
}

void regions(int size) {
  int seen[size_t(size)];
  auto with_values = [&](int base, double *half) {
    seen[dp_thread_num()] = base + dp_thread_num() + int(2 * *half);
  };
  double half = 0.5;
  dp_parallel(with_values, dp_threads(size), 10, &half);
  for (int thread = 0; thread < size; thread++)
    EXPECT(seen[thread] == 11 + thread);

  size_t letters = 0;
  auto with_object = [&](const std::string &text) {
    DP_ATOMIC_UPDATE(letters, +, text.size(), DP_RELAXED);
  };
  dp_parallel(with_object, dp_threads(size), std::string("abc"));
  EXPECT(letters == size_t(3) * TEAM);

  const auto alone = [&] { letters = size_t(dp_team_size()); };
  dp_parallel(alone, DP_ONE_THREAD);
  EXPECT(letters == 1);
}
} // namespace

int main() {
  private_copies();
  ranges();
  regions(TEAM);
}
