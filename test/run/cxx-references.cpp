// References in data clauses, and writes that hide behind them.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// FLAGS: -std=c++11 -Wpedantic

#include "Inputs/check.h"

static void set(int &target, int value) { target = value; }

struct Counter {
  int count;
  mutable int peeks;
  void bump() { count++; }
  void peek() const { peeks++; }
};

static void clauses(int &sum, int &seed, int &last, int (&bins)[2], int *&cursor, int &&moved) {
#pragma omp parallel for num_threads(2) reduction(+ : sum, bins) firstprivate(seed) \
    lastprivate(last) reduction(+ : cursor[1 : 1])
  for (int i = 0; i < 4; i++) {
    note_thread();
    sum += seed++ + moved;
    bins[i % 2]++, cursor[1]++;
    last = i;
  }
}

// Both parameters name one object.
static void aliases(const int &read, int &written) {
#pragma omp parallel num_threads(2)
  {
#pragma omp single
    written = 9;
    CHECK_EQ(read, 9);
  }
}

int main() {
  int sum = 0, seed = 10, last = 0, bins[2] = {0, 0}, cells[2] = {0, 0}, *cursor = cells;
  clauses(sum, seed, last, bins, cursor, 1);
  CHECK_TEAM();
  CHECK(sum == 46 && seed == 10 && last == 3 && bins[1] == 2 && cells[1] == 4);
  aliases(sum, sum);

  int by_call = 0, by_alias = 0, by_lambda = 0, left = 0, right = 0, by_cast = 0;
  int &alias = by_alias;
  auto writer = [&] { by_lambda = 3; };
  Counter bumped = {0, 0};
  const Counter peeked = {0, 0};
#pragma omp parallel num_threads(2)
  {
    if (omp_get_thread_num() == 1) {
      set(by_call, 1);
      alias = 2;
      writer();
      (seed ? left : right) = 4;
      static_cast<int &>(by_cast) = 5;
      bumped.bump();
      peeked.peek();
    }
#pragma omp barrier
    CHECK(by_call == 1 && by_alias == 2 && by_lambda == 3 && left == 4 && by_cast == 5);
    CHECK(bumped.count == 1 && peeked.peeks == 1);
  }
  return finish();
}
