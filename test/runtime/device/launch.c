//===- launch.c - Gangs and teams -----------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "offload.h"

#include <pthread.h>

enum { CORES = 4, STEPS = 1000 };

static void launch(dp_offload on, void (*body)(void *), dp_grid grid) {
  dp_run(&on, body, NULL, 0, grid);
}

static atomic_int arrivals;

/// Ends only if every gang has a thread of its own.
static void meet(void *unused) {
  (void)unused;
  CHECK(omp_get_level() == 0 && dp_team_size() == 1 && !omp_in_parallel());
  CHECK(acc_on_device(acc_device_not_host) == is_separate());
  CHECK(acc_on_device(acc_device_host) != is_separate());
  arrivals++;
  await_count(&arrivals, CORES);
}

static void on_host(void *unused) {
  (void)unused;
  CHECK(acc_on_device(acc_device_host) && omp_is_initial_device());
  arrivals++;
}

static void add_block(void *argument) {
  long *sum = *(long **)argument;
  dp_range mine = dp_gang_range(0, STEPS);
  for (dp_index i = mine.begin; i < mine.end; i++)
    dp_gang_reduce(DP_ADD, sum, i);
}

static void add_chunks(void *argument) {
  dp_gang_loop loop = dp_gang_loop_start(0, STEPS, 7);
  for (dp_range mine; dp_gang_loop_next(&loop, &mine);) {
    CHECK(mine.begin / 7 % omp_get_num_teams() == omp_get_team_num());
    CHECK(mine.last == (mine.end == STEPS));
    for (dp_index i = mine.begin; i < mine.end; i++)
      dp_gang_reduce(DP_ADD, *(long **)argument, i);
  }
}

static void add_boxes(void *argument) {
  dp_range x = dp_gang_range_in(1, 0, 10), y = dp_gang_range_in(2, 0, 10);
  dp_range z = dp_gang_range_in(3, 0, 10);
  dp_gang_lock();
  for (dp_index i = x.begin; i < x.end; i++)
    for (dp_index j = y.begin; j < y.end; j++)
      for (dp_index k = z.begin; k < z.end; k++)
        **(long **)argument += i * 100 + j * 10 + k;
  dp_gang_unlock();
}

static void add_by_thread(void *argument) {
  CHECK(omp_get_level() == 1 && omp_get_thread_limit() == 3);
  CHECK(dp_team_size() == 3 && !omp_is_initial_device());
  dp_range team = dp_gang_range(0, STEPS);
  dp_range mine = dp_static_range(team.begin, team.end);
  for (dp_index i = mine.begin; i < mine.end; i++)
    dp_gang_reduce(DP_ADD, *(long **)argument, i);
  dp_barrier();
}

static void teams_in_target(void *argument) {
  CHECK(omp_get_max_threads() == CORES && omp_get_device_num() == 0);
  dp_offload on = dp_this_device(DP_HERE);
  dp_run(&on, add_by_thread, argument, sizeof(long *),
         dp_teams_of(5, 0, dp_threads(8)));
}

static void check_sum(dp_offload on, void (*body)(void *), dp_grid grid) {
  long sum = 5;
  MAP(dp_map_begin, &on, DP_OBJECT(DP_TO | DP_FROM, sum));
  long *copy = dp_on_device(&on, &sum);
  dp_run(&on, body, (void *)&copy, sizeof copy, grid);
  dp_map_end(&on);
  CHECK(sum == 5 + STEPS * (STEPS - 1) / 2);
}

static void launch_many(void *unused) {
  (void)unused;
  for (int i = 0; i < 20; i++) {
    check_sum(ACC(DP_SYNC), add_block, dp_gangs(DP_ALL_CORES));
    check_sum(OMP(), add_by_thread, dp_teams_of(2, 3, dp_threads(3)));
  }
}

static void *launch_from_thread(void *unused) {
  launch_many(unused);
  return NULL;
}

static void count_threads(void *unused) {
  (void)unused;
  CHECK(dp_team_size() * omp_get_num_teams() == CORES);
  arrivals++;
}

static void count_teams(void *unused) {
  (void)unused;
  arrivals++;
}

static int declared[2] = {1, 2};
static double unset;
DP_DECLARE(declare_declared, DP_OBJECT(DP_TO, declared));
DP_DECLARE(declare_again, DP_OBJECT(DP_TO, declared));
DP_DECLARE(declare_unset, DP_OBJECT(DP_ALLOC, unset));

static int routine(void) {
  static int calls = 10;
  DP_DECLARE_STATIC(DP_OBJECT(DP_TO, calls));
  CHECK(sizeof DP_GLOBAL(declared) == sizeof declared);
  return DP_GLOBAL(calls)++ + DP_GLOBAL(declared)[1];
}

static void use_globals(void *unused) {
  (void)unused;
  CHECK(routine() == (is_separate() ? 12 : 31));
  CHECK(!isnan(DP_GLOBAL(unset)) != is_separate());
}

int main(void) {
  CHECK(omp_get_max_threads() == CORES);
  launch(ACC(DP_SYNC), meet, dp_gangs(DP_ALL_CORES));
  launch(dp_acc_device(DP_HERE, 0, 1), on_host, dp_gangs(3));
  launch(dp_omp_device(DP_HERE, 1, omp_initial_device), on_host,
         dp_teams(2, 0));
  CHECK(arrivals == CORES + 3 + 2);

  static const int counts[] = {DP_ALL_CORES, 1, 3, 1024};
  for (int i = 0; i < LENGTH(counts); i++) {
    check_sum(ACC(DP_SYNC), add_block, dp_gangs(counts[i]));
    check_sum(OMP(), add_chunks, dp_teams(counts[i], 0));
    check_sum(OMP(), add_by_thread, dp_teams_of(counts[i], 3, dp_threads(9)));
  }
  check_sum(ACC(DP_SYNC), add_boxes, dp_gangs_3d(3, 2, 4));
  check_sum(OMP(), teams_in_target, dp_teams(1, 3));

  arrivals = 0;
  launch(OMP(), count_teams, dp_teams(DP_ALL_CORES, 0));
  CHECK(arrivals == (is_separate() ? 16 : CORES));

  arrivals = 0;
  dp_grid usual = dp_teams_of(DP_ONE_TEAM_BY_DEFAULT, 0, DP_DEFAULT_THREADS);
  launch(OMP(), count_threads, usual);
  omp_set_num_teams(2);
  launch(OMP(), count_threads, usual);
  CHECK(arrivals == 2 * CORES && omp_get_num_teams() == 1);

  declared[1] = 20;
  CHECK(routine() == 30);
  launch(ACC(DP_SYNC), use_globals, dp_gangs(1));

  pthread_t other;
  CHECK(pthread_create(&other, NULL, launch_from_thread, NULL) == 0);
  in_team(2, launch_many, NULL);
  pthread_join(other, NULL);
}
