// threadprivate in every kind of C declaration, and copyin.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// SOURCES: Inputs/threadprivate-elsewhere.c

#include "Inputs/check.h"

static int before = 1, mine = 2, *after = &before, table[3] = {1, 2, 3};
#pragma omp threadprivate(mine, table)

extern int exported;
int exported = 7;
#pragma omp threadprivate(exported)
int read_exported(void);

static struct { int value; } unnamed = {4}, unnamed_shared = {5};
#pragma omp threadprivate(unnamed)

static int count_calls(void) {
  static int calls, everyone;
#pragma omp threadprivate(calls)
  int so_far;
#pragma omp atomic capture
  so_far = ++everyone;
  CHECK(so_far > 3 * calls);
  return ++calls;
}

static void local_in_region(void) {
  static int local = 1;
#pragma omp threadprivate(local)
  local = 30;
#pragma omp parallel num_threads(3) copyin(local)
  {
    local += omp_get_thread_num();
#pragma omp barrier
    CHECK_EQ(local, 30 + omp_get_thread_num());
  }
}

int main(void) {
  omp_set_dynamic(0);
  mine = 20;
#pragma omp parallel num_threads(3)
  {
    int me = omp_get_thread_num();
    note_thread();
    CHECK_EQ(mine, me ? 2 : 20);
    mine = exported = unnamed.value = table[1] = 100 + me;
    if (me == 1)
      before = unnamed_shared.value = 9;
    CHECK_EQ(count_calls(), 1);
  }
  CHECK_TEAM();
#pragma omp parallel num_threads(3) copyin(table)
  {
    int own = 100 + omp_get_thread_num();
    CHECK(mine == own && read_exported() == own && unnamed.value == own);
    CHECK(*after == 9 && unnamed_shared.value == 9);
    CHECK_EQ(table[1]++, 100); // Thread 0 writes only once all have copied.
    CHECK_EQ(count_calls(), 2);
#pragma omp single copyprivate(mine)
    mine = -1;
    CHECK_EQ(mine, -1);
  }
  local_in_region();
  return finish();
}
