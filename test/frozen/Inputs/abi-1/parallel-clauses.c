// if, num_threads, proc_bind and default on a parallel region.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// FLAGS: -std=c99 -Wpedantic

#include <depragma/rt.h>
DP_TRANSLATED_FOR(DP_OPENMP | DP_OPENACC);

#line 5
#include "Inputs/check.h"

static int calls;
static int counted(int value) { return calls++, value; }

struct team_if_parallel_1_data { int *size; };
static void team_if_parallel_1(void *dp_arg);

struct team_if_parallel_2_data { int *size; };
static void team_if_parallel_2(void *dp_arg);

#line 10
static int team_if(const void *pointer, double real) {
  int size = 0;
  { /* omp parallel if (parallel : pointer) num_threads(2) reduction(+ : size) */
    struct team_if_parallel_1_data dp_data = {&size};
    dp_parallel(team_if_parallel_1, &dp_data,
        (pointer ? dp_threads(2) : DP_ONE_THREAD) | DP_BY_VALUE(dp_data));
  }
  { /* omp parallel if (real) num_threads(2) reduction(+ : size) */
    struct team_if_parallel_2_data dp_data = {&size};
    dp_parallel(team_if_parallel_2, &dp_data,
        (real ? dp_threads(2) : DP_ONE_THREAD) | DP_BY_VALUE(dp_data));
  }
#line 16
  return size;
}

static void team_if_parallel_1(void *dp_arg) {
  const struct team_if_parallel_1_data *dp_data = dp_arg;
  int size = 0;
#line 13
  size++;
  dp_reduce(DP_ADD, dp_data->size, size);
}

static void team_if_parallel_2(void *dp_arg) {
  const struct team_if_parallel_2_data *dp_data = dp_arg;
  int size = 0;
#line 15
  size += 10;
  dp_reduce(DP_ADD, dp_data->size, size);
}

struct main_parallel_1_data { int *size; };
static void main_parallel_1(void *dp_arg);

static void main_parallel_2(void *dp_arg);

static void main_parallel_3(void *dp_arg);

struct main_parallel_4_data { int seed; int *size; };
static void main_parallel_4(void *dp_arg);

struct main_parallel_5_data { int seed; int *size; };
static void main_parallel_5(void *dp_arg);

static void main_parallel_6(void *dp_arg);

#line 19
int main(void) {
  int size = 0, three = 3, seed = 7, scratch = 1;
  { /* omp parallel reduction(+ : size) */
    struct main_parallel_1_data dp_data = {&size};
    dp_parallel(main_parallel_1, &dp_data,
        DP_DEFAULT_THREADS | DP_BY_VALUE(dp_data));
  }
#line 23
  CHECK_EQ(size, omp_get_max_threads());

  { /* omp parallel num_threads(counted(three)) if (counted(1)) proc_bind(close) */
    dp_parallel(main_parallel_2, 0,
        ((counted(1)) ? dp_threads(counted(three)) : DP_ONE_THREAD) | DP_BIND_CLOSE);
  }
#line 30
  CHECK_TEAM();
  CHECK_EQ(calls, 2);
  CHECK_EQ(team_if(&size, 0.5), 22);
  CHECK_EQ(team_if(NULL, 0), 11);

  // A clause's expression sees the original, not the private copy.
  { /* omp parallel num_threads(three > 2 ? three - 1 : 9) private(three), proc_bind(spread) */
    dp_parallel(main_parallel_3, 0,
        dp_threads(three > 2 ? three - 1 : 9) | DP_BIND_SPREAD);
  }
  { /* omp parallel num_threads(2) default(none) shared(size) firstprivate(seed) private(scratch) */
    (void)scratch;
    struct main_parallel_4_data dp_data = {seed, &size};
    dp_parallel(main_parallel_4, &dp_data,
        dp_threads(2) | DP_BY_VALUE(dp_data));
  }
#line 47
  CHECK(size == 15 && seed == 7 && three == 3);
  { /* omp parallel num_threads(2) default(firstprivate) shared(size) */
    struct main_parallel_5_data dp_data = {seed, &size};
    dp_parallel(main_parallel_5, &dp_data,
        dp_threads(2) | DP_BY_VALUE(dp_data));
  }
#line 54
  CHECK(size == 9 && seed == 7);
  { /* omp parallel num_threads(2) default(private) */
    dp_parallel(main_parallel_6, 0, dp_threads(2));
  }
#line 61
  CHECK_EQ(seed, 7);
  return finish();
}

static void main_parallel_1(void *dp_arg) {
  const struct main_parallel_1_data *dp_data = dp_arg;
  int size = 0;
#line 22
  size++;
  dp_reduce(DP_ADD, dp_data->size, size);
}

static void main_parallel_2(void *dp_arg) {
  (void)dp_arg;
#line 27
  note_thread();
  CHECK(omp_in_parallel() && omp_get_num_threads() == 3);
}

static void main_parallel_3(void *dp_arg) {
  (void)dp_arg;
  int three;
#line 38
  three = omp_get_num_threads();
  CHECK_EQ(three, 2);
}

static void main_parallel_4(void *dp_arg) {
  const struct main_parallel_4_data *dp_data = dp_arg;
  int seed = dp_data->seed;
  int *size = dp_data->size;
  int scratch;
#line 43
  scratch = seed++;
  if (omp_get_thread_num() == 1)
    *size = scratch + seed;
}

static void main_parallel_5(void *dp_arg) {
  const struct main_parallel_5_data *dp_data = dp_arg;
  int seed = dp_data->seed;
  int *size = dp_data->size;
#line 50
  seed += omp_get_thread_num() + 1;
  if (omp_get_thread_num() == 1)
    *size = seed;
}

static void main_parallel_6(void *dp_arg) {
  (void)dp_arg;
  int seed;
#line 57
  seed = omp_get_thread_num();
  dp_barrier();
  CHECK_EQ(seed, omp_get_thread_num());
}
