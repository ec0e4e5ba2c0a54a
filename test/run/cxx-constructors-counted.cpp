// Private copies are built and destroyed exactly once.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// FLAGS: -std=c++11 -Wpedantic

#include "Inputs/check.h"
#include "Inputs/counted.h"

struct Awkward {
  int value = 1;
  Awkward() = default;
  explicit Awkward(const Awkward &) = default;
  Awkward &operator=(const Awkward &) = default;
  void operator&() const = delete;
};

struct Immovable {
  int value = 2;
  Immovable() = default;
  Immovable(const Immovable &) = delete;
};

int main() {
  Counted one(5), grid[2][2];
  grid[1][1].value = 8;
  counts = Counts();
#pragma omp parallel num_threads(3)
  note_thread(), CHECK(one.holds(5));
  CHECK_TEAM();
  CHECK_COUNTS(0, 0, 0, 0);
#pragma omp parallel num_threads(3) private(one, grid)
  CHECK(one.holds(-1) && grid[1][1].holds(-1));
  CHECK_COUNTS(15, 0, 0, 15);
#pragma omp parallel num_threads(3) firstprivate(one, grid)
  CHECK(one.holds(5) && grid[1][1].holds(8) && sizeof grid == 4 * sizeof one);
  CHECK_COUNTS(0, 15, 0, 15);
#pragma omp parallel num_threads(3)
#pragma omp for lastprivate(one, grid) schedule(dynamic)
  for (int i = 0; i < 9; i++)
    one.value = grid[1][0].value = i;
  CHECK(one.holds(8) && grid[1][0].holds(8));
  CHECK_COUNTS(15, 0, 5, 15);
#pragma omp parallel num_threads(3)
#pragma omp single firstprivate(one)
  one.value++;
  CHECK(one.holds(8) && counts.copied >= 1); // Other threads may copy too.
  CHECK_COUNTS(0, counts.destroyed, 0, counts.copied);
#pragma omp parallel num_threads(3)
  {
    Counted mine;
#pragma omp single copyprivate(mine)
    mine.value = 4;
    CHECK(mine.holds(4));
  }
  CHECK_COUNTS(3, 0, 2, 3);

  Awkward awkward;
  Immovable immovable, shared;
#pragma omp parallel for num_threads(2) firstprivate(awkward) lastprivate(awkward) private(immovable)
  for (int i = 0; i < 2; i++)
    awkward.value += i + immovable.value + shared.value;
  CHECK_EQ(awkward.value, 6);
  return finish();
}
