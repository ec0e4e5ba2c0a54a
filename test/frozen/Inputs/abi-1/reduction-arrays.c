// Reductions over arrays, sections and single elements.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// FLAGS: -std=c99 -Wpedantic

#include <depragma/rt.h>
DP_TRANSLATED_FOR(DP_OPENMP | DP_OPENACC);

#line 5
#include "Inputs/check.h"
#include <stdlib.h>

struct through_pointer_parallel_1_data { int from; int count; long *bins; };
static void through_pointer_parallel_1(void *dp_arg);

#line 8
static void through_pointer(long *bins, int from, int count) {
  { /* omp parallel for num_threads(3) reduction(+ : bins[from : count]) */
    struct through_pointer_parallel_1_data dp_data = {from, count, bins};
    dp_parallel(through_pointer_parallel_1, &dp_data,
        dp_threads(3) | DP_BY_VALUE(dp_data));
  }
#line 12
}

static void through_pointer_parallel_1(void *dp_arg) {
  const struct through_pointer_parallel_1_data *dp_data = dp_arg;
  int from = dp_data->from;
  int count = dp_data->count;
  const dp_size dp_bins_count = (dp_size)count;
  __typeof__(&dp_data->bins[from]) dp_bins_part = &dp_data->bins[from];
  __typeof__(dp_bins_part) dp_bins_copy = dp_private_alloc(dp_bins_count * sizeof *dp_bins_copy);
  DP_UNUSED __typeof__(&dp_data->bins[0]) bins = (void *)dp_rebase(dp_bins_copy, &dp_data->bins[from], &dp_data->bins[0]);
  dp_fill_identity(DP_ADD, dp_bins_copy, dp_bins_count);
#line 10
  dp_range dp_mine = dp_static_range(0, 3 * count);
#line 10
  for (int i = (int)dp_mine.begin; i < (int)dp_mine.end; i++)
    bins[from + i % count] += i % count;
  dp_reduce_array(DP_ADD, dp_bins_part, dp_bins_copy, dp_bins_count);
  dp_private_free(dp_bins_copy);
}

#line 14
static void orphaned(double rows[][2], int count) {
  { /* omp for reduction(max : rows[0 : count][0 : 2]) */
    double (**dp_rows_original)[2] = &rows;
    const dp_size dp_rows_count = (dp_size)count * (dp_size)2;
    __typeof__(&(*dp_rows_original)[0][0]) dp_rows_part = &(*dp_rows_original)[0][0];
    __typeof__(dp_rows_part) dp_rows_copy = dp_private_alloc(dp_rows_count * sizeof *dp_rows_copy);
    DP_UNUSED __typeof__(&(*dp_rows_original)[0]) rows = (void *)dp_rows_copy;
    dp_fill_identity(DP_MAX, dp_rows_copy, dp_rows_count);
#line 16
    dp_range dp_mine = dp_static_range(0, 8);
#line 16
    for (int i = (int)dp_mine.begin; i < (int)dp_mine.end; i++)
      if (rows[i % count][1] < -i)
        rows[i % count][1] = -i;
    dp_reduce_array(DP_MAX, dp_rows_part, dp_rows_copy, dp_rows_count);
    dp_private_free(dp_rows_copy);
    dp_barrier();
  }
#line 19
}

struct main_parallel_1_data {
  int (*whole)[4];
  int (*grid)[3][2];
  int (*part)[6];
  int (*head)[3];
  int (*tail)[3];
  int (*one)[3];
  int (*cube)[3][4];
};
static void main_parallel_1(void *dp_arg);

struct main_parallel_2_data { double (*rows)[2]; };
static void main_parallel_2(void *dp_arg);

#line 21
int main(void) {
  int whole[4] = {1, 1, 1, 1}, grid[3][2] = {{0}}, part[6] = {9, 9, 1, 1, 9, 9};
  int head[3] = {0}, tail[3] = {0}, one[3] = {0}, cube[3][4] = {{0}};
  { /* omp parallel for num_threads(4) reduction(+ : whole, grid) reduction(* : part[2 : 2]) reduction(+ : head[ : 2], tail[1 : ], one[1], cube[1][1 : 2]) */
    struct main_parallel_1_data dp_data = {&whole, &grid, &part, &head,
        &tail, &one, &cube};
    dp_parallel(main_parallel_1, &dp_data,
        dp_threads(4) | DP_BY_VALUE(dp_data));
  }
#line 32
  CHECK_TEAM();
  CHECK(whole[0] == 13 && whole[3] == 22 && grid[2][1] == 4 && grid[2][0] == 0);
  CHECK(part[1] == 9 && part[2] == 64 && part[3] == 64 && part[4] == 9);
  CHECK(head[1] == 12 && tail[2] == 12 && one[1] == 12 && cube[1][2] == 12);

  long *bins = calloc(5010, sizeof *bins);
  through_pointer(bins, 5, 5000);
  for (int i = 0; i < 5010; i++)
    CHECK_EQ(bins[i], i >= 5 && i < 5005 ? 3 * (i - 5) : 0);
  free(bins);

  double rows[2][2] = {{-50, -50}, {-50, -50}};
  { /* omp parallel num_threads(3) */
    struct main_parallel_2_data dp_data = {rows};
    dp_parallel(main_parallel_2, &dp_data,
        dp_threads(3) | DP_BY_VALUE(dp_data));
  }
#line 46
  CHECK(rows[0][0] == -50 && rows[0][1] == 0 && rows[1][1] == -1);
  return finish();
}

static void main_parallel_1(void *dp_arg) {
  const struct main_parallel_1_data *dp_data = dp_arg;
  const dp_size dp_whole_count = DP_EXTENT((*dp_data->whole));
  __typeof__(&(*dp_data->whole)[0]) dp_whole_part = &(*dp_data->whole)[0];
  int whole[4];
  __typeof__(dp_whole_part) dp_whole_copy = &whole[0];
  dp_fill_identity(DP_ADD, dp_whole_copy, dp_whole_count);
  const dp_size dp_grid_count = DP_EXTENT((*dp_data->grid)) * DP_EXTENT((*dp_data->grid)[0]);
  __typeof__(&(*dp_data->grid)[0][0]) dp_grid_part = &(*dp_data->grid)[0][0];
  int grid[3][2];
  __typeof__(dp_grid_part) dp_grid_copy = &grid[0][0];
  dp_fill_identity(DP_ADD, dp_grid_copy, dp_grid_count);
  const dp_size dp_part_count = (dp_size)2;
  __typeof__(&(*dp_data->part)[2]) dp_part_part = &(*dp_data->part)[2];
  __typeof__(dp_part_part) dp_part_copy = dp_private_alloc(dp_part_count * sizeof *dp_part_copy);
  DP_UNUSED __typeof__(&(*dp_data->part)[0]) part = (void *)dp_rebase(dp_part_copy, &(*dp_data->part)[2], &(*dp_data->part)[0]);
  dp_fill_identity(DP_MUL, dp_part_copy, dp_part_count);
  const dp_size dp_head_count = (dp_size)2;
  __typeof__(&(*dp_data->head)[0]) dp_head_part = &(*dp_data->head)[0];
  __typeof__(dp_head_part) dp_head_copy = dp_private_alloc(dp_head_count * sizeof *dp_head_copy);
  DP_UNUSED __typeof__(&(*dp_data->head)[0]) head = (void *)dp_head_copy;
  dp_fill_identity(DP_ADD, dp_head_copy, dp_head_count);
  const dp_size dp_tail_count = (DP_EXTENT((*dp_data->tail)) - (dp_size)1);
  __typeof__(&(*dp_data->tail)[1]) dp_tail_part = &(*dp_data->tail)[1];
  __typeof__(dp_tail_part) dp_tail_copy = dp_private_alloc(dp_tail_count * sizeof *dp_tail_copy);
  DP_UNUSED __typeof__(&(*dp_data->tail)[0]) tail = (void *)dp_rebase(dp_tail_copy, &(*dp_data->tail)[1], &(*dp_data->tail)[0]);
  dp_fill_identity(DP_ADD, dp_tail_copy, dp_tail_count);
  const dp_size dp_one_count = 1;
  __typeof__(&(*dp_data->one)[1]) dp_one_part = &(*dp_data->one)[1];
  __typeof__(dp_one_part) dp_one_copy = dp_private_alloc(dp_one_count * sizeof *dp_one_copy);
  DP_UNUSED __typeof__(&(*dp_data->one)[0]) one = (void *)dp_rebase(dp_one_copy, &(*dp_data->one)[1], &(*dp_data->one)[0]);
  dp_fill_identity(DP_ADD, dp_one_copy, dp_one_count);
  const dp_size dp_cube_count = (dp_size)2;
  __typeof__(&(*dp_data->cube)[1][1]) dp_cube_part = &(*dp_data->cube)[1][1];
  __typeof__(dp_cube_part) dp_cube_copy = dp_private_alloc(dp_cube_count * sizeof *dp_cube_copy);
  DP_UNUSED __typeof__(&(*dp_data->cube)[0]) cube = (void *)dp_rebase(dp_cube_copy, &(*dp_data->cube)[1][1], &(*dp_data->cube)[0]);
  dp_fill_identity(DP_ADD, dp_cube_copy, dp_cube_count);
#line 26
  dp_range dp_mine = dp_static_range(0, 12);
#line 26
  for (int i = (int)dp_mine.begin; i < (int)dp_mine.end; i++) {
    note_thread();
    whole[i % 4] += i, grid[i % 3][1]++, part[2 + i % 2] *= 2;
    head[1]++, tail[2]++, one[1]++, cube[1][2]++;
    CHECK_EQ(sizeof whole + sizeof grid, 10 * sizeof(int));
  }
  dp_reduce_array(DP_ADD, dp_whole_part, dp_whole_copy, dp_whole_count);
  dp_reduce_array(DP_ADD, dp_grid_part, dp_grid_copy, dp_grid_count);
  dp_reduce_array(DP_MUL, dp_part_part, dp_part_copy, dp_part_count);
  dp_private_free(dp_part_copy);
  dp_reduce_array(DP_ADD, dp_head_part, dp_head_copy, dp_head_count);
  dp_private_free(dp_head_copy);
  dp_reduce_array(DP_ADD, dp_tail_part, dp_tail_copy, dp_tail_count);
  dp_private_free(dp_tail_copy);
  dp_reduce_array(DP_ADD, dp_one_part, dp_one_copy, dp_one_count);
  dp_private_free(dp_one_copy);
  dp_reduce_array(DP_ADD, dp_cube_part, dp_cube_copy, dp_cube_count);
  dp_private_free(dp_cube_copy);
}

static void main_parallel_2(void *dp_arg) {
  const struct main_parallel_2_data *dp_data = dp_arg;
  double (*rows)[2] = dp_data->rows;
#line 45
  orphaned(rows, 2);
}
