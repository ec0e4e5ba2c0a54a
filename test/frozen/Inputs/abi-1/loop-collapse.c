// Collapsed rectangular nests, perfect and imperfect.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include <depragma/rt.h>
DP_TRANSLATED_FOR(DP_OPENMP | DP_OPENACC);

#line 4
#include "Inputs/check.h"

struct cube_parallel_1_data { int a; int b; int c; int (*visits)[5][6]; };
static void cube_parallel_1(void *dp_arg);

#line 6
static void cube(int a, int b, int c) {
  int visits[4][5][6] = {{{0}}}, j;
  { /* omp parallel for num_threads(4) collapse(3) schedule(static, 7) */
    struct cube_parallel_1_data dp_data = {a, b, c, visits};
    dp_parallel(cube_parallel_1, &dp_data,
        dp_threads(4) | DP_BY_VALUE(dp_data));
  }
#line 18
  for (int i = 0; i < 4; i++)
    for (j = 0; j < 5; j++)
      for (int k = 0; k < 6; k++)
        CHECK_EQ(visits[i][j][k], i < a && j < b && k < c && k % 4 == 0);
}

static void cube_parallel_1(void *dp_arg) {
  const struct cube_parallel_1_data *dp_data = dp_arg;
  int a = dp_data->a;
  int b = dp_data->b;
  int c = dp_data->c;
  int (*visits)[5][6] = dp_data->visits;
#line 9
  int dp_i_first = 0;
#line 9
  const dp_index dp_i_trips = DP_TRIPS(dp_i_first, <, a, 1);
  int dp_j_first = b - 1;
#line 10
  const dp_index dp_j_trips = DP_TRIPS(dp_j_first, >=, 0, -1);
  unsigned dp_k_first = 0;
#line 11
  unsigned int dp_k_bound = (unsigned)c;
  const dp_index dp_k_trips = DP_TRIPS(dp_k_first, <, dp_k_bound, 2);
  dp_loop dp_work = dp_static_start(0, dp_i_trips * dp_j_trips * dp_k_trips, 7);
  for (dp_range dp_mine; dp_static_next(&dp_work, &dp_mine);) {
    for (dp_rows dp_row = dp_rows_of(dp_mine, dp_k_trips); dp_next_row(&dp_row);) {
      int i = DP_ADVANCE(dp_i_first, dp_row.index / dp_j_trips, 1);
      int j = DP_ADVANCE(dp_j_first, dp_row.index % dp_j_trips, -1);
      unsigned k = DP_ADVANCE(dp_k_first, dp_row.begin, 2);
#line 11
      for (dp_index dp_k = dp_row.begin; dp_k < dp_row.end; dp_k++, k += 2) {
        if (k == 2)
          continue;
        visits[i][j][k]++;
      }
    }
  }
}

struct main_parallel_1_data { int (*owner)[6]; };
static void main_parallel_1(void *dp_arg);

struct main_parallel_2_data { int *cells; int *sum; };
static void main_parallel_2(void *dp_arg);

#line 24
int main(void) {
  int owner[2][6], cells[3] = {1, 2, 3}, sum = 0;
  // The whole nest is shared out, not only the outer loop.
  { /* omp parallel for num_threads(4) collapse(2) schedule(static) */
    struct main_parallel_1_data dp_data = {owner};
    dp_parallel(main_parallel_1, &dp_data,
        dp_threads(4) | DP_BY_VALUE(dp_data));
  }
#line 31
  CHECK_TEAM();
  for (int flat = 0; flat < 12; flat++)
    CHECK_EQ(owner[flat / 6][flat % 6], flat / 3);

  { /* omp parallel for collapse(1 + 1) reduction(+ : sum) schedule(dynamic, 2) */
    struct main_parallel_2_data dp_data = {cells, &sum};
    dp_parallel(main_parallel_2, &dp_data,
        DP_DEFAULT_THREADS | DP_BY_VALUE(dp_data));
  }
#line 43
  CHECK_EQ(sum, 36);
  cube(4, 5, 6);
  cube(1, 1, 1);
  cube(3, 0, 6);
  cube(3, 5, 0);
  cube(-2, -2, 4);
  return finish();
}

static void main_parallel_1(void *dp_arg) {
  const struct main_parallel_1_data *dp_data = dp_arg;
  int (*owner)[6] = dp_data->owner;
#line 28
  int dp_i_first = 0;
#line 28
  const dp_index dp_i_trips = DP_TRIPS(dp_i_first, <, 2, 1);
  int dp_j_first = 0;
#line 29
  const dp_index dp_j_trips = DP_TRIPS(dp_j_first, <, 6, 1);
  dp_range dp_mine = dp_static_range(0, dp_i_trips * dp_j_trips);
  for (dp_rows dp_row = dp_rows_of(dp_mine, dp_j_trips); dp_next_row(&dp_row);) {
    int i = DP_ADVANCE(dp_i_first, dp_row.index, 1);
    int dp_j_end = DP_ADVANCE(dp_j_first, dp_row.end, 1);
#line 29
    for (int j = DP_ADVANCE(dp_j_first, dp_row.begin, 1); j < dp_j_end; j++)
      note_thread(), owner[i][j] = omp_get_thread_num();
  }
}

static void main_parallel_2(void *dp_arg) {
  const struct main_parallel_2_data *dp_data = dp_arg;
  int *cells = dp_data->cells;
#line 36
  int *dp_p_first = cells;
#line 36
  __typeof__(&*(cells + 3)) dp_p_bound = cells + 3;
  const dp_index dp_p_trips = DP_TRIPS(0, <, dp_p_bound - dp_p_first, 1);
#line 37
  long dp_j_first = 10;
#line 37
  const dp_index dp_j_trips = DP_TRIPS(dp_j_first, !=, 13, 1);
  int sum = 0;
  dp_loop dp_work = dp_loop_start(0, dp_p_trips * dp_j_trips, DP_DYNAMIC, 2);
  for (dp_range dp_mine; dp_loop_next(&dp_work, &dp_mine);) {
    for (dp_rows dp_row = dp_rows_of(dp_mine, dp_j_trips); dp_next_row(&dp_row);) {
      int *p = DP_ADVANCE(dp_p_first, dp_row.index, 1);
      DP_UNUSED long j = DP_ADVANCE(dp_j_first, dp_row.begin, 1);
#line 37
      for (dp_index dp_k = dp_row.begin; dp_k < dp_row.end; dp_k++, j++)
        for (int k = 0; k < 9; k++) {
          if (k == 2)
            break;
          sum += *p;
        }
    }
  }
  dp_reduce(DP_ADD, dp_data->sum, sum);
}
