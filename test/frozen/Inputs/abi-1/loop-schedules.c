// Every schedule runs each iteration once, in its own pattern.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// FLAGS: -std=c99 -Wpedantic

#include <depragma/rt.h>
DP_TRANSLATED_FOR(DP_OPENMP | DP_OPENACC);

#line 5
#include "Inputs/check.h"

enum { COUNT = 60 };
static int visits[COUNT], owner[COUNT];

static void visit(int i) {
  visits[i]++;
  owner[i] = omp_get_thread_num();
}

// Checks that chunks stayed whole, and that static ones went round the team.
static void check_chunks(int chunk, int round_robin) {
  { /* omp single */
    if (dp_single()) {
#line 18
      for (int i = 0; i < COUNT; i++) {
        CHECK_EQ(visits[i]--, 1);
        CHECK_EQ(owner[i], round_robin ? i / chunk % 3 : owner[i - i % chunk]);
      }
    }
    dp_barrier();
  }
#line 22
}

#define PRAGMA(text) _Pragma(#text)
#define TRY(chunk, round_robin, ...) \
  PRAGMA(omp for __VA_ARGS__) \
  for (int i = 0; i < COUNT; i++) visit(i); \
  check_chunks(chunk, round_robin)

struct main_parallel_1_data { int seven; int *first; };
static void main_parallel_1(void *dp_arg);

struct main_parallel_2_data { int seven; };
static void main_parallel_2(void *dp_arg);

#line 30
int main(void) {
  int seven = 7, first[COUNT];
  omp_set_schedule(omp_sched_static, 4);
  { /* omp parallel num_threads(3) */
    struct main_parallel_1_data dp_data = {seven, first};
    dp_parallel(main_parallel_1, &dp_data,
        dp_threads(3) | DP_BY_VALUE(dp_data));
  }
#line 61
  CHECK_TEAM();
  { /* omp parallel for num_threads(3) schedule(static, seven) */
    struct main_parallel_2_data dp_data = {seven};
    dp_parallel(main_parallel_2, &dp_data,
        dp_threads(3) | DP_BY_VALUE(dp_data));
  }
#line 65
  check_chunks(7, 1);
  return finish();
}

static void main_parallel_1(void *dp_arg) {
  const struct main_parallel_1_data *dp_data = dp_arg;
  DP_UNUSED int seven = dp_data->seven;
  int *first = dp_data->first;
#line 35
  int before = -1;
  note_thread();
  { /* omp for schedule(static) */
    dp_range dp_mine = dp_static_range(0, COUNT);
    for (int i = (int)dp_mine.begin; i < (int)dp_mine.end; i++) visit(i);
    dp_barrier();
#line 37
  } check_chunks(20, 1);
  { /* omp for schedule(static, 1) */
    dp_loop dp_work = dp_static_start(0, COUNT, 1);
    for (dp_range dp_mine; dp_static_next(&dp_work, &dp_mine);) {
      for (int i = (int)dp_mine.begin; i < (int)dp_mine.end; i++) visit(i);
    }
    dp_barrier();
#line 38
  } check_chunks(1, 1);
  { /* omp for schedule(monotonic : static, seven) */
    dp_loop dp_work = dp_static_start(0, COUNT, seven);
    for (dp_range dp_mine; dp_static_next(&dp_work, &dp_mine);) {
      for (int i = (int)dp_mine.begin; i < (int)dp_mine.end; i++) visit(i);
    }
    dp_barrier();
#line 39
  } check_chunks(7, 1);
  { /* omp for schedule(static, 100) */
    dp_loop dp_work = dp_static_start(0, COUNT, 100);
    for (dp_range dp_mine; dp_static_next(&dp_work, &dp_mine);) {
      for (int i = (int)dp_mine.begin; i < (int)dp_mine.end; i++) visit(i);
    }
    dp_barrier();
#line 40
  } check_chunks(100, 1);
  { /* omp for schedule(runtime) */
    dp_loop dp_work = dp_loop_start(0, COUNT, DP_RUNTIME, DP_DEFAULT_CHUNK);
    for (dp_range dp_mine; dp_loop_next(&dp_work, &dp_mine);) {
      for (int i = (int)dp_mine.begin; i < (int)dp_mine.end; i++) visit(i);
    }
    dp_barrier();
#line 41
  } check_chunks(4, 1);
  { /* omp for schedule(dynamic) */
    dp_loop dp_work = dp_loop_start(0, COUNT, DP_DYNAMIC, DP_DEFAULT_CHUNK);
    for (dp_range dp_mine; dp_loop_next(&dp_work, &dp_mine);) {
      for (int i = (int)dp_mine.begin; i < (int)dp_mine.end; i++) visit(i);
    }
    dp_barrier();
#line 42
  } check_chunks(1, 0);
  { /* omp for schedule(nonmonotonic : dynamic, seven + 1) */
    dp_loop dp_work = dp_loop_start(0, COUNT, DP_DYNAMIC, seven + 1);
    for (dp_range dp_mine; dp_loop_next(&dp_work, &dp_mine);) {
      for (int i = (int)dp_mine.begin; i < (int)dp_mine.end; i++) visit(i);
    }
    dp_barrier();
#line 43
  } check_chunks(8, 0);
  { /* omp for schedule(guided) */
    dp_loop dp_work = dp_loop_start(0, COUNT, DP_GUIDED, DP_DEFAULT_CHUNK);
    for (dp_range dp_mine; dp_loop_next(&dp_work, &dp_mine);) {
      for (int i = (int)dp_mine.begin; i < (int)dp_mine.end; i++) visit(i);
    }
    dp_barrier();
#line 44
  } check_chunks(1, 0);
  { /* omp for schedule(monotonic, simd : guided, 5) */
    dp_loop dp_work = dp_loop_start(0, COUNT, DP_GUIDED | DP_MONOTONIC, 5);
    for (dp_range dp_mine; dp_loop_next(&dp_work, &dp_mine);) {
      for (int i = (int)dp_mine.begin; i < (int)dp_mine.end; i++) visit(i);
    }
    dp_barrier();
#line 45
  } check_chunks(1, 0);
  { /* omp for schedule(auto) */
    dp_range dp_mine = dp_static_range(0, COUNT);
    for (int i = (int)dp_mine.begin; i < (int)dp_mine.end; i++) visit(i);
    dp_barrier();
#line 46
  } check_chunks(1, 0);
  { /* omp for order(concurrent) */
    dp_range dp_mine = dp_static_range(0, COUNT);
    for (int i = (int)dp_mine.begin; i < (int)dp_mine.end; i++) visit(i);
    dp_barrier();
#line 47
  } check_chunks(1, 0);
  { /* omp for schedule(monotonic : dynamic, 2) nowait */
    dp_loop dp_work = dp_loop_start(0, COUNT, DP_DYNAMIC | DP_MONOTONIC, 2);
    for (dp_range dp_mine; dp_loop_next(&dp_work, &dp_mine);) {
#line 49
      for (int i = (int)dp_mine.begin; i < (int)dp_mine.end; i++) {
        CHECK(i > before);
        before = i;
      }
    }
  }
#line 53
  // Equal static loops give a thread the same iterations, so need no barrier.
  { /* omp for schedule(static) nowait */
    dp_range dp_mine = dp_static_range(0, COUNT);
#line 55
    for (int i = (int)dp_mine.begin; i < (int)dp_mine.end; i++)
      first[i] = omp_get_thread_num();
  }
  { /* omp for schedule(static) nowait */
#line 58
    dp_range dp_mine = dp_static_range(0, COUNT);
#line 58
    for (int i = (int)dp_mine.begin; i < (int)dp_mine.end; i++)
      CHECK_EQ(first[i], omp_get_thread_num());
  }
}

static void main_parallel_2(void *dp_arg) {
  const struct main_parallel_2_data *dp_data = dp_arg;
  DP_UNUSED int seven = dp_data->seven;
#line 63
  dp_loop dp_work = dp_static_start(0, COUNT, seven);
  for (dp_range dp_mine; dp_static_next(&dp_work, &dp_mine);) {
#line 63
    for (int i = (int)dp_mine.begin; i < (int)dp_mine.end; i++)
      visit(i);
  }
}
