// Each section runs once, with the construct's data clauses.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// FLAGS: -std=c99 -Wpedantic

#include <depragma/rt.h>
DP_TRANSLATED_FOR(DP_OPENMP | DP_OPENACC);

#line 5
#include "Inputs/check.h"

static int runs[4];

static void orphaned(void) {
  { /* omp sections nowait */
    dp_loop dp_work = dp_loop_start(0, 1, DP_DYNAMIC | DP_MONOTONIC, 1);
    for (dp_range dp_mine; dp_loop_next(&dp_work, &dp_mine);) {
      for (dp_index dp_k = dp_mine.begin; dp_k < dp_mine.end; dp_k++) {
        switch (dp_k) {
          case 0:
#line 13
          runs[3]++;
          break;
        }
      }
    }
  }
#line 15
}

struct main_parallel_1_data { int *sum; int *last; int seed; };
static void main_parallel_1(void *dp_arg);

struct main_parallel_2_data { int *sum; int *last; };
static void main_parallel_2(void *dp_arg);

#line 17
int main(void) {
  int sum = 0, last = 0, seed = 5, scratch = 0;
  { /* omp parallel num_threads(2) */
    (void)scratch;
    struct main_parallel_1_data dp_data = {&sum, &last, seed};
    dp_parallel(main_parallel_1, &dp_data,
        dp_threads(2) | DP_BY_VALUE(dp_data));
  }
#line 48
  CHECK_TEAM();
  orphaned();
  CHECK(runs[0] == 1 && runs[1] == 1 && runs[2] == 1 && runs[3] == 2);

  // More threads than sections.
  { /* omp parallel sections num_threads(4) reduction(* : sum) lastprivate(last) */
    struct main_parallel_2_data dp_data = {&sum, &last};
    dp_parallel(main_parallel_2, &dp_data,
        dp_threads(4) | DP_BY_VALUE(dp_data));
  }
#line 60
  CHECK(sum == 810 && last == 4);
  return finish();
}

static void main_parallel_1(void *dp_arg) {
  const struct main_parallel_1_data *dp_data = dp_arg;
  int *sum = dp_data->sum;
  int *last = dp_data->last;
  int seed = dp_data->seed;
#line 21
  note_thread();
  { /* omp sections reduction(+ : sum) lastprivate(last) firstprivate(seed) private(scratch) */
    int *dp_sum_original = sum;
    int *dp_last_original = last;
    int *dp_seed_original = &seed;
    int sum = 0;
    int last = 0;
    int seed = *dp_seed_original;
    int scratch;
    dp_loop dp_work = dp_loop_start(0, 4, DP_DYNAMIC | DP_MONOTONIC, 1);
    for (dp_range dp_mine; dp_loop_next(&dp_work, &dp_mine);) {
      for (dp_index dp_k = dp_mine.begin; dp_k < dp_mine.end; dp_k++) {
        switch (dp_k) {
          case 0:
#line 24
          runs[0]++, sum += seed, last = 1;
          break;
          case 1:
#line 26
          for (scratch = 0; scratch < 9; scratch++) {
            if (scratch == 3)
              break;
            sum += 10;
          }
          break;
          case 2:
#line 32
          {
            int local = 100;
            runs[1]++;
            sum += local;
          }
#ifdef NOT_DEFINED
#error "depragma: not translated for this configuration"
#line 38
#pragma omp section
          sum = -1;
#endif
          break;
          case 3:
#line 42
          if (seed)
            runs[2]++, last = 4;
          break;
        }
      }
      if (dp_mine.last) {
        *dp_last_original = last;
      }
    }
    dp_reduce(DP_ADD, dp_sum_original, sum);
    dp_barrier();
  }
#line 45
  check_equal(! !(*sum == 135 && *last == 4), 1, "sum == 135 && last == 4", __LINE__);
  orphaned();
}

static void main_parallel_2(void *dp_arg) {
  const struct main_parallel_2_data *dp_data = dp_arg;
  int sum = 1;
  int last = 0;
  dp_loop dp_work = dp_loop_start(0, 2, DP_DYNAMIC | DP_MONOTONIC, 1);
  for (dp_range dp_mine; dp_loop_next(&dp_work, &dp_mine);) {
    for (dp_index dp_k = dp_mine.begin; dp_k < dp_mine.end; dp_k++) {
      switch (dp_k) {
        case 0:
#line 56
        sum *= 2, last = 1;
        break;
        case 1:
#line 58
        sum *= 3, last = omp_get_num_threads();
        break;
      }
    }
    if (dp_mine.last) {
      *dp_data->last = last;
    }
  }
  dp_reduce(DP_MUL, dp_data->sum, sum);
}
