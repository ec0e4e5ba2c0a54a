// Doacross loops, scans, conditional lastprivate, scope and transformations.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// THREADS: 2 5

#include <depragma/rt.h>
DP_TRANSLATED_FOR(DP_OPENMP | DP_OPENACC);

#line 5
#include "Inputs/check.h"

enum { N = 40 };

struct doacross_parallel_1_data { unsigned int (*grid)[N]; };
static void doacross_parallel_1(void *dp_arg);

struct doacross_parallel_2_data { unsigned int *chain; };
static void doacross_parallel_2(void *dp_arg);

#line 9
static void doacross(void) {
  static unsigned grid[N][N], serial[N][N];
  unsigned chain[N] = {1};
  int i, j;
  grid[0][1] = serial[0][1] = 1;
  for (i = 1; i < N; i++)
    for (j = 1; j < N; j++)
      serial[i][j] = 3 * serial[i - 1][j] + serial[i][j - 1];
  { /* omp parallel for ordered(2) schedule(static, 1) */
    struct doacross_parallel_1_data dp_data = {grid};
    dp_parallel(doacross_parallel_1, &dp_data,
        DP_DEFAULT_THREADS | DP_BY_VALUE(dp_data));
  }
#line 25
  CHECK_TEAM();
  CHECK_EQ(grid[N - 1][N - 1], serial[N - 1][N - 1]);
  { /* omp parallel */
    struct doacross_parallel_2_data dp_data = {chain};
    dp_parallel(doacross_parallel_2, &dp_data,
        DP_DEFAULT_THREADS | DP_BY_VALUE(dp_data));
  }
#line 34
  unsigned expected = 1;
  for (int k = N - 2; k >= 0; k -= 2)
    expected = expected * 3 + (unsigned)k;
  CHECK_EQ(chain[0], expected);
}

static void doacross_parallel_1(void *dp_arg) {
  const struct doacross_parallel_1_data *dp_data = dp_arg;
  unsigned int (*grid)[N] = dp_data->grid;
#line 18
  int dp_i_first = 1;
#line 18
  const dp_index dp_i_trips = DP_TRIPS(dp_i_first, <, N, 1);
  int dp_j_first = 1;
#line 19
  const dp_index dp_j_trips = DP_TRIPS(dp_j_first, <, N, 1);
  const dp_doacross_loop dp_across_loops[] = {{(dp_index)dp_i_first, 1, dp_i_trips},
      {(dp_index)dp_j_first, 1, dp_j_trips}};
  const dp_doacross dp_across = dp_doacross_start(dp_across_loops, 2, 1);
  int j;
  dp_loop dp_work = dp_loop_start(0, dp_i_trips, DP_STATIC, 1);
  for (dp_range dp_mine; dp_loop_next(&dp_work, &dp_mine);) {
    int dp_i_end = DP_ADVANCE(dp_i_first, dp_mine.end, 1);
#line 18
    for (int i = DP_ADVANCE(dp_i_first, dp_mine.begin, 1); i < dp_i_end; i++)
      for (j = 1; j < N; j++) {
        { /* omp ordered depend(sink : i - 1, j) depend(sink : i, j - 1) */
          const dp_index dp_sink_1[] = {(dp_index)(i - 1), (dp_index)j};
          dp_doacross_wait(&dp_across, dp_sink_1);
          const dp_index dp_sink_2[] = {(dp_index)i, (dp_index)(j - 1)};
          dp_doacross_wait(&dp_across, dp_sink_2);
        }
#line 21
        note_thread();
        grid[i][j] = 3 * grid[i - 1][j] + grid[i][j - 1];
        { /* omp ordered depend(source) */
          const dp_index dp_source_1[] = {(dp_index)i, (dp_index)j};
          dp_doacross_post(&dp_across, dp_source_1);
        }
#line 24
      }
  }
  dp_doacross_end(&dp_across);
}

static void doacross_parallel_2(void *dp_arg) {
  const struct doacross_parallel_2_data *dp_data = dp_arg;
  unsigned int *chain = dp_data->chain;
  { /* omp for ordered(1) schedule(dynamic) */
#line 29
    int dp_k_first = N - 2;
#line 29
    const dp_index dp_k_trips = DP_TRIPS(dp_k_first, >=, 0, -2);
    const dp_doacross_loop dp_across_loops[] = {{(dp_index)dp_k_first, -2, dp_k_trips}};
    const dp_doacross dp_across = dp_doacross_start(dp_across_loops, 1, 1);
    dp_loop dp_work = dp_loop_start(0, dp_k_trips, DP_DYNAMIC | DP_MONOTONIC, DP_DEFAULT_CHUNK);
    for (dp_range dp_mine; dp_loop_next(&dp_work, &dp_mine);) {
      int k = DP_ADVANCE(dp_k_first, dp_mine.begin, -2);
#line 29
      for (dp_index dp_k = dp_mine.begin; dp_k < dp_mine.end; dp_k++, k -= 2) {
        { /* omp ordered doacross(sink : omp_cur_iteration - 1) */
          const dp_index dp_sink_1[] = {(dp_index)k};
          dp_doacross_wait_previous(&dp_across, dp_sink_1);
        }
#line 31
        chain[0] = chain[0] * 3 + (unsigned)k;
        { /* omp ordered doacross(source:) */
          const dp_index dp_source_1[] = {(dp_index)k};
          dp_doacross_post(&dp_across, dp_source_1);
        }
#line 33
      }
    }
    dp_doacross_end(&dp_across);
    dp_barrier();
  }
}

struct scans_parallel_1_data { int *sums; int *peaks; int *sum; int *peak; };
static void scans_parallel_1(void *dp_arg);

#line 40
static void scans(void) {
  int sums[N], peaks[N], before[N], sum = 100, peak = 0;
  { /* omp parallel for reduction(inscan, + : sum) reduction(inscan, max : peak) */
    struct scans_parallel_1_data dp_data = {sums, peaks, &sum, &peak};
    dp_parallel(scans_parallel_1, &dp_data,
        DP_DEFAULT_THREADS | DP_BY_VALUE(dp_data));
  }
#line 52
  CHECK_TEAM();
  { /* omp simd reduction(inscan, + : peak) */
    int *dp_peak_original = &peak;
    int peak = 0;
    const __typeof__(peak) dp_peak_identity = peak;
    __typeof__(peak) dp_peak_total = (*dp_peak_original);
#line 54
    for (int i = 0; i < N; i++) { /* omp scan exclusive(peak) */
      {
        peak = dp_peak_total;
#line 55
        before[i] = peak;
      }
      {
        peak = dp_peak_identity;
#line 57
        peak += 2;
        dp_peak_total = dp_peak_total + peak;
      }
    }
    (*dp_peak_original) = dp_peak_total;
  }
#line 59
  for (int i = 0; i < N; i++) {
    CHECK_EQ(sums[i], 100 + i * (i + 1) / 2);
    CHECK_EQ(peaks[i], i < 6 ? i : 6);
    CHECK_EQ(before[i], 6 + 2 * i);
  }
  CHECK_EQ(sum + peak, sums[N - 1] + 6 + 2 * N);
}

static void scans_parallel_1(void *dp_arg) {
  const struct scans_parallel_1_data *dp_data = dp_arg;
  int *sums = dp_data->sums;
  int *peaks = dp_data->peaks;
  int sum = 0;
  int peak = DP_IDENTITY(DP_MAX, peak);
#line 44
  dp_range dp_mine = dp_static_range(0, N);
  const __typeof__(sum) dp_sum_identity = sum;
  __typeof__(sum) dp_sum_total = sum;
  __typeof__(sum) dp_sum_before = (*dp_data->sum);
  __typeof__(sum) *dp_sum_sums = (__typeof__(sum) *)dp_private_alloc(
    (dp_size)(dp_mine.end - dp_mine.begin) * sizeof sum);
  const __typeof__(peak) dp_peak_identity = peak;
  __typeof__(peak) dp_peak_total = peak;
  __typeof__(peak) dp_peak_before = (*dp_data->peak);
  __typeof__(peak) *dp_peak_sums = (__typeof__(peak) *)dp_private_alloc(
    (dp_size)(dp_mine.end - dp_mine.begin) * sizeof peak);
  for (int dp_pass = 0; dp_pass < 2; dp_pass++) {
    dp_size dp_nth_sum = 0;
#line 44
    for (int i = (int)dp_mine.begin; i < (int)dp_mine.end; i++) { /* omp scan inclusive(sum, peak) */
      if (dp_pass == 0) {
        sum = dp_sum_identity;
        peak = dp_peak_identity;
#line 45
        sum += i;
        peak = i % 7;
        dp_sum_total = dp_sum_total + sum;
        dp_sum_sums[dp_nth_sum] = dp_sum_total;
        dp_peak_total = peak > dp_peak_total ? peak : dp_peak_total;
        dp_peak_sums[dp_nth_sum] = dp_peak_total;
      }
      if (dp_pass == 1) {
        sum = dp_sum_before;
        sum = sum + dp_sum_sums[dp_nth_sum];
        peak = dp_peak_before;
        peak = dp_peak_sums[dp_nth_sum] > peak ? dp_peak_sums[dp_nth_sum] : peak;
#line 48
        note_thread();
        sums[i] = sum;
        peaks[i] = peak;
      }
      dp_nth_sum++;
    }
    if (dp_pass == 0) {
      dp_show(&dp_sum_total);
      for (int dp_peer = 0; dp_peer < dp_thread_num(); dp_peer++) {
        __typeof__(sum) dp_theirs = *(__typeof__(sum) *)dp_shown_by(dp_peer);
        dp_sum_before = dp_sum_before + dp_theirs;
      }
      dp_barrier();
      dp_show(&dp_peak_total);
      for (int dp_peer = 0; dp_peer < dp_thread_num(); dp_peer++) {
        __typeof__(peak) dp_theirs = *(__typeof__(peak) *)dp_shown_by(dp_peer);
        dp_peak_before = dp_theirs > dp_peak_before ? dp_theirs : dp_peak_before;
      }
      dp_barrier();
    }
  }
  dp_private_free(dp_sum_sums);
  if (dp_thread_num() == dp_team_size() - 1) {
    dp_sum_before = dp_sum_before + dp_sum_total;
    (*dp_data->sum) = dp_sum_before;
  }
  dp_private_free(dp_peak_sums);
  if (dp_thread_num() == dp_team_size() - 1) {
    dp_peak_before = dp_peak_total > dp_peak_before ? dp_peak_total : dp_peak_before;
    (*dp_data->peak) = dp_peak_before;
  }
}

struct last_values_parallel_1_data {
  int *found;
  int *never;
  int *threads;
  int *total;
};
static void last_values_parallel_1(void *dp_arg);

#line 67
static void last_values(void) {
  int found = -1, never = 8, threads = 0, total = 0;
  { /* omp parallel */
    struct last_values_parallel_1_data dp_data = {&found, &never,
        &threads, &total};
    dp_parallel(last_values_parallel_1, &dp_data,
        DP_DEFAULT_THREADS | DP_BY_VALUE(dp_data));
  }
#line 84
  CHECK(threads > 1);
  CHECK_EQ(found * 10 + never, 9208);
}

static void last_values_parallel_1(void *dp_arg) {
  const struct last_values_parallel_1_data *dp_data = dp_arg;
  int *found = dp_data->found;
  int *never = dp_data->never;
  int *threads = dp_data->threads;
  int *total = dp_data->total;
  { /* omp for lastprivate(conditional : found, never) schedule(dynamic) */
    int *dp_found_original = found;
    int *dp_never_original = never;
    int found = 0;
    dp_assignment dp_found_latest = {0, 0};
    int never = 0;
    dp_assignment dp_never_latest = {0, 0};
#line 72
    dp_loop dp_work = dp_loop_start(0, 1000, DP_DYNAMIC | DP_MONOTONIC, DP_DEFAULT_CHUNK);
    for (dp_range dp_mine; dp_loop_next(&dp_work, &dp_mine);) {
#line 72
      for (int i = (int)dp_mine.begin; i < (int)dp_mine.end; i++) {
        if (i % 301 == 17)
          DP_ASSIGNED(found, dp_found_latest, dp_mine.begin) = i;
        if (i < 0)
          DP_ASSIGNED(never, dp_never_latest, dp_mine.begin) = i;
      }
    }
    if (dp_assigned_last(dp_found_latest))
      *dp_found_original = found;
    if (dp_assigned_last(dp_never_latest))
      *dp_never_original = never;
    dp_barrier();
  }
  { /* omp scope reduction(+ : total) firstprivate(never) */
    int *dp_total_original = total;
    int *dp_never_original = never;
    int total = 0;
    DP_UNUSED int never = *dp_never_original;
#line 79
    total += ++never;
    dp_reduce(DP_ADD, dp_total_original, total);
    dp_barrier();
  }
  { /* omp masked */
    if (dp_thread_num() == 0) {
#line 81
      *threads = omp_get_num_threads();
    }
  }
#line 82
  check_equal((long double)(*total), (long double)(9 * omp_get_num_threads()), "total", __LINE__);
}

#line 88
static char trail[64];
static int steps;

static void expect_trail(const char *wanted) {
  trail[steps] = 0;
  steps = 0;
  CHECK_EQ(__builtin_strcmp(trail, wanted), 0);
}

struct transformations_parallel_1_data { int *i; int *j; int (*visits)[N]; };
static void transformations_parallel_1(void *dp_arg);

struct transformations_parallel_2_data { int *i; int (*visits)[N]; };
static void transformations_parallel_2(void *dp_arg);

#line 97
static void transformations(void) {
  int i, j, visits[N][N] = {{0}};
  const char *letters = "xyz";
  { /* omp tile sizes(2, 2) */
    for (long long dp_i_block = 0; dp_i_block < (long long)3; dp_i_block += (long long)(2))
      for (long long dp_j_block = 0; dp_j_block < ((((long long)0 - (long long)6) + (-3)) / (-3)); dp_j_block += (long long)(2))
#line 101
        for (long long dp_i_at = dp_i_block; dp_i_at < (dp_i_block + (long long)(2) < (long long)3 ? dp_i_block + (long long)(2) : (long long)3); dp_i_at++)
          for (long long dp_j_at = dp_j_block; dp_j_at < (dp_j_block + (long long)(2) < ((((long long)0 - (long long)6) + (-3)) / (-3)) ? dp_j_block + (long long)(2) : ((((long long)0 - (long long)6) + (-3)) / (-3))); dp_j_at++) {
            __attribute__((unused)) __typeof__(i) i = (int)(dp_i_at);
#line 102
            __attribute__((unused)) __typeof__(j) j = (int)((long long)6 + dp_j_at * (-3));
            trail[steps++] = (char)('a' + 3 * i + 2 - j / 3);
          }
#line 101
    i = (int)(((long long)3 > 0 ? (long long)3 : 0));
    j = (int)((long long)6 + (((((long long)0 - (long long)6) + (-3)) / (-3)) > 0 ? ((((long long)0 - (long long)6) + (-3)) / (-3)) : 0) * (-3));
  }
  expect_trail("abdecfghi");
  CHECK_EQ(i * 10 + j, 27);
  /* omp interchange */
#line 109
  for (long long dp_dp_c_at_at = 0; dp_dp_c_at_at < ((((long long)0 - (long long)((long long)((letters + 3) - letters) - 1)) + (-1)) / (-1)); dp_dp_c_at_at++)
#line 107
    for (long long dp_r_at = 0; dp_r_at < (long long)2; dp_r_at++) {
#line 107
      __attribute__((unused)) int r = (int)(dp_r_at);
#line 109
      __attribute__((unused)) long long dp_c_at = (long long)((long long)((long long)((letters + 3) - letters) - 1) + dp_dp_c_at_at * (-1));
      {
#line 109
        __attribute__((unused)) const char *c = letters + dp_c_at;
        trail[steps++] = r ? '-' : *c;
      }
    }
#line 111
  expect_trail("z-y-x-");
  /* omp stripe sizes(3) */
  for (long long dp_k_offset = 0; dp_k_offset < (long long)(3); dp_k_offset++)
#line 113
    for (long long dp_k_at = dp_k_offset; dp_k_at < ((((long long)7 - (long long)1) + (1)) / (1)); dp_k_at += (long long)(3)) {
#line 113
      __attribute__((unused)) unsigned k = (unsigned int)((long long)1 + dp_k_at);
      trail[steps++] = (char)('0' + k);
    }
#line 115
  expect_trail("1472536");
  /* omp fuse */
#line 118
  for (long long dp_fused = 0; dp_fused < ((long long)2 > ((long long)8 - (long long)4) ? (long long)2 : ((long long)8 - (long long)4)); dp_fused++) {
#line 118
    if (dp_fused < (long long)2) do {
#line 118
      __attribute__((unused)) int k = (int)(dp_fused);
      trail[steps++] = 'a';
    } while (0);
#line 120
    if (dp_fused < ((long long)8 - (long long)4)) do {
#line 120
      __attribute__((unused)) int k = (int)((long long)4 + dp_fused);
#line 120
      {
        if (k == 5)
          continue;
        trail[steps++] = (char)('0' + k);
      }
    } while (0);
  }
#pragma GCC unroll 3
#line 127
  for (int k = 0; k < 2; k++)
    trail[steps++] = '.';
  expect_trail("a4a67..");

  /* omp tile sizes(7, 9) */
  { /* omp parallel for collapse(2) */
    struct transformations_parallel_1_data dp_data = {&i, &j, visits};
    dp_parallel(transformations_parallel_1, &dp_data,
        DP_DEFAULT_THREADS | DP_BY_VALUE(dp_data));
  }
#line 136
  CHECK_TEAM();
  /* omp unroll partial(3) */
  { /* omp parallel for */
    struct transformations_parallel_2_data dp_data = {&i, visits};
    dp_parallel(transformations_parallel_2, &dp_data,
        DP_DEFAULT_THREADS | DP_BY_VALUE(dp_data));
  }
#line 141
  for (i = 0; i < N * N; i++)
    CHECK_EQ(visits[i / N][i % N], i % N != 0);
}

static void transformations_parallel_1(void *dp_arg) {
  const struct transformations_parallel_1_data *dp_data = dp_arg;
  DP_UNUSED int *i = dp_data->i;
  DP_UNUSED int *j = dp_data->j;
  int (*visits)[N] = dp_data->visits;
  long long dp_dp_i_block_first = 0;
#line 133
  long long dp_dp_i_block_bound = (long long)N;
  const dp_index dp_dp_i_block_step = (dp_index)((long long)(7));
  const dp_index dp_dp_i_block_trips = DP_TRIPS(dp_dp_i_block_first, <, dp_dp_i_block_bound, dp_dp_i_block_step);
  long long dp_dp_j_block_first = 0;
#line 134
  long long dp_dp_j_block_bound = (long long)N;
  const dp_index dp_dp_j_block_step = (dp_index)((long long)(9));
  const dp_index dp_dp_j_block_trips = DP_TRIPS(dp_dp_j_block_first, <, dp_dp_j_block_bound, dp_dp_j_block_step);
  dp_range dp_mine = dp_static_range(0, dp_dp_i_block_trips * dp_dp_j_block_trips);
  for (dp_rows dp_row = dp_rows_of(dp_mine, dp_dp_j_block_trips); dp_next_row(&dp_row);) {
    long long dp_i_block = DP_ADVANCE(dp_dp_i_block_first, dp_row.index, dp_dp_i_block_step);
    long long dp_j_block = DP_ADVANCE(dp_dp_j_block_first, dp_row.begin, dp_dp_j_block_step);
    for (dp_index dp_k = dp_row.begin; dp_k < dp_row.end; dp_k++, dp_j_block += (long long)(9))
#line 133
      for (long long dp_i_at = dp_i_block; dp_i_at < (dp_i_block + (long long)(7) < (long long)N ? dp_i_block + (long long)(7) : (long long)N); dp_i_at++)
        for (long long dp_j_at = dp_j_block; dp_j_at < (dp_j_block + (long long)(9) < (long long)N ? dp_j_block + (long long)(9) : (long long)N); dp_j_at++) {
          __attribute__((unused)) __typeof__(*i) i = (int)(dp_i_at);
          __attribute__((unused)) __typeof__(*j) j = (int)(dp_j_at);
#line 135
          note_thread(), visits[i][j]++;
        }
  }
}

static void transformations_parallel_2(void *dp_arg) {
  const struct transformations_parallel_2_data *dp_data = dp_arg;
  DP_UNUSED int *i = dp_data->i;
  int (*visits)[N] = dp_data->visits;
  long long dp_dp_i_block_first = 0;
#line 139
  long long dp_dp_i_block_bound = (long long)N;
  const dp_index dp_dp_i_block_trips = DP_TRIPS(dp_dp_i_block_first, <, dp_dp_i_block_bound, 3);
  dp_range dp_mine = dp_static_range(0, dp_dp_i_block_trips);
  long long dp_i_block = DP_ADVANCE(dp_dp_i_block_first, dp_mine.begin, 3);
  for (dp_index dp_k = dp_mine.begin; dp_k < dp_mine.end; dp_k++, dp_i_block += 3) {
#pragma GCC unroll 3
#line 139
    for (long long dp_i_at = dp_i_block; dp_i_at < (dp_i_block + 3 < (long long)N ? dp_i_block + 3 : (long long)N); dp_i_at++) {
      __attribute__((unused)) __typeof__(*i) i = (int)(dp_i_at);
#line 140
      visits[i][0]--;
    }
  }
}

int main(void) {
  doacross();
  scans();
  last_values();
  transformations();
  return finish();
}
