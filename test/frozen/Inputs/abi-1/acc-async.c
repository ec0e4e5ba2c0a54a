// Queues run beside the host, in order, with the values at the time of the launch.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// FLAGS: -fopenacc
// DEVICES: host separate

#include <depragma/rt.h>
DP_TRANSLATED_FOR(DP_OPENMP | DP_OPENACC);

#line 6
#include "Inputs/device.h"
#include <openacc.h>

struct append_digit_parallel_1_data { long *a; int digit; int (*digits)[1]; };
static void append_digit_parallel_1(void *dp_arg);

#line 9
static void append_digit(long *a, int digit) {
  int digits[1] = {digit};
  { /* acc parallel loop present(a[:N]) firstprivate(digits) async(1) */
    dp_offload dp_on = dp_acc_device(DP_HERE, 1, 1);
    const dp_map dp_maps[] = {
      DP_SECTION(DP_PRESENT, a, 0, N),
      DP_OBJECT(DP_FIRSTPRIVATE, digits),
    };
    dp_map_begin(&dp_on, dp_maps, 2);
    struct append_digit_parallel_1_data dp_data = {dp_on_device(&dp_on, a),
        digit, dp_snapshot(&dp_on, &digits)};
    dp_run(&dp_on, append_digit_parallel_1, &dp_data, sizeof dp_data,
        dp_gangs(DP_ALL_CORES));
    dp_map_end(&dp_on);
  }
#line 14
}

static void append_digit_parallel_1(void *dp_arg) {
  const struct append_digit_parallel_1_data *dp_data = dp_arg;
  long *a = dp_data->a;
  int digit = dp_data->digit;
  int digits[1];
  DP_ASSIGN(digits, DP_ADDRESS(*dp_data->digits));
#line 12
  dp_range dp_mine = dp_gang_range(0, N);
#line 12
  for (int i = (int)dp_mine.begin; i < (int)dp_mine.end; i++)
    a[i] = 10 * a[i] + (i % 2 ? digit : digits[0]);
}

struct main_serial_1_data { int *gate; };
static void main_serial_1(void *dp_arg);

struct main_kernels_1_data { long *a; long *b; };
static void main_kernels_1(void *dp_arg);

struct main_loop_1_data { long *a; long *b; };
static void main_loop_1(void *dp_arg);

struct main_parallel_1_data { unsigned long *who; long *a; long *sum; };
static void main_parallel_1(void *dp_arg);

#line 16
int main(void) {
  long a[N] = {0}, b[N] = {0};
  // A device on the CPU shares it, and holds queue 1 until the host opens it.
  int open = is_gpu(), *gate = acc_malloc(sizeof *gate);
  acc_memcpy_to_device(gate, &open, sizeof open);
  { /* acc enter data copyin(a) create(b) */
    (void)a, (void)b;
    dp_offload dp_on = dp_acc_device(DP_HERE, 1, DP_SYNC);
    const dp_map dp_maps[] = {
      DP_OBJECT(DP_TO, a),
      DP_OBJECT(DP_ALLOC, b),
    };
    dp_map_enter(&dp_on, dp_maps, 2);
  }
  { /* acc serial deviceptr(gate) async(1) */
    dp_offload dp_on = dp_acc_device(DP_HERE, 1, 1);
    struct main_serial_1_data dp_data = {gate};
    dp_run(&dp_on, main_serial_1, &dp_data, sizeof dp_data, dp_gangs(1));
  }
#line 25
  for (int digit = 1; digit <= 5; digit++)
    append_digit(a, digit);
  { /* acc wait(1) async(2) */
    dp_offload dp_on = dp_acc_device(DP_HERE, 1, 2);
    dp_acc_wait(&dp_on, 1);
  }
  { /* acc kernels async(2) */
    dp_offload dp_on = dp_acc_device(DP_HERE, 1, 2);
    const dp_map dp_maps[] = {
      DP_OBJECT(DP_TO | DP_FROM | DP_IMPLICIT, b),
      DP_OBJECT(DP_TO | DP_FROM | DP_IMPLICIT, a),
    };
    dp_map_begin(&dp_on, dp_maps, 2);
    struct main_kernels_1_data dp_data = {dp_on_device(&dp_on, a),
        dp_on_device(&dp_on, b)};
    dp_run(&dp_on, main_kernels_1, &dp_data, sizeof dp_data, dp_gangs(1));
    dp_map_end(&dp_on);
  }
  { /* acc update self(b) async(3) wait(queues : 2) */
    (void)b;
    dp_offload dp_on = dp_acc_device(DP_HERE, 1, 3);
    dp_acc_wait(&dp_on, 2);
    const dp_map dp_maps[] = {DP_OBJECT(DP_FROM, b)};
    dp_map_update(&dp_on, dp_maps, 1);
  }
#line 32
  if (!open) {
    CHECK(!acc_async_test(1) && !acc_async_test(3) && b[0] == 0);
    __atomic_store_n(gate, 1, __ATOMIC_RELEASE);
  }
  { /* acc wait(3) */
    dp_offload dp_on = dp_acc_device(DP_HERE, 1, DP_SYNC);
    dp_acc_wait(&dp_on, 3);
  }
#line 37
  CHECK_EACH(b, N, 12345 + at);
  CHECK_BY_DEVICE(a[0], 12345, 0);

  long sum = 0;
  { /* acc set default_async(4) */
    dp_acc_set_default_queue(4);
  }
  { /* acc parallel loop async reduction(+ : sum) */
    dp_offload dp_on = dp_acc_device(DP_HERE, 1, DP_DEFAULT_QUEUE);
    const dp_map dp_maps[] = {
      DP_OBJECT(DP_TO | DP_FROM | DP_IMPLICIT, sum),
      DP_OBJECT(DP_TO | DP_FROM | DP_IMPLICIT, a),
      DP_OBJECT(DP_TO | DP_FROM | DP_IMPLICIT, who),
    };
    dp_map_begin(&dp_on, dp_maps, 3);
    struct main_parallel_1_data dp_data = {dp_on_device(&dp_on, who),
        dp_on_device(&dp_on, a), dp_on_device(&dp_on, &sum)};
    dp_run(&dp_on, main_parallel_1, &dp_data, sizeof dp_data,
        dp_gangs(DP_ALL_CORES));
    dp_map_end(&dp_on);
  }
  { /* acc exit data copyout(a) delete(b) async */
    (void)a, (void)b;
    dp_offload dp_on = dp_acc_device(DP_HERE, 1, DP_DEFAULT_QUEUE);
    const dp_map dp_maps[] = {
      DP_OBJECT(DP_FROM, a),
      DP_OBJECT(DP_ALLOC, b),
    };
    dp_map_exit(&dp_on, dp_maps, 2);
  }
#line 46
  acc_wait(4);
  CHECK_SPREAD();
  CHECK(sum == 12345 * N && a[0] == 12345 && acc_async_test_all());
  acc_free(gate);
  return finish();
}

static void main_serial_1(void *dp_arg) {
  const struct main_serial_1_data *dp_data = dp_arg;
  int *gate = dp_data->gate;
#line 23
  while (!__atomic_load_n(gate, __ATOMIC_ACQUIRE))
    continue;
}

static void main_kernels_1(void *dp_arg) {
  const struct main_kernels_1_data *dp_data = dp_arg;
  long *a = dp_data->a;
  long *b = dp_data->b;
  { /* a loop with independent iterations */
    struct main_loop_1_data dp_data = {a, b};
    dp_parallel(main_loop_1, &dp_data,
        DP_DEFAULT_THREADS | DP_BY_VALUE(dp_data));
  }
}

static void main_loop_1(void *dp_arg) {
  const struct main_loop_1_data *dp_data = dp_arg;
  long *a = dp_data->a;
  long *b = dp_data->b;
#line 29
  dp_range dp_mine = dp_static_range(0, N);
#line 29
  for (int i = (int)dp_mine.begin; i < (int)dp_mine.end; i++)
    b[i] = a[i] + i;
}

static void main_parallel_1(void *dp_arg) {
  const struct main_parallel_1_data *dp_data = dp_arg;
  unsigned long *who = dp_data->who;
  long *a = dp_data->a;
  long sum = 0;
#line 43
  dp_range dp_mine = dp_gang_range(0, N);
#line 43
  for (int i = (int)dp_mine.begin; i < (int)dp_mine.end; i++)
    sum += a[i], who[i] = thread_id();
  dp_gang_reduce(DP_ADD, dp_data->sum, sum);
}
