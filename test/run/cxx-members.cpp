// Regions in member functions, with members shared and private.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// FLAGS: -std=c++11 -Wpedantic

#include "Inputs/check.h"

class Base {
protected:
  int inherited = 2;
  virtual int weight() const { return 1; }
  ~Base() = default;
};

class Grid final : Base {
  int cells[8], size, total = 0, scratch = -1, last = 0, bins[2] = {0, 0};
  mutable int reads = 0;
  static int instances;
  static const int limit = 8; // Has no definition.
  int weight() const override { return 3; }

public:
  explicit Grid(int n) : size(n) {
#pragma omp parallel for num_threads(2)
    for (int i = 0; i < limit; i++)
      note_thread(), cells[i] = i * weight() + Base::weight();
  }
  ~Grid() {
#pragma omp parallel num_threads(2)
#pragma omp atomic
    instances++;
  }
  int operator()() const {
    int sum = 0;
#pragma omp parallel for num_threads(size / 4) reduction(+ : sum)
    for (int i = 0; i < this->size; i++) {
      sum += cells[i];
#pragma omp atomic
      reads++;
    }
    return sum + reads;
  }
  void privatise();
  void orphaned() {
#pragma omp for reduction(+ : total) private(scratch)
    for (int i = 0; i < size; i++)
      scratch = i, total += scratch;
  }
  static int destroyed() { return instances; }
  friend int total_of(const Grid &grid) {
    int seen = 0;
#pragma omp parallel num_threads(2) reduction(max : seen)
    seen = grid.total;
    return seen;
  }
};
int Grid::instances;

void Grid::privatise() {
#pragma omp parallel for num_threads(4) private(scratch) firstprivate(inherited) \
    lastprivate(last) reduction(+ : total, bins) schedule(static, 2)
  for (int i = 0; i < size; i++) {
    scratch = inherited++;
    total += scratch;
    bins[i % 2]++;
    last = cells[i];
  }
  CHECK(scratch == -1 && inherited == 2 && last == 22 && total == 20 && bins[1] == 4);
}

int main() {
  {
    Grid grid(8);
    CHECK_TEAM();
    CHECK_EQ(grid(), 100);
    grid.privatise();
#pragma omp parallel num_threads(3)
    grid.orphaned();
    CHECK_EQ(total_of(grid), 48);
  }
  CHECK_EQ(Grid::destroyed(), 2);
  return finish();
}
