//===- parallel.c - Starting and ending regions ---------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "check.h"

#include <pthread.h>
#include <stdint.h>

typedef struct roll {
  int round;
  int seen[256];
  pthread_t threads[256];
} roll;

static void sign(void *argument) {
  roll *list = argument;
  int me = dp_thread_num();
  CHECK(me == omp_get_thread_num() && dp_team_size() == omp_get_num_threads());
  CHECK(list->seen[me] == list->round);
  list->seen[me]++;
  list->threads[me] = pthread_self();
}

static void distinct_and_stable_threads(int size) {
  static pthread_t first[256];
  static int known;
  roll list = {0};
  for (; list.round < repeats(size) + 2; list.round++) {
    in_team(size, sign, &list);
    for (int i = 0; i < size; i++)
      CHECK(list.seen[i] == list.round + 1);
  }
  CHECK(pthread_equal(list.threads[0], pthread_self()));
  for (int i = 0; i < size; i++) {
    for (int j = 0; j < i; j++)
      CHECK(!pthread_equal(list.threads[i], list.threads[j]));
    CHECK(i >= known || pthread_equal(list.threads[i], first[i]));
    first[i] = list.threads[i];
  }
  known = size > known ? size : known;
}

static unsigned char expected[400];
static size_t expected_size;
static atomic_int compared;

static void compare_payload(void *data) {
  CHECK((uintptr_t)data % 16 == 0);
  // A deposit and a barrier reuse the line that brought the data.
  static long sum;
  dp_reduce(DP_ADD, &sum, 1);
  dp_barrier();
  CHECK(memcmp(data, expected, expected_size) == 0);
  compared++;
}

#define SEND_BYTES(count)                                                      \
  for (int round = 0; round < 3; round++) {                                    \
    _Alignas(16) unsigned char data[count];                                    \
    for (int i = 0; i < (count); i++)                                          \
      data[i] = expected[i] = (unsigned char)(i * 7 + round / 2 + (count));    \
    expected_size = (count);                                                   \
    compared = 0;                                                              \
    dp_parallel(compare_payload, data, dp_threads(size) | DP_BY_VALUE(data));  \
    CHECK(compared == size);                                                   \
  }

static void data_by_value(int size) {
  SEND_BYTES(1)
  SEND_BYTES(12)
  SEND_BYTES(40)
  SEND_BYTES(41)
  SEND_BYTES(232)
  SEND_BYTES(233)
  SEND_BYTES(400)
}

static void count_threads(void *count) { ++*(atomic_int *)count; }

static void inside_false_if(void *outer_number) {
  CHECK(dp_thread_num() == 0 && dp_team_size() == 1);
  CHECK(dp_single());
  dp_barrier();
  int level = omp_get_level();
  CHECK(omp_get_team_size(level) == 1);
  CHECK(omp_get_ancestor_thread_num(level - 1) == *(int *)outer_number);
  omp_set_num_threads(3);
  atomic_int count = 0;
  dp_parallel(count_threads, &count, DP_DEFAULT_THREADS);
  CHECK(count == (omp_in_parallel() ? 1 : 3));
}

static void false_if(void *unused) {
  (void)unused;
  int number = dp_thread_num(), threads = omp_get_max_threads();
  dp_parallel(inside_false_if, &number, DP_ONE_THREAD);
  CHECK(dp_thread_num() == number && omp_get_max_threads() == threads);
}

static void change_controls(void *unused) {
  (void)unused;
  omp_sched_t kind;
  int chunk;
  omp_get_schedule(&kind, &chunk);
  CHECK(omp_get_max_threads() == 5 && kind == omp_sched_guided && chunk == 9);
  omp_set_num_threads(dp_thread_num() + 20);
  omp_set_schedule(omp_sched_dynamic, 0);
  dp_barrier();
  omp_get_schedule(&kind, &chunk);
  CHECK(kind == omp_sched_dynamic && chunk == 1);
  CHECK(omp_get_max_threads() == dp_thread_num() + 20);
}

static atomic_int leaves[3][3][3];

static void descend(void *unused) {
  int level = omp_get_level();
  CHECK(omp_get_ancestor_thread_num(level) == dp_thread_num());
  CHECK(omp_get_ancestor_thread_num(0) == 0 && omp_get_team_size(0) == 1);
  CHECK(omp_get_team_size(level + 1) == -1 && omp_get_team_size(-1) == -1);
  if (level == 4) {
    CHECK(omp_get_active_level() == 3 && dp_team_size() == 1);
    leaves[omp_get_ancestor_thread_num(1)][omp_get_ancestor_thread_num(2)]
          [omp_get_ancestor_thread_num(3)]++;
    return;
  }
  CHECK(omp_get_active_level() == level);
  int number = dp_thread_num();
  dp_parallel(descend, unused, dp_threads(3));
  dp_barrier();
  CHECK(dp_thread_num() == number);
}

static void nested_teams(void) {
  omp_set_max_active_levels(3);
  CHECK(omp_get_nested());
  for (int round = 1; round <= 3; round++) {
    descend(NULL);
    for (int i = 0; i < 27; i++)
      CHECK(leaves[i / 9][i / 3 % 3][i % 3] == round);
  }
  omp_set_nested(0);
  CHECK(omp_get_max_active_levels() == 1);
}

int main(void) {
  CHECK(omp_get_level() == 0 && !omp_in_parallel() && !omp_in_final());
  CHECK(dp_thread_num() == 0 && dp_team_size() == 1);
  for_each_size(distinct_and_stable_threads);
  for_each_size(data_by_value);
  distinct_and_stable_threads(256);

  omp_set_num_threads(5);
  false_if(NULL);
  in_team(3, false_if, NULL);
  omp_set_schedule(omp_sched_guided, 9);
  in_team(4, change_controls, NULL);
  in_team(4, change_controls, NULL);
  CHECK(omp_get_max_threads() == 5);
  nested_teams();

  double before = omp_get_wtime();
  nap(2000);
  CHECK(omp_get_wtime() - before >= 0.0019 && omp_get_wtick() > 0);
}
