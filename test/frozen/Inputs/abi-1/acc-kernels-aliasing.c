// Under `kernels`, pointers are compared at run time, and overlap keeps the order.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// FLAGS: -fopenacc
// DEVICES: host separate

#include <depragma/rt.h>
DP_TRANSLATED_FOR(DP_OPENMP | DP_OPENACC);

#line 6
#include "Inputs/device.h"

struct increment_kernels_1_data {
  int *to;
  const int *from;
  unsigned long *who;
  int *n;
};
static void increment_kernels_1(void *dp_arg);

struct increment_loop_1_data {
  unsigned long *who;
  int n;
  int *to;
  const int *from;
};
static void increment_loop_1(void *dp_arg);

#line 8
static void increment(int n, int *to, const int *from) {
  { /* acc kernels present(to[:n], from[:n]) */
    dp_offload dp_on = dp_acc_device(DP_HERE, 1, DP_SYNC);
    const dp_map dp_maps[] = {
      DP_SECTION(DP_PRESENT, to, 0, n),
      DP_SECTION(DP_PRESENT, from, 0, n),
      DP_OBJECT(DP_TO | DP_IMPLICIT | DP_READ_ONLY, n),
      DP_OBJECT(DP_TO | DP_FROM | DP_IMPLICIT, who),
    };
    dp_map_begin(&dp_on, dp_maps, 4);
    struct increment_kernels_1_data dp_data = {dp_on_device(&dp_on, to),
        dp_on_device(&dp_on, from), dp_on_device(&dp_on, who),
        dp_on_device(&dp_on, &n)};
    dp_run(&dp_on, increment_kernels_1, &dp_data, sizeof dp_data,
        dp_gangs(1));
    dp_map_end(&dp_on);
  }
#line 12
}

static void increment_kernels_1(void *dp_arg) {
  const struct increment_kernels_1_data *dp_data = dp_arg;
  int *to = dp_data->to;
  const int *from = dp_data->from;
  unsigned long *who = dp_data->who;
  int n = *dp_data->n;
  { /* a loop with independent iterations */
    const int dp_if =
      DP_APART(to, 0, (dp_index)n - 1, from, 0, (dp_index)n - 1) &&
      DP_APART(who, 0, (dp_index)n - 1, from, 0, (dp_index)n - 1) &&
      DP_APART(to, 0, (dp_index)n - 1, who, 0, (dp_index)n - 1);
    struct increment_loop_1_data dp_data = {who, n, to, from};
    dp_parallel(increment_loop_1, &dp_data,
        (dp_if ? DP_DEFAULT_THREADS : DP_ONE_THREAD) | DP_BY_VALUE(dp_data));
  }
}

static void increment_loop_1(void *dp_arg) {
  const struct increment_loop_1_data *dp_data = dp_arg;
  unsigned long *who = dp_data->who;
  int n = dp_data->n;
  int *to = dp_data->to;
  const int *from = dp_data->from;
#line 10
  dp_range dp_mine = dp_static_range(0, n);
#line 10
  for (int i = (int)dp_mine.begin; i < (int)dp_mine.end; i++)
    to[i] = from[i] + 1, who[i] = thread_id();
}

struct stride_kernels_1_data { int *a; unsigned long *who; int *n; int *step; };
static void stride_kernels_1(void *dp_arg);

struct stride_loop_1_data { unsigned long *who; int n; int step; int *a; };
static void stride_loop_1(void *dp_arg);

#line 14
static void stride(int n, int step, int *a) {
  { /* acc kernels */
    dp_offload dp_on = dp_acc_device(DP_HERE, 1, DP_SYNC);
    const dp_map dp_maps[] = {
      DP_OBJECT(DP_TO | DP_IMPLICIT | DP_READ_ONLY, n),
      DP_OBJECT(DP_TO | DP_IMPLICIT | DP_READ_ONLY, step),
      DP_OBJECT(DP_TO | DP_FROM | DP_IMPLICIT, who),
    };
    dp_map_begin(&dp_on, dp_maps, 3);
    struct stride_kernels_1_data dp_data = {dp_on_device(&dp_on, a),
        dp_on_device(&dp_on, who), dp_on_device(&dp_on, &n),
        dp_on_device(&dp_on, &step)};
    dp_run(&dp_on, stride_kernels_1, &dp_data, sizeof dp_data,
        dp_gangs(1));
    dp_map_end(&dp_on);
  }
#line 18
}

static void stride_kernels_1(void *dp_arg) {
  const struct stride_kernels_1_data *dp_data = dp_arg;
  int *a = dp_data->a;
  unsigned long *who = dp_data->who;
  int n = *dp_data->n;
  int step = *dp_data->step;
  { /* a loop with independent iterations */
    const int dp_if =
      (dp_index)step >= 1 &&
      DP_APART(a, 0, (dp_index)n * (dp_index)step - (dp_index)step, who, 0, (dp_index)n - 1);
    struct stride_loop_1_data dp_data = {who, n, step, a};
    dp_parallel(stride_loop_1, &dp_data,
        (dp_if ? DP_DEFAULT_THREADS : DP_ONE_THREAD) | DP_BY_VALUE(dp_data));
  }
}

static void stride_loop_1(void *dp_arg) {
  const struct stride_loop_1_data *dp_data = dp_arg;
  unsigned long *who = dp_data->who;
  int n = dp_data->n;
  int step = dp_data->step;
  int *a = dp_data->a;
#line 16
  dp_range dp_mine = dp_static_range(0, n);
#line 16
  for (int i = (int)dp_mine.begin; i < (int)dp_mine.end; i++)
    a[i * step] += 1, who[i] = thread_id();
}

struct add_first_kernels_1_data {
  int *to;
  const int *from;
  unsigned long *who;
};
static void add_first_kernels_1(void *dp_arg);

struct add_first_loop_1_data { unsigned long *who; int *to; const int *from; };
static void add_first_loop_1(void *dp_arg);

#line 20
static void add_first(int *restrict to, const int *restrict from) {
  { /* acc kernels */
    dp_offload dp_on = dp_acc_device(DP_HERE, 1, DP_SYNC);
    const dp_map dp_maps[] = {DP_OBJECT(DP_TO | DP_FROM | DP_IMPLICIT, who)};
    dp_map_begin(&dp_on, dp_maps, 1);
    struct add_first_kernels_1_data dp_data = {dp_on_device(&dp_on, to),
        dp_on_device(&dp_on, from), dp_on_device(&dp_on, who)};
    dp_run(&dp_on, add_first_kernels_1, &dp_data, sizeof dp_data,
        dp_gangs(1));
    dp_map_end(&dp_on);
  }
#line 24
}

static void add_first_kernels_1(void *dp_arg) {
  const struct add_first_kernels_1_data *dp_data = dp_arg;
  int *to = dp_data->to;
  const int *from = dp_data->from;
  unsigned long *who = dp_data->who;
  { /* a loop with independent iterations */
    struct add_first_loop_1_data dp_data = {who, to, from};
    dp_parallel(add_first_loop_1, &dp_data,
        DP_DEFAULT_THREADS | DP_BY_VALUE(dp_data));
  }
}

static void add_first_loop_1(void *dp_arg) {
  const struct add_first_loop_1_data *dp_data = dp_arg;
  unsigned long *who = dp_data->who;
  int *to = dp_data->to;
  const int *from = dp_data->from;
#line 22
  int dp_i_first = N - 1;
#line 22
  const dp_index dp_i_trips = DP_TRIPS(dp_i_first, >=, 0, -1);
  dp_range dp_mine = dp_static_range(0, dp_i_trips);
  int dp_i_end = DP_ADVANCE(dp_i_first, dp_mine.end, -1);
#line 22
  for (int i = DP_ADVANCE(dp_i_first, dp_mine.begin, -1); i > dp_i_end; i--)
    to[i] += *from, who[i] = thread_id();
}

struct sum_into_kernels_1_data { int *total; const int *a; };
static void sum_into_kernels_1(void *dp_arg);

#line 26
static void sum_into(int *total, const int *a) {
  { /* acc kernels */
    dp_offload dp_on = dp_acc_device(DP_HERE, 1, DP_SYNC);
    struct sum_into_kernels_1_data dp_data = {dp_on_device(&dp_on, total),
        dp_on_device(&dp_on, a)};
    dp_run(&dp_on, sum_into_kernels_1, &dp_data, sizeof dp_data,
        dp_gangs(1));
  }
#line 30
}

static void sum_into_kernels_1(void *dp_arg) {
  const struct sum_into_kernels_1_data *dp_data = dp_arg;
  int *total = dp_data->total;
  const int *a = dp_data->a;
#line 28
  for (int i = 0; i < N; i++)
    *total += a[i];
}

int main(void) {
  int a[2 * N] = {0};
  { /* acc data copy(a) */
    (void)a;
    dp_offload dp_on = dp_acc_device(DP_HERE, 1, DP_SYNC);
    const dp_map dp_maps[] = {DP_OBJECT(DP_TO | DP_FROM, a)};
    dp_map_begin(&dp_on, dp_maps, 1);
#line 36
    increment(N, a + N, a);
    CHECK_SPREAD();
    CHECK_BY_DEVICE(a[N], 1, 0);
    increment(N, a + 1, a);
    CHECK_ONE_THREAD();
    // The ranges have one element in common.
    increment(N, a + N - 1, a);
    CHECK_ONE_THREAD();
    dp_map_end(&dp_on);
  }
#line 45
  CHECK_EACH(a + N - 1, N, at < N - 1 ? at + 1 : 2);

  memset(a, 0, sizeof a);
  { /* acc data copy(a) */
    (void)a;
    dp_offload dp_on = dp_acc_device(DP_HERE, 1, DP_SYNC);
    const dp_map dp_maps[] = {DP_OBJECT(DP_TO | DP_FROM, a)};
    dp_map_begin(&dp_on, dp_maps, 1);
#line 50
    stride(N, 0, a);
    CHECK_ONE_THREAD();
    add_first(a + N, a);
    CHECK_SPREAD();
    sum_into(a + N + 1, a + N);
    dp_map_end(&dp_on);
  }
#line 56
  CHECK(a[0] == N && a[2 * N - 1] == N);
  CHECK_EQ(a[N + 1], 4 * N + (N - 2) * N);
  return finish();
}
