// threadprivate objects, class statics and static locals.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// FLAGS: -std=c++11 -Wpedantic

#include "Inputs/check.h"
#include "Inputs/counted.h"

namespace space {
Counted object(3), neighbour(4);
#pragma omp threadprivate(object)
} // namespace space

struct Registry {
  static int id, everyone;
#pragma omp threadprivate(id)
};
int Registry::id = 7;
int Registry::everyone = 0;

template <class T> T &per_thread() {
  static T value = T(1);
#pragma omp threadprivate(value)
  return value;
}

int main() {
  omp_set_dynamic(0);
#pragma omp parallel num_threads(3)
  {
    int me = omp_get_thread_num();
    note_thread();
    CHECK(space::object.holds(3) && Registry::id == 7);
    space::object.value = Registry::id = 10 + me;
    per_thread<long>() += me;
    if (me == 2)
      Registry::everyone = space::neighbour.value = 9;
  }
  CHECK_TEAM();
#pragma omp parallel num_threads(3) copyin(space::object)
  {
    int me = omp_get_thread_num();
    CHECK(space::object.holds(10) && Registry().id == 10 + me);
    CHECK(per_thread<long>() == 1 + me && per_thread<char>() == 1);
    CHECK(Registry::everyone == 9 && space::neighbour.holds(9));
  }
  CHECK_EQ(counts.assigned, 2);
#pragma omp parallel num_threads(3) copyin(Registry::id)
  CHECK_EQ(Registry::id, 10);
  return finish();
}
