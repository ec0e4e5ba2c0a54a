// Variables that macros name, paste or stringify.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Inputs/check.h"
#include <assert.h>
#include <string.h>

#define AT(i, j) cells[(i) * stride + (j)]
#define BUMP() (hits += step)
#define NAME_AND_SET(variable, value) (variable = (value), #variable)
#define SLOT(number) slot_##number
#define WITH_TWIN(name) (name += name##_twin)
#define COUNT_BOTH() (count += record.count)
#define SCOPED() \
  do { \
    outer += 1; \
    { int outer = 5; inner_seen = outer; } \
  } while (0)

int main(void) {
  int cells[6] = {0}, stride = 3, hits = 0, step = 2, named = 0, slot_1 = 0;
  int pair = 1, pair_twin = 2, count = 0, outer = 0, inner_seen = 0, self = 0;
  struct { int count; } record = {7};
  const char *name = "";
#define self self
#pragma omp parallel num_threads(2)
  {
    note_thread();
#pragma omp for
    for (int i = 0; i < 2; i++)
      AT(i, 2) = i + 1;
#pragma omp critical
    {
      BUMP();
      name = NAME_AND_SET(named, 4);
      SLOT(1)++;
      WITH_TWIN(pair);
      COUNT_BOTH();
      SCOPED();
      self++;
      assert(hits > 0 && count >= record.count);
    }
  }
  CHECK_TEAM();
  CHECK(cells[2] == 1 && cells[5] == 2 && hits == 4 && slot_1 == 2);
  CHECK(named == 4 && strcmp(name, "named") == 0);
  CHECK(pair == 5 && count == 14 && outer == 2 && inner_seen == 5 && self == 2);

#pragma omp parallel num_threads(3) reduction(+ : hits) firstprivate(step)
  step++, BUMP();
  CHECK_EQ(hits, 13);
  return finish();
}
