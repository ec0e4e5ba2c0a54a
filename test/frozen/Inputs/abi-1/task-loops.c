// Taskloops, and reductions that tasks take part in.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// THREADS: 2 64

#include <depragma/rt.h>
DP_TRANSLATED_FOR(DP_OPENMP | DP_OPENACC);

#line 5
#include "Inputs/check.h"
#include "Inputs/tasks.h"

enum { N = 1000 };

struct shapes_parallel_1_data {
  int *started;
  int *sizes;
  int *i;
  int *last;
  int (*visits)[20];
};
static void shapes_parallel_1(void *dp_arg);

struct shapes_taskloop_1_data { int *started; };
static void shapes_taskloop_1(void *dp_arg);

struct shapes_taskloop_2_data {
  int position;
  int *sizes;
  int *i;
  int *last;
  void *dp_table_kept;
};
static void shapes_taskloop_2(void *dp_arg);

struct shapes_taskloop_3_data { int position; int *sizes; };
static void shapes_taskloop_3(void *dp_arg);

struct shapes_taskloop_4_data { int rows; int (*visits)[20]; };
static void shapes_taskloop_4(void *dp_arg);

struct shapes_taskloop_5_data { int rows; int (*visits)[20]; };
static void shapes_taskloop_5(void *dp_arg);

#line 10
static void shapes(void) {
  int started = 0, sizes[N], i = -1, last = -1, visits[20][20] = {{0}};
  { /* omp parallel */
    struct shapes_parallel_1_data dp_data = {&started, sizes, &i, &last,
        visits};
    dp_parallel(shapes_parallel_1, &dp_data,
        DP_DEFAULT_THREADS | DP_BY_VALUE(dp_data));
  }
#line 48
  CHECK_TEAM();
}

static void shapes_parallel_1(void *dp_arg) {
  const struct shapes_parallel_1_data *dp_data = dp_arg;
  int *started = dp_data->started;
  int *sizes = dp_data->sizes;
  int *i = dp_data->i;
  int *last = dp_data->last;
  int (*visits)[20] = dp_data->visits;
  { /* omp single */
    if (dp_single()) {
#line 15
      int position = 0, table[2] = {4, 5};
      { /* omp taskloop num_tasks(2) */
        dp_task_clauses dp_clauses;
        dp_clauses_begin(&dp_clauses);
        dp_num_tasks(&dp_clauses, 2);
        struct shapes_taskloop_1_data dp_data = {started};
        dp_taskloop(shapes_taskloop_1, &dp_data, DP_TASK_DATA(dp_data),
            &dp_clauses);
      }
#line 22
      // Each task has its own `position`, which so counts its iterations.
      { /* omp taskloop grainsize(strict : 300) lastprivate(i, last) */
        dp_task_clauses dp_clauses;
        dp_clauses_begin(&dp_clauses);
        dp_grainsize(&dp_clauses, 300, 1);
        struct shapes_taskloop_2_data dp_data = {position, sizes, i, last,
            DP_ADDRESS(table)};
        dp_keep(&dp_clauses, dp_data.dp_table_kept, sizeof table);
        dp_taskloop(shapes_taskloop_2, &dp_data, DP_TASK_DATA(dp_data),
            &dp_clauses);
      }
#line 28
      CHECK_EQ(sizes[299] + sizes[300] + sizes[N - 1], 300 + 1 + 100);
      check_equal((long double)(*i + *last + table[0]), (long double)(N + 103 + 4), "i + last + table[0]", __LINE__);
      { /* omp taskloop grainsize(300) */
        dp_task_clauses dp_clauses;
        dp_clauses_begin(&dp_clauses);
        dp_grainsize(&dp_clauses, 300, 0);
        struct shapes_taskloop_3_data dp_data = {position, sizes};
        dp_taskloop(shapes_taskloop_3, &dp_data, DP_TASK_DATA(dp_data),
            &dp_clauses);
      }
#line 33
      CHECK_EQ(sizes[0], 333);

      int rows = 20;
      { /* omp taskloop collapse(2) nogroup */
        struct shapes_taskloop_4_data dp_data = {rows, visits};
        dp_taskloop(shapes_taskloop_4, &dp_data,
            DP_NO_GROUP | DP_TASK_DATA(dp_data), 0);
      }
#line 40
      rows = 0;
      { /* omp taskloop */
        struct shapes_taskloop_5_data dp_data = {rows, visits};
        dp_taskloop(shapes_taskloop_5, &dp_data, DP_TASK_DATA(dp_data), 0);
      }
      dp_taskwait();
#line 45
      for (int r = 0; r < 400; r++)
        CHECK_EQ(visits[r / 20][r % 20], r % 20 <= r / 20);
    }
    dp_barrier();
  }
  dp_drain_tasks();
}

static void shapes_taskloop_1(void *dp_arg) {
  const struct shapes_taskloop_1_data *dp_data = dp_arg;
  int *started = dp_data->started;
#line 17
  dp_range dp_mine = dp_taskloop_range(0, 2);
#line 17
  for (int k = (int)dp_mine.begin; k < (int)dp_mine.end; k++) {
    note_thread();
    raise_flag(&(*started));
    await(&(*started), 2);
  }
}

static void shapes_taskloop_2(void *dp_arg) {
  const struct shapes_taskloop_2_data *dp_data = dp_arg;
  DP_UNUSED int position = dp_data->position;
  int *sizes = dp_data->sizes;
#line 24
  int dp_i_first = 0;
#line 24
  const dp_index dp_i_trips = DP_TRIPS(dp_i_first, <, N, 1);
  int last = 0;
  int table[2];
  DP_ASSIGN(table, dp_data->dp_table_kept);
  dp_range dp_mine = dp_taskloop_range(0, dp_i_trips);
  int dp_i_end = DP_ADVANCE(dp_i_first, dp_mine.end, 1);
#line 24
  for (int i = DP_ADVANCE(dp_i_first, dp_mine.begin, 1); i < dp_i_end; i++) {
    sizes[i] = ++position;
    last = table[0]++;
  }
  if (dp_mine.last) {
    *dp_data->last = last;
    (*dp_data->i) = DP_ADVANCE(dp_i_first, dp_i_trips, 1);
  }
}

static void shapes_taskloop_3(void *dp_arg) {
  const struct shapes_taskloop_3_data *dp_data = dp_arg;
  DP_UNUSED int position = dp_data->position;
  int *sizes = dp_data->sizes;
#line 31
  int dp_k_first = N - 1;
#line 31
  const dp_index dp_k_trips = DP_TRIPS(dp_k_first, >=, 0, -1);
  dp_range dp_mine = dp_taskloop_range(0, dp_k_trips);
  int dp_k_end = DP_ADVANCE(dp_k_first, dp_mine.end, -1);
#line 31
  for (int k = DP_ADVANCE(dp_k_first, dp_mine.begin, -1); k > dp_k_end; k--)
    sizes[k] = ++position;
}

static void shapes_taskloop_4(void *dp_arg) {
  const struct shapes_taskloop_4_data *dp_data = dp_arg;
  int rows = dp_data->rows;
  int (*visits)[20] = dp_data->visits;
#line 37
  int dp_r_first = 0;
#line 37
  const dp_index dp_r_trips = DP_TRIPS(dp_r_first, <, rows, 1);
  dp_index dp_total = 0;
  for (dp_index dp_r_number = 0; dp_r_number < dp_r_trips; dp_r_number++) {
    int r = DP_ADVANCE(dp_r_first, dp_r_number, 1);
    (void)r;
#line 38
    int dp_c_first = 0;
#line 38
    const dp_index dp_c_trips = DP_TRIPS(dp_c_first, <=, r, 1);
    dp_total += dp_c_trips;
  }
  dp_loop dp_work = dp_taskloop_work(0, dp_total);
  dp_walk dp_path = dp_walk_start(&dp_work);
  for (dp_index dp_r_number = 0; dp_r_number < dp_r_trips; dp_r_number++) {
    int r = DP_ADVANCE(dp_r_first, dp_r_number, 1);
#line 38
    int dp_c_first = 0;
#line 38
    const dp_index dp_c_trips = DP_TRIPS(dp_c_first, <=, r, 1);
    dp_walk_row(&dp_path, dp_c_trips);
    for (dp_range dp_row; dp_walk_next(&dp_path, &dp_row);) {
      int dp_c_end = DP_ADVANCE(dp_c_first, dp_row.end, 1);
#line 38
      for (int c = DP_ADVANCE(dp_c_first, dp_row.begin, 1); c < dp_c_end; c++)
        visits[r][c]++;
    }
  }
  dp_walk_finish(&dp_path);
}

static void shapes_taskloop_5(void *dp_arg) {
  const struct shapes_taskloop_5_data *dp_data = dp_arg;
  int rows = dp_data->rows;
  int (*visits)[20] = dp_data->visits;
#line 42
  dp_range dp_mine = dp_taskloop_range(0, rows);
#line 42
  for (int r = (int)dp_mine.begin; r < (int)dp_mine.end; r++)
    visits[r][0] = -1;
}

#line 51
struct total {
  long sum, base;
};
/* omp declare reduction(add : struct total : omp_out.sum += omp_in.sum) initializer(omp_priv = omp_orig) */
DP_UNUSED static void add_reduction_combine(void *dp_out, void *dp_in) {
  DP_UNUSED struct total *omp_out = dp_out, *omp_in = dp_in;
  (*omp_out).sum += (*omp_in).sum;
}
DP_UNUSED static void add_reduction_initialise(struct total *omp_priv, DP_UNUSED struct total *omp_orig) {
  struct total *dp_copy = omp_priv;
  {
    struct total omp_priv = (*omp_orig);
    *dp_copy = omp_priv;
  }
}

#line 57
static long leaves;

struct count_leaves_task_1_data { int depth; long *leaves; };
static void count_leaves_task_1(void *dp_arg);

#line 59
static void count_leaves(int depth) {
  { /* omp task in_reduction(+ : leaves) */
    struct count_leaves_task_1_data dp_data = {depth, DP_REDUCED(&leaves)};
    dp_spawn(count_leaves_task_1, &dp_data, DP_TASK_DATA(dp_data));
  }
#line 67
}

static void count_leaves_task_1(void *dp_arg) {
  const struct count_leaves_task_1_data *dp_data = dp_arg;
  int depth = dp_data->depth;
  long leaves = 0;
  dp_task_reduction dp_leaves_record;
  dp_reduction_begin(&dp_leaves_record, DP_ADDRESS((*dp_data->leaves)),
      DP_ADDRESS(leaves), 0, 0, 0);
#line 61
  if (depth == 0) {
    leaves++;
  } else {
    count_leaves(depth - 1);
    count_leaves(depth - 1);
  }
  dp_gang_lock();
  dp_combine(DP_ADD, DP_PARTIAL(dp_data->leaves), leaves);
  dp_gang_unlock();
  dp_reduction_end();
}

struct reductions_parallel_1_data { long *sum; int *most; };
static void reductions_parallel_1(void *dp_arg);

struct reductions_taskloop_1_data { long *sum; int *most; };
static void reductions_taskloop_1(void *dp_arg);

struct reductions_parallel_2_data { long *some; struct total *both; };
static void reductions_parallel_2(void *dp_arg);

struct reductions_task_1_data { int i; long *some; struct total *both; };
static void reductions_task_1(void *dp_arg);

struct reductions_task_2_data { struct total *both; long *some; };
static void reductions_task_2(void *dp_arg);

struct reductions_parallel_3_data { long *sum; long (*bins)[6]; };
static void reductions_parallel_3(void *dp_arg);

struct reductions_task_3_data { long *sum; long (*bins)[6]; };
static void reductions_task_3(void *dp_arg);

#line 69
static void reductions(void) {
  long sum = 10, bins[6] = {0}, *some = bins;
  int most = -5;
  struct total both = {0, 2};
  { /* omp parallel masked taskloop simd reduction(+ : sum) reduction(max : most) */
    struct reductions_parallel_1_data dp_data = {&sum, &most};
    dp_parallel(reductions_parallel_1, &dp_data,
        DP_DEFAULT_THREADS | DP_BY_VALUE(dp_data));
  }
#line 79
  CHECK_EQ(sum + most, 10 + 499500 + 999);

  { /* omp parallel */
    struct reductions_parallel_2_data dp_data = {some, &both};
    dp_parallel(reductions_parallel_2, &dp_data,
        DP_DEFAULT_THREADS | DP_BY_VALUE(dp_data));
  }
#line 96
  CHECK_EQ(leaves, 512);
  CHECK_EQ(both.sum, 600);
  CHECK_EQ(bins[1] + bins[2] * 1000 + bins[4] + bins[5], 100400);

  sum = 0;
  { /* omp parallel for reduction(task, + : sum, bins) */
    struct reductions_parallel_3_data dp_data = {&sum, &bins};
    dp_parallel(reductions_parallel_3, &dp_data,
        DP_DEFAULT_THREADS | DP_BY_VALUE(dp_data));
  }
#line 107
  CHECK_EQ(sum + bins[0], 4 * N);
}

static void reductions_parallel_1(void *dp_arg) {
  const struct reductions_parallel_1_data *dp_data = dp_arg;
  long *sum = dp_data->sum;
  int *most = dp_data->most;
  { /* omp masked */
    if (dp_thread_num() == 0) {
      { /* omp taskgroup */
        long dp_sum_partial = 0;
        dp_task_reduction dp_sum_partial_record;
        dp_reduction_begin(&dp_sum_partial_record, DP_ADDRESS((*sum)), 0,
            DP_ADDRESS((*sum)), DP_ADDRESS(dp_sum_partial), sizeof dp_sum_partial);
        int dp_most_partial = DP_IDENTITY(DP_MAX, dp_most_partial);
        dp_task_reduction dp_most_partial_record;
        dp_reduction_begin(&dp_most_partial_record, DP_ADDRESS((*most)), 0,
            DP_ADDRESS((*most)), DP_ADDRESS(dp_most_partial), sizeof dp_most_partial);
        dp_taskgroup_begin();
        { /* omp taskloop simd */
          struct reductions_taskloop_1_data dp_data = {DP_REDUCED(sum),
              DP_REDUCED(most)};
          dp_taskloop(reductions_taskloop_1, &dp_data, DP_TASK_DATA(dp_data), 0);
        }
        dp_taskgroup_end();
        dp_combine(DP_ADD, sum, dp_sum_partial);
        dp_reduction_end();
        dp_combine(DP_MAX, most, dp_most_partial);
        dp_reduction_end();
      }
    }
  }
  dp_drain_tasks();
}

static void reductions_taskloop_1(void *dp_arg) {
  const struct reductions_taskloop_1_data *dp_data = dp_arg;
  long sum = 0;
  int most = DP_IDENTITY(DP_MAX, most);
#line 75
  dp_range dp_mine = dp_taskloop_range(0, N);
  DP_SIMD(reduction(+ : sum) reduction(max : most))
#line 75
  for (int i = (int)dp_mine.begin; i < (int)dp_mine.end; i++) {
    sum += i;
    most = i > most ? i : most;
  }
  dp_gang_lock();
  dp_combine(DP_ADD, DP_PARTIAL(dp_data->sum), sum);
  dp_gang_unlock();
  dp_gang_lock();
  dp_combine(DP_MAX, DP_PARTIAL(dp_data->most), most);
  dp_gang_unlock();
}

static void reductions_parallel_2(void *dp_arg) {
  const struct reductions_parallel_2_data *dp_data = dp_arg;
  long *some = dp_data->some;
  struct total *both = dp_data->both;
  { /* omp single */
    if (dp_single()) {
      { /* omp taskgroup task_reduction(+ : leaves, some[2 : 3]) task_reduction(add : both) */
        long dp_leaves_partial = 0;
        dp_task_reduction dp_leaves_partial_record;
        dp_reduction_begin(&dp_leaves_partial_record, DP_ADDRESS(leaves), 0,
            DP_ADDRESS(leaves), DP_ADDRESS(dp_leaves_partial), sizeof dp_leaves_partial);
        const dp_size dp_some_partial_count = (dp_size)3;
        __typeof__(&some[2]) dp_some_partial_part = &some[2];
        __typeof__(dp_some_partial_part) dp_some_partial_copy = dp_private_alloc(dp_some_partial_count * sizeof *dp_some_partial_copy);
        DP_UNUSED __typeof__(&some[0]) dp_some_partial = (void *)dp_rebase(dp_some_partial_copy, &some[2], &some[0]);
        dp_fill_identity(DP_ADD, dp_some_partial_copy, dp_some_partial_count);
        dp_task_reduction dp_some_partial_record;
        dp_reduction_begin(&dp_some_partial_record, DP_ADDRESS(some[0]), 0,
            DP_ADDRESS(*dp_some_partial_part), dp_some_partial_copy, dp_some_partial_count * sizeof *dp_some_partial_copy);
        struct total dp_both_partial;
        add_reduction_initialise(&dp_both_partial, both);
        dp_task_reduction dp_both_partial_record;
        dp_reduction_begin(&dp_both_partial_record, DP_ADDRESS((*both)), 0,
            DP_ADDRESS((*both)), DP_ADDRESS(dp_both_partial), sizeof dp_both_partial);
        dp_taskgroup_begin();
#line 86
        count_leaves(9);
        for (int i = 0; i < 300; i++) {
          { /* omp task in_reduction(+ : some[2 : 3]) in_reduction(add : both) */
            struct reductions_task_1_data dp_data = {i, DP_REDUCED(some),
                DP_REDUCED(both)};
            dp_spawn(reductions_task_1, &dp_data, DP_TASK_DATA(dp_data));
          }
#line 94
        }
        dp_taskgroup_end();
        dp_combine(DP_ADD, &leaves, dp_leaves_partial);
        dp_reduction_end();
        dp_combine_array(DP_ADD, dp_some_partial_part, dp_some_partial_copy, dp_some_partial_count);
        dp_private_free(dp_some_partial_copy);
        dp_reduction_end();
        add_reduction_combine(both, &dp_both_partial);
        dp_reduction_end();
      }
    }
    dp_barrier();
  }
  dp_drain_tasks();
}

static void reductions_task_1(void *dp_arg) {
  const struct reductions_task_1_data *dp_data = dp_arg;
  int i = dp_data->i;
  const dp_size dp_some_count = (dp_size)3;
  __typeof__(&dp_data->some[2]) dp_some_part = &dp_data->some[2];
  __typeof__(dp_some_part) dp_some_copy = dp_private_alloc(dp_some_count * sizeof *dp_some_copy);
  DP_UNUSED __typeof__(&dp_data->some[0]) some = (void *)dp_rebase(dp_some_copy, &dp_data->some[2], &dp_data->some[0]);
  dp_fill_identity(DP_ADD, dp_some_copy, dp_some_count);
  dp_task_reduction dp_some_record;
  dp_reduction_begin(&dp_some_record, DP_ADDRESS(dp_data->some[0]),
      DP_ADDRESS(some[0]), 0, 0, 0);
  struct total both;
  add_reduction_initialise(&both, dp_data->both);
  dp_task_reduction dp_both_record;
  dp_reduction_begin(&dp_both_record, DP_ADDRESS((*dp_data->both)),
      DP_ADDRESS(both), 0, 0, 0);
#line 90
  some[2 + i % 3]++;
  { /* omp task in_reduction(add : both) in_reduction(+ : some[2 : 3]) */
    struct reductions_task_2_data dp_data = {DP_REDUCED(&both),
        DP_REDUCED(some)};
    dp_spawn(reductions_task_2, &dp_data, DP_TASK_DATA(dp_data));
  }
  dp_gang_lock();
  dp_combine_array(DP_ADD, DP_PARTIAL(dp_some_part), dp_some_copy, dp_some_count);
  dp_gang_unlock();
  dp_private_free(dp_some_copy);
  dp_reduction_end();
  dp_gang_lock();
  add_reduction_combine(DP_PARTIAL(dp_data->both), &both);
  dp_gang_unlock();
  dp_reduction_end();
}

static void reductions_task_2(void *dp_arg) {
  const struct reductions_task_2_data *dp_data = dp_arg;
  struct total both;
  add_reduction_initialise(&both, dp_data->both);
  const dp_size dp_some_count = (dp_size)3;
  __typeof__(&dp_data->some[2]) dp_some_part = &dp_data->some[2];
  __typeof__(dp_some_part) dp_some_copy = dp_private_alloc(dp_some_count * sizeof *dp_some_copy);
  DP_UNUSED __typeof__(&dp_data->some[0]) some = (void *)dp_rebase(dp_some_copy, &dp_data->some[2], &dp_data->some[0]);
  dp_fill_identity(DP_ADD, dp_some_copy, dp_some_count);
#line 92
  both.sum += both.base, some[4]++;
  dp_gang_lock();
  add_reduction_combine(DP_PARTIAL(dp_data->both), &both);
  dp_gang_unlock();
  dp_gang_lock();
  dp_combine_array(DP_ADD, DP_PARTIAL(dp_some_part), dp_some_copy, dp_some_count);
  dp_gang_unlock();
  dp_private_free(dp_some_copy);
}

static void reductions_parallel_3(void *dp_arg) {
  const struct reductions_parallel_3_data *dp_data = dp_arg;
  long sum = 0;
  const dp_size dp_bins_count = DP_EXTENT((*dp_data->bins));
  __typeof__(&(*dp_data->bins)[0]) dp_bins_part = &(*dp_data->bins)[0];
  long bins[6];
  __typeof__(dp_bins_part) dp_bins_copy = &bins[0];
  dp_fill_identity(DP_ADD, dp_bins_copy, dp_bins_count);
  long dp_sum_partial = 0;
  dp_task_reduction dp_sum_partial_record;
  dp_reduction_begin(&dp_sum_partial_record,
      DP_ADDRESS((*dp_data->sum)), DP_ADDRESS(sum),
      DP_ADDRESS((*dp_data->sum)), DP_ADDRESS(dp_sum_partial), sizeof dp_sum_partial);
  const dp_size dp_bins_partial_count = DP_EXTENT((*dp_data->bins));
  __typeof__(&(*dp_data->bins)[0]) dp_bins_partial_part = &(*dp_data->bins)[0];
  __typeof__(dp_bins_partial_part) dp_bins_partial_copy = dp_private_alloc(dp_bins_partial_count * sizeof *dp_bins_partial_copy);
  DP_UNUSED __typeof__(&(*dp_data->bins)[0]) dp_bins_partial = (void *)dp_bins_partial_copy;
  dp_fill_identity(DP_ADD, dp_bins_partial_copy, dp_bins_partial_count);
  dp_task_reduction dp_bins_partial_record;
  dp_reduction_begin(&dp_bins_partial_record,
      DP_ADDRESS((*dp_data->bins)[0]), DP_ADDRESS(bins[0]),
      DP_ADDRESS(*dp_bins_partial_part), dp_bins_partial_copy, dp_bins_partial_count * sizeof *dp_bins_partial_copy);
#line 102
  dp_range dp_mine = dp_static_range(0, N);
#line 102
  for (int i = (int)dp_mine.begin; i < (int)dp_mine.end; i++) {
    sum++;
    { /* omp task in_reduction(+ : sum, bins) */
      struct reductions_task_3_data dp_data = {DP_REDUCED(&sum),
          DP_REDUCED(&bins)};
      dp_spawn(reductions_task_3, &dp_data, DP_TASK_DATA(dp_data));
    }
#line 106
  }
  dp_drain_tasks();
  dp_reduce(DP_ADD, dp_data->sum, sum);
  dp_reduce_array(DP_ADD, dp_bins_part, dp_bins_copy, dp_bins_count);
  dp_reduce(DP_ADD, dp_data->sum, dp_sum_partial);
  dp_reduction_end();
  dp_reduce_array(DP_ADD, dp_bins_partial_part, dp_bins_partial_copy, dp_bins_partial_count);
  dp_private_free(dp_bins_partial_copy);
  dp_reduction_end();
}

static void reductions_task_3(void *dp_arg) {
  const struct reductions_task_3_data *dp_data = dp_arg;
  long sum = 0;
  const dp_size dp_bins_count = DP_EXTENT((*dp_data->bins));
  __typeof__(&(*dp_data->bins)[0]) dp_bins_part = &(*dp_data->bins)[0];
  long bins[6];
  __typeof__(dp_bins_part) dp_bins_copy = &bins[0];
  dp_fill_identity(DP_ADD, dp_bins_copy, dp_bins_count);
#line 105
  sum += 2, bins[0]++;
  dp_gang_lock();
  dp_combine(DP_ADD, DP_PARTIAL(dp_data->sum), sum);
  dp_gang_unlock();
  dp_gang_lock();
  dp_combine_array(DP_ADD, DP_PARTIAL(dp_bins_part), dp_bins_copy, dp_bins_count);
  dp_gang_unlock();
}

#line 110
int main(void) {
  shapes();
  reductions();
  return finish();
}
