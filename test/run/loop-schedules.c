// Every schedule runs each iteration once, in its own pattern.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// FLAGS: -std=c99 -Wpedantic

#include "Inputs/check.h"

enum { COUNT = 60 };
static int visits[COUNT], owner[COUNT];

static void visit(int i) {
  visits[i]++;
  owner[i] = omp_get_thread_num();
}

// Checks that chunks stayed whole, and that static ones went round the team.
static void check_chunks(int chunk, int round_robin) {
#pragma omp single
  for (int i = 0; i < COUNT; i++) {
    CHECK_EQ(visits[i]--, 1);
    CHECK_EQ(owner[i], round_robin ? i / chunk % 3 : owner[i - i % chunk]);
  }
}

#define PRAGMA(text) _Pragma(#text)
#define TRY(chunk, round_robin, ...) \
  PRAGMA(omp for __VA_ARGS__) \
  for (int i = 0; i < COUNT; i++) visit(i); \
  check_chunks(chunk, round_robin)

int main(void) {
  int seven = 7, first[COUNT];
  omp_set_schedule(omp_sched_static, 4);
#pragma omp parallel num_threads(3)
  {
    int before = -1;
    note_thread();
    TRY(20, 1, schedule(static));
    TRY(1, 1, schedule(static, 1));
    TRY(7, 1, schedule(monotonic : static, seven));
    TRY(100, 1, schedule(static, 100));
    TRY(4, 1, schedule(runtime));
    TRY(1, 0, schedule(dynamic));
    TRY(8, 0, schedule(nonmonotonic : dynamic, seven + 1));
    TRY(1, 0, schedule(guided));
    TRY(1, 0, schedule(monotonic, simd : guided, 5));
    TRY(1, 0, schedule(auto));
    TRY(1, 0, order(concurrent));
#pragma omp for schedule(monotonic : dynamic, 2) nowait
    for (int i = 0; i < COUNT; i++) {
      CHECK(i > before);
      before = i;
    }
    // Equal static loops give a thread the same iterations, so need no barrier.
#pragma omp for schedule(static) nowait
    for (int i = 0; i < COUNT; i++)
      first[i] = omp_get_thread_num();
#pragma omp for schedule(static) nowait
    for (int i = 0; i < COUNT; i++)
      CHECK_EQ(first[i], omp_get_thread_num());
  }
  CHECK_TEAM();
#pragma omp parallel for num_threads(3) schedule(static, seven)
  for (int i = 0; i < COUNT; i++)
    visit(i);
  check_chunks(7, 1);
  return finish();
}
