// Reductions with each operator, of arrays and complex numbers, and at each level.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// FLAGS: -fopenacc
// DEVICES: host separate

#include <depragma/rt.h>
DP_TRANSLATED_FOR(DP_OPENMP | DP_OPENACC);
DP_DECLARE_LAUNCHER(main_parallel_1_cuda_997db162bf);
DP_DECLARE_LAUNCHER(main_parallel_2_cuda_92fec10e91);
DP_DECLARE_LAUNCHER(main_parallel_3_cuda_2f0c8bb8e9);
DP_DECLARE_LAUNCHER(main_parallel_4_cuda_8c778e15c1);
DP_DECLARE_LAUNCHER(main_parallel_5_cuda_7895896583);

#line 6
#include "Inputs/device.h"
#include <complex.h>

struct main_parallel_1_data {
  unsigned long *who;
  int *sum;
  _Complex double *turn;
  int *less;
  int *high;
  int *low;
  int *all;
  int *any;
  unsigned int *both;
  unsigned int *either;
  unsigned int *odd;
  double *product;
};
static void main_parallel_1(void *dp_arg);

struct main_parallel_2_data { int (*bins)[4]; int *part; };
static void main_parallel_2(void *dp_arg);

struct main_parallel_3_data { int *gangs; };
static void main_parallel_3(void *dp_arg);

struct main_parallel_4_data { long *total; };
static void main_parallel_4(void *dp_arg);

struct main_parallel_5_data { long *total; };
static void main_parallel_5(void *dp_arg);

#line 9
int main(void) {
  int sum = 1, less = 0, high = -5, low = 500, all = 1, any = 0;
  unsigned both = ~0u, either = 0, odd = 0;
  double product = 3;
  double complex turn = 1;
  { /* acc parallel loop reduction(+ : sum, turn) reduction(- : less) reduction(max : high) reduction(min : low) reduction(&& : all) reduction(|| : any) reduction(& : both) reduction(| : either) reduction(^ : odd) reduction(* : product) */
    dp_offload dp_on = dp_acc_device(DP_HERE, 1, DP_SYNC);
    const dp_map dp_maps[] = {
      DP_OBJECT(DP_TO | DP_FROM | DP_IMPLICIT, sum),
      DP_OBJECT(DP_TO | DP_FROM | DP_IMPLICIT, turn),
      DP_OBJECT(DP_TO | DP_FROM | DP_IMPLICIT, less),
      DP_OBJECT(DP_TO | DP_FROM | DP_IMPLICIT, high),
      DP_OBJECT(DP_TO | DP_FROM | DP_IMPLICIT, low),
      DP_OBJECT(DP_TO | DP_FROM | DP_IMPLICIT, all),
      DP_OBJECT(DP_TO | DP_FROM | DP_IMPLICIT, any),
      DP_OBJECT(DP_TO | DP_FROM | DP_IMPLICIT, both),
      DP_OBJECT(DP_TO | DP_FROM | DP_IMPLICIT, either),
      DP_OBJECT(DP_TO | DP_FROM | DP_IMPLICIT, odd),
      DP_OBJECT(DP_TO | DP_FROM | DP_IMPLICIT, product),
      DP_OBJECT(DP_TO | DP_FROM | DP_IMPLICIT, who),
    };
    dp_map_begin(&dp_on, dp_maps, 12);
    const dp_grid dp_shape = dp_gangs(DP_ALL_CORES);
    const dp_host_variable dp_variables[] = {
        DP_VARIABLE(sum), DP_VARIABLE(less), DP_VARIABLE(turn),
            DP_VARIABLE(high), DP_VARIABLE(low), DP_VARIABLE(all),
            DP_VARIABLE(any), DP_VARIABLE(both), DP_VARIABLE(either),
            DP_VARIABLE(odd), DP_VARIABLE(product), DP_VARIABLE(who)};
    if (!dp_cuda_run(&dp_on, main_parallel_1_cuda_997db162bf, dp_variables, 12, dp_shape)) {
      struct main_parallel_1_data dp_data = {dp_on_device(&dp_on, who),
          dp_on_device(&dp_on, &sum), dp_on_device(&dp_on, &turn),
          dp_on_device(&dp_on, &less), dp_on_device(&dp_on, &high),
          dp_on_device(&dp_on, &low), dp_on_device(&dp_on, &all),
          dp_on_device(&dp_on, &any), dp_on_device(&dp_on, &both),
          dp_on_device(&dp_on, &either), dp_on_device(&dp_on, &odd),
          dp_on_device(&dp_on, &product)};
      dp_run(&dp_on, main_parallel_1, &dp_data, sizeof dp_data, dp_shape);
    }
    dp_map_end(&dp_on);
  }
#line 27
  CHECK_SPREAD();
  CHECK(sum == 4561 && less == -4560 && high == -1 && low == 7 && all && any);
  CHECK(both == 256 && either == 127 && odd == N && product == 24);
  CHECK(turn == N + 1 + 2 * N * I);

  int bins[4] = {1, 1, 1, 1}, store[6] = {0}, *part = store;
  { /* acc parallel loop reduction(+ : bins, part[2 : 3]) */
    dp_offload dp_on = dp_acc_device(DP_HERE, 1, DP_SYNC);
    const dp_map dp_maps[] = {
      DP_OBJECT(DP_TO | DP_FROM | DP_IMPLICIT, bins),
      DP_SECTION(DP_TO | DP_FROM | DP_IMPLICIT, part, 2, 3),
    };
    dp_map_begin(&dp_on, dp_maps, 2);
    const dp_grid dp_shape = dp_gangs(DP_ALL_CORES);
    const dp_host_variable dp_variables[] = {
        DP_VARIABLE(bins), DP_VARIABLE(part)};
    if (!dp_cuda_run(&dp_on, main_parallel_2_cuda_92fec10e91, dp_variables, 2, dp_shape)) {
      struct main_parallel_2_data dp_data = {dp_on_device(&dp_on, &bins),
          dp_on_device(&dp_on, part)};
      dp_run(&dp_on, main_parallel_2, &dp_data, sizeof dp_data, dp_shape);
    }
    dp_map_end(&dp_on);
  }
#line 36
  CHECK_EACH(bins, 4, N / 4 + 1);
  CHECK_EACH(store, 6, at >= 2 && at < 5 ? N / 3 : 0);

  int gangs = 10;
  { /* acc parallel num_gangs(7) reduction(+ : gangs) */
    dp_offload dp_on = dp_acc_device(DP_HERE, 1, DP_SYNC);
    const dp_map dp_maps[] = {DP_OBJECT(DP_TO | DP_FROM | DP_IMPLICIT, gangs)};
    dp_map_begin(&dp_on, dp_maps, 1);
    const dp_grid dp_shape = dp_gangs(7);
    const dp_host_variable dp_variables[] = {
        DP_VARIABLE(gangs)};
    if (!dp_cuda_run(&dp_on, main_parallel_3_cuda_2f0c8bb8e9, dp_variables, 1, dp_shape)) {
      struct main_parallel_3_data dp_data = {dp_on_device(&dp_on, &gangs)};
      dp_run(&dp_on, main_parallel_3, &dp_data, sizeof dp_data, dp_shape);
    }
    dp_map_end(&dp_on);
  }
#line 42
  CHECK_EQ(gangs, 17);

  long total = 5;
  { /* acc parallel copy(total) */
    dp_offload dp_on = dp_acc_device(DP_HERE, 1, DP_SYNC);
    const dp_map dp_maps[] = {DP_OBJECT(DP_TO | DP_FROM, total)};
    dp_map_begin(&dp_on, dp_maps, 1);
    const dp_grid dp_shape = dp_gangs(DP_ALL_CORES);
    const dp_host_variable dp_variables[] = {
        DP_VARIABLE(total)};
    if (!dp_cuda_run(&dp_on, main_parallel_4_cuda_8c778e15c1, dp_variables, 1, dp_shape)) {
      struct main_parallel_4_data dp_data = {dp_on_device(&dp_on, &total)};
      dp_run(&dp_on, main_parallel_4, &dp_data, sizeof dp_data, dp_shape);
    }
    dp_map_end(&dp_on);
  }
#line 51
  CHECK_EQ(total, 5 + 45 * N);

  // The result goes to the copy that is present.
  total = 0;
  { /* acc data copy(total) */
    dp_offload dp_on = dp_acc_device(DP_HERE, 1, DP_SYNC);
    const dp_map dp_maps[] = {DP_OBJECT(DP_TO | DP_FROM, total)};
    dp_map_begin(&dp_on, dp_maps, 1);
    { /* acc parallel loop reduction(+ : total) */
      dp_offload dp_on = dp_acc_device(DP_HERE, 1, DP_SYNC);
      const dp_map dp_maps[] = {DP_OBJECT(DP_TO | DP_FROM | DP_IMPLICIT, total)};
      dp_map_begin(&dp_on, dp_maps, 1);
      const dp_grid dp_shape = dp_gangs(DP_ALL_CORES);
      const dp_host_variable dp_variables[] = {
          DP_VARIABLE(total)};
      if (!dp_cuda_run(&dp_on, main_parallel_5_cuda_7895896583, dp_variables, 1, dp_shape)) {
        struct main_parallel_5_data dp_data = {dp_on_device(&dp_on, &total)};
        dp_run(&dp_on, main_parallel_5, &dp_data, sizeof dp_data, dp_shape);
      }
      dp_map_end(&dp_on);
    }
#line 60
    CHECK_BY_DEVICE(total, N, 0);
    dp_map_end(&dp_on);
  }
#line 62
  CHECK_EQ(total, N);
  return finish();
}

static void main_parallel_1(void *dp_arg) {
  const struct main_parallel_1_data *dp_data = dp_arg;
  unsigned long *who = dp_data->who;
  int sum = 0;
  _Complex double turn = 0;
  int less = 0;
  int high = DP_IDENTITY(DP_MAX, high);
  int low = DP_IDENTITY(DP_MIN, low);
  int all = 1;
  int any = 0;
  unsigned int both = DP_IDENTITY(DP_BIT_AND, both);
  unsigned int either = 0;
  unsigned int odd = 0;
  double product = 1;
#line 18
  dp_range dp_mine = dp_gang_range(0, N);
#line 18
  for (int i = (int)dp_mine.begin; i < (int)dp_mine.end; i++) {
    sum += i, less -= i, turn += 1 + 2 * I;
    high = -i - 1 > high ? -i - 1 : high;
    low = i + 7 < low ? i + 7 : low;
    all = all && i < N, any = any || i == 70;
    both &= i | 256, either |= i, odd ^= i + 1;
    product *= i % 32 ? 1 : 2;
    who[i] = thread_id();
  }
  dp_gang_reduce(DP_ADD, dp_data->sum, sum);
  dp_gang_reduce(DP_ADD, dp_data->turn, turn);
  dp_gang_reduce(DP_ADD, dp_data->less, less);
  dp_gang_reduce(DP_MAX, dp_data->high, high);
  dp_gang_reduce(DP_MIN, dp_data->low, low);
  dp_gang_reduce(DP_AND, dp_data->all, all);
  dp_gang_reduce(DP_OR, dp_data->any, any);
  dp_gang_reduce(DP_BIT_AND, dp_data->both, both);
  dp_gang_reduce(DP_BIT_OR, dp_data->either, either);
  dp_gang_reduce(DP_BIT_XOR, dp_data->odd, odd);
  dp_gang_reduce(DP_MUL, dp_data->product, product);
}

static void main_parallel_2(void *dp_arg) {
  const struct main_parallel_2_data *dp_data = dp_arg;
  const dp_size dp_bins_count = DP_EXTENT((*dp_data->bins));
  __typeof__(&(*dp_data->bins)[0]) dp_bins_part = &(*dp_data->bins)[0];
  int bins[4];
  __typeof__(dp_bins_part) dp_bins_copy = &bins[0];
  dp_fill_identity(DP_ADD, dp_bins_copy, dp_bins_count);
  const dp_size dp_part_count = (dp_size)3;
  __typeof__(&dp_data->part[2]) dp_part_part = &dp_data->part[2];
  __typeof__(dp_part_part) dp_part_copy = dp_private_alloc(dp_part_count * sizeof *dp_part_copy);
  DP_UNUSED __typeof__(&dp_data->part[0]) part = (void *)dp_rebase(dp_part_copy, &dp_data->part[2], &dp_data->part[0]);
  dp_fill_identity(DP_ADD, dp_part_copy, dp_part_count);
#line 34
  dp_range dp_mine = dp_gang_range(0, N);
#line 34
  for (int i = (int)dp_mine.begin; i < (int)dp_mine.end; i++)
    bins[i % 4]++, part[2 + i % 3]++;
  dp_gang_lock();
  dp_combine_array(DP_ADD, dp_bins_part, dp_bins_copy, dp_bins_count);
  dp_gang_unlock();
  dp_gang_lock();
  dp_combine_array(DP_ADD, dp_part_part, dp_part_copy, dp_part_count);
  dp_gang_unlock();
  dp_private_free(dp_part_copy);
}

static void main_parallel_3(void *dp_arg) {
  const struct main_parallel_3_data *dp_data = dp_arg;
  int gangs = 0;
#line 41
  gangs++;
  dp_gang_reduce(DP_ADD, dp_data->gangs, gangs);
}

static void main_parallel_4(void *dp_arg) {
  const struct main_parallel_4_data *dp_data = dp_arg;
  long *total = dp_data->total;
  { /* acc loop gang reduction(+ : total) */
    long *dp_total_original = total;
    long total = 0;
#line 47
    dp_range dp_mine = dp_gang_range(0, N);
#line 47
    for (int i = (int)dp_mine.begin; i < (int)dp_mine.end; i++)
      /* acc loop vector reduction(+ : total) */
      DP_SIMD(reduction(+ : total))
#line 49
      for (int j = 0; j < 10; j++)
        total += j;
    dp_gang_reduce(DP_ADD, dp_total_original, total);
  }
}

static void main_parallel_5(void *dp_arg) {
  const struct main_parallel_5_data *dp_data = dp_arg;
  long total = 0;
  dp_range dp_mine = dp_gang_range(0, N);
#line 58
  for (int i = (int)dp_mine.begin; i < (int)dp_mine.end; i++)
    total++;
  dp_gang_reduce(DP_ADD, dp_data->total, total);
}
