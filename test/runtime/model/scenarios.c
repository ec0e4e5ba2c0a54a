//===- scenarios.c - What the models run ----------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The data is in plain variables, so only the runtime can order its accesses.

#include "scenarios.h"

#include "../check.h"
#include "platform/platform.h"

#include <sched.h>

void prepare_runtime(const char *wait_policy) {
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(sched_getcpu(), &one);
  CHECK(sched_setaffinity(0, sizeof one, &one) == 0);
  clearenv();
  setenv("OMP_WAIT_POLICY", wait_policy, 1);
  CHECK(omp_get_num_procs() == 1);
}

static int slots[16];

static void pass_round(void *total) {
  int own = dp_thread_num(), size = dp_team_size();
  slots[own]++;
  dp_barrier();
  dp_reduce(DP_ADD, (int *)total, slots[(own + 1) % size]);
  dp_barrier();
  CHECK(*(int *)total == size * slots[own]);
}

static void barriers_in(int size, int regions) {
  for (int region = 0; region < regions; region++) {
    int total = 0;
    dp_parallel(pass_round, &total, dp_threads(size));
    CHECK(total == size * (region + 1) && slots[size - 1] == region + 1);
  }
}

static void barrier_of_two(void) { barriers_in(2, 2); }
static void barrier_of_three(void) { barriers_in(3, 1); }

static void fill_slot(void *total) {
  slots[dp_thread_num()] = 1;
  dp_reduce(DP_ADD, (int *)total, 1);
}

/// Ten threads are the fewest that make two levels.
static void deep_tree(void) {
  int total = 0;
  dp_parallel(fill_slot, &total, dp_threads(10));
  CHECK(total == 10 && slots[9] == 1);
  CHECK(omp_pause_resource_all(omp_pause_hard) == 0);
}

static void count_in_critical(void *count) {
  dp_critical_enter(DP_UNNAMED_CRITICAL);
  ++*(int *)count;
  dp_critical_exit(DP_UNNAMED_CRITICAL);
}

static void lock(void) {
  int count = 0;
  dp_parallel(count_in_critical, &count, dp_threads(3));
  CHECK(count == 3);
}

static void take_turns(void *next) {
  dp_loop work = dp_loop_start(0, 3, DP_STATIC | DP_ORDERED, 1);
  for (dp_range mine; dp_loop_next(&work, &mine);) {
    dp_ordered_enter();
    CHECK((*(int *)next)++ == mine.begin);
    dp_ordered_exit();
  }
}

static void ordered(void) { dp_parallel(take_turns, &(int){0}, dp_threads(2)); }

enum { MANY = 9 };

static void expect_filled(int count) {
  for (int i = 0; i < count; i++)
    CHECK(slots[i] == 1);
}

static void share_out(void *unused) {
  (void)unused;
  dp_loop work = dp_loop_start(0, MANY, DP_DYNAMIC, 1);
  for (dp_range mine; dp_loop_next(&work, &mine);)
    slots[mine.begin]++;
}

static void dynamic_loop(void) {
  dp_parallel(share_out, NULL, dp_threads(2));
  expect_filled(MANY);
}

/// Runs in thread 0, while the other looks for tasks.
static void (*creator)(void);

static void create(void *unused) {
  (void)unused;
  if (dp_thread_num() == 0)
    creator();
}

static void with_thief(void (*chosen)(void)) {
  creator = chosen;
  dp_parallel(create, NULL, dp_threads(2));
}

static void fill(void *index) { slots[*(int *)index]++; }

static void spawn_fills(int count) {
  for (int i = 0; i < count; i++)
    dp_spawn(fill, &i, DP_TASK_DATA(i));
}

static void wait_for_two(void) {
  spawn_fills(2);
  dp_taskwait();
  expect_filled(2);
}

static void queue(void) { with_thief(wait_for_two); }

static void leave_many(void) { spawn_fills(MANY); }

/// The queue is long enough for a thief to take several tasks at once.
static void long_queue(void) {
  with_thief(leave_many);
  expect_filled(MANY);
}

static void spawn_one(void *unused) {
  (void)unused;
  spawn_fills(1);
}

static void wait_for_grandchild(void) {
  dp_taskgroup_begin();
  dp_spawn(spawn_one, NULL, DP_DEFERRABLE);
  dp_taskgroup_end();
  expect_filled(1);
}

static void taskgroup(void) { with_thief(wait_for_grandchild); }

static void spawn_chain(void) {
  for (int link = 0, first = 0; link < 2; link++) {
    dp_task_clauses list;
    dp_clauses_begin(&list);
    dp_depend(&list, DP_DEPEND_OUT, slots[0]);
    dp_spawn_with(fill, &first, DP_TASK_DATA(first), &list);
  }
}

static void dependences(void) {
  with_thief(spawn_chain);
  CHECK(slots[0] == 2);
}

const scenario scenarios[] = {{"barrier-of-two", barrier_of_two},
                              {"barrier-of-three", barrier_of_three},
                              {"deep-tree", deep_tree},
                              {"lock", lock},
                              {"ordered", ordered},
                              {"dynamic-loop", dynamic_loop},
                              {"queue", queue},
                              {"long-queue", long_queue},
                              {"taskgroup", taskgroup},
                              {"dependences", dependences},
                              {NULL, NULL}};

static void do_nothing(void *unused) { (void)unused; }

static void forks(int size, int count) {
  for (int i = 0; i < count; i++)
    dp_parallel(do_nothing, NULL, dp_threads(size));
}

static void add_one(void *total) { dp_reduce(DP_ADD, (double *)total, 1.0); }

static void reductions(int size, int count) {
  static double total;
  total = 0;
  for (int i = 0; i < count; i++)
    dp_parallel(add_one, &total, dp_threads(size));
  CHECK(total == size * count);
}

static void meet(void *count) {
  for (int left = *(int *)count; left > 0; left--)
    dp_barrier();
}

static void barriers(int size, int count) {
  dp_parallel(meet, &count, dp_threads(size) | DP_BY_VALUE(count));
}

static void meet_at_counter(void *count) {
  static _Alignas(128) atomic_int arrivals;
  static _Alignas(128) atomic_int phase;
  for (int left = *(int *)count; left > 0; left--) {
    int before = phase;
    if (++arrivals == dp_team_size()) {
      arrivals = 0;
      phase++;
    }
    while (phase == before)
      dp_yield();
  }
}

static void counter_barriers(int size, int count) {
  dp_parallel(meet_at_counter, &count, dp_threads(size) | DP_BY_VALUE(count));
}

const operation operations[] = {
    {"fork and join", forks, false},
    {"the same with a sum", reductions, false},
    {"barrier", barriers, false},
    {"barrier on one counter", counter_barriers, true},
    {NULL, NULL, false}};
