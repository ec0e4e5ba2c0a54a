// Block-scope statics, externs and prototypes.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Inputs/check.h"

static int count_calls(void) {
  static int calls, table[] = {1, 2, 3};
  static const int step = 2;
  static int *const into_table = table + 1;
#pragma omp parallel num_threads(2)
  {
    static int inside;
    static int *const constant_address = &calls;
    note_thread();
#pragma omp critical
    *constant_address += step * *into_table + inside++;
    CHECK_EQ(sizeof table, 3 * sizeof(int));
  }
  return calls;
}

static int same_name(void) {
  static int calls = 100, scratch = 1;
#pragma omp parallel num_threads(2) reduction(+ : calls) firstprivate(scratch)
  calls += scratch++;
  return calls;
}

static int declared_inside(void) {
  int hidden = -1, sum = 0;
  {
    extern int hidden, defined_later[];
    int triple(int);
#pragma omp parallel num_threads(2) reduction(+ : sum)
    sum += triple(hidden) + defined_later[1];
#pragma omp parallel num_threads(2) reduction(+ : hidden)
    hidden++;
  }
  return sum + hidden;
}

int hidden = 5, defined_later[] = {1, 2};
int triple(int value) { return 3 * value; }

int main(void) {
  CHECK_EQ(count_calls(), 9);
  CHECK_TEAM();
  CHECK_EQ(count_calls(), 22);
  CHECK_EQ(same_name(), 102);
  CHECK_EQ(same_name(), 104);
  CHECK_EQ(declared_inside(), 33);
  CHECK_EQ(hidden, 7);
  return finish();
}
