// single, copyprivate, master and masked.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// FLAGS: -std=c99 -Wpedantic

#include <depragma/rt.h>
DP_TRANSLATED_FOR(DP_OPENMP | DP_OPENACC);

#line 5
#include "Inputs/check.h"

static int next_ticket(void) {
  static int tickets;
  int ticket;
  { /* omp single copyprivate(ticket) */
    const int dp_chosen = dp_single();
    if (dp_chosen) {
#line 11
      ticket = ++tickets;
    }
    void *const dp_own[] = {DP_ADDRESS(ticket)};
    void *const *dp_sources = dp_broadcast(dp_chosen ? dp_own : 0);
    DP_ASSIGN(ticket, dp_sources[0]);
    dp_barrier();
  }
#line 12
  return ticket;
}

struct main_parallel_1_data { int *runs; int seed; int *who; int n; };
static void main_parallel_1(void *dp_arg);

struct main_parallel_2_data { int *who; };
static void main_parallel_2(void *dp_arg);

struct main_parallel_3_data { int seed; int *who; };
static void main_parallel_3(void *dp_arg);

#line 15
int main(void) {
  int runs = 0, seed = 3, scratch = 0, who = 0, n = 3;
  { /* omp parallel num_threads(3) */
    (void)scratch;
    struct main_parallel_1_data dp_data = {&runs, seed, &who, n};
    dp_parallel(main_parallel_1, &dp_data,
        dp_threads(3) | DP_BY_VALUE(dp_data));
  }
#line 44
  CHECK_TEAM();
  CHECK(runs == 54 && who == 211 && next_ticket() == 21);

  who = 0;
  { /* omp parallel master num_threads(2) reduction(+ : who) */
    struct main_parallel_2_data dp_data = {&who};
    dp_parallel(main_parallel_2, &dp_data,
        dp_threads(2) | DP_BY_VALUE(dp_data));
  }
  { /* omp parallel masked num_threads(3) filter(1) firstprivate(seed) */
    struct main_parallel_3_data dp_data = {seed, &who};
    dp_parallel(main_parallel_3, &dp_data,
        dp_threads(3) | DP_BY_VALUE(dp_data));
  }
#line 52
  CHECK_EQ(who, 32);
  return finish();
}

static void main_parallel_1(void *dp_arg) {
  const struct main_parallel_1_data *dp_data = dp_arg;
  int *runs = dp_data->runs;
  int seed = dp_data->seed;
  int *who = dp_data->who;
  int n = dp_data->n;
#define runs (*runs)
#line 18
  {
    int array[2], vla[n];
    struct { double real; } record;
    note_thread();
    { /* omp single firstprivate(seed) private(scratch) */
      if (dp_single()) {
        int *dp_seed_original = &seed;
        DP_UNUSED int seed = *dp_seed_original;
        int scratch;
#line 23
        scratch = ++seed, runs += scratch;
      }
      dp_barrier();
    }
#line 24
    CHECK(runs == 4 && seed == 3);
    { /* omp single copyprivate(array, record, vla) */
      const int dp_chosen = dp_single();
      if (dp_chosen) {
#line 26
        array[0] = array[1] = 7, record.real = 0.5, vla[2] = 9;
      }
      void *const dp_own[] = {DP_ADDRESS(array), DP_ADDRESS(record),
          DP_ADDRESS(vla)};
      void *const *dp_sources = dp_broadcast(dp_chosen ? dp_own : 0);
      DP_ASSIGN(array, dp_sources[0]);
      DP_ASSIGN(record, dp_sources[1]);
      DP_ASSIGN(vla, dp_sources[2]);
      dp_barrier();
    }
#line 27
    CHECK(array[1] == 7 && record.real == 0.5 && vla[2] == 9);
    for (int round = 1; round <= 20; round++)
      CHECK_EQ(next_ticket(), round);
    for (int round = 0; round < 50; round++)
      { /* omp single nowait */
        if (dp_single()) {
          DP_ATOMIC_UPDATE(runs, +, 1, DP_RELAXED);
        }
      }
    { /* omp master */
      if (dp_thread_num() == 0) {
#line 35
        *who += 1 + omp_get_thread_num();
      }
    }
    { /* omp masked */
      if (dp_thread_num() == 0) {
#line 37
        *who += 10 + omp_get_thread_num();
      }
    }
    dp_barrier();
    { /* omp masked filter(n - 1) */
      if (dp_thread_num() == (dp_index)(n - 1)) {
#line 40
        *who += 100 * omp_get_thread_num();
      }
    }
    { /* omp masked filter(7) */
      if (dp_thread_num() == (dp_index)7) {
#line 42
        *who = -1;
      }
    }
#line 43
  }
#undef runs
}

static void main_parallel_2(void *dp_arg) {
  const struct main_parallel_2_data *dp_data = dp_arg;
  int who = 0;
  if (dp_thread_num() == 0) {
#line 49
    who += omp_get_num_threads();
  }
  dp_reduce(DP_ADD, dp_data->who, who);
}

static void main_parallel_3(void *dp_arg) {
  const struct main_parallel_3_data *dp_data = dp_arg;
  int seed = dp_data->seed;
  int *who = dp_data->who;
  if (dp_thread_num() == (dp_index)1) {
#line 51
    *who += 10 * seed * omp_get_thread_num();
  }
}
