//===- device.c - What holds in both kinds of memory ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// This file is translated for the CPU, so its own regions have no kernels.

#include "launchers.h"

#include <omp.h>
#include <openacc.h>
#include <stdlib.h>
#include <string.h>

enum { N = 100 };

static int counter = 5;
#pragma acc declare copyin(counter)

static void properties(void) {
  CHECK(acc_get_device_type() == acc_device_nvidia);
  CHECK(acc_get_num_devices(acc_device_not_host) == 1);
  CHECK(acc_get_property(0, acc_device_nvidia, acc_property_memory) ==
        (size_t)16 << 30);
  CHECK(
      !strcmp(acc_get_property_string(0, acc_device_nvidia, acc_property_name),
              "depragma simulator"));
}

static void copies(void) {
  int data[N] = {0};
  CHECK(run_add(DP_SYNC, DP_TO, data, N, 3) && data[7] == 0);
  CHECK(run_add(DP_SYNC, DP_TO | DP_FROM, data, N, 3) && data[7] == 3);
  static const int constant[N] = {1};
  CHECK(run_add(DP_SYNC, DP_TO | DP_FROM, (int *)constant, N, 0));
  int *memory = omp_target_alloc(sizeof data, 0);
  CHECK(!omp_target_memcpy(memory, data, sizeof data, 0, 0, 0, 1));
  CHECK(run_add(DP_SYNC, DP_NO_CREATE, memory, N, 4));
  acc_memcpy_from_device(data, memory, sizeof data);
  CHECK(data[N - 1] == 7);
  acc_free(memory);
}

static void queues(void) {
  int first[N] = {0}, second[N] = {0};
#pragma acc data copy(first, second)
  {
    for (int step = 1; step <= 20; step++) {
      CHECK(run_add(1, DP_PRESENT, first, N, step));
      CHECK(run_add(2, DP_PRESENT, second, N, 1));
    }
#pragma acc wait(1) async(2)
    CHECK(run_add(2, DP_PRESENT, first, N, 1));
  }
  CHECK(first[9] == 211 && second[9] == 20);
}

static void loans(dp_index queue) {
  int lent[2] = {1, 2}, borrowed = 10, copy[2] = {100, 200};
  dp_offload on = dp_acc_device(DP_HERE, 1, queue);
  const dp_map map = DP_OBJECT(DP_FIRSTPRIVATE, copy);
  const dp_host_variable list[] = {DP_VARIABLE(lent), DP_VARIABLE(borrowed),
                                   DP_VARIABLE(copy)};
  dp_map_begin(&on, &map, 1);
  CHECK(dp_cuda_run(&on, combine, list, COUNT(list), dp_gangs(1)));
  dp_map_end(&on);
  CHECK(borrowed == 313 && copy[0] == 100);
}

static void globals(void) {
  int sum = 0;
#pragma acc data copy(sum)
  CHECK(run_on(sum_table, &sum));
  CHECK(sum == -1);
#pragma acc data copy(sum) copyin(table)
  {
    table[0] = 100;
    CHECK(run_on(sum_table, &sum));
  }
  CHECK(sum == 10);
#pragma acc data copy(sum)
  CHECK(run_on(sum_table, &sum));
  CHECK(sum == -1);
}

/// In managed memory, each of the two may be shared or have a copy.
static void attachments(row *holder, int *data) {
  *holder = (row){data, N};
  memset(data, 0, N * sizeof *data);
#pragma acc data copy(holder[0 : 1], holder->data[0 : N])
  {
    CHECK(run_on(follow, holder));
    CHECK(holder->data == data);
#pragma acc serial present(holder[0 : 1]) async(3)
    holder->data[5] *= 10;
#pragma acc wait
    CHECK(run_on(follow, holder));
  }
  CHECK(holder->data == data && data[4] == 2 && data[5] == 11);
}

#pragma acc routine seq
static int count(void) { return counter++; }

static void regions_on_the_cpu(void) {
  int data[N] = {0}, *memory = acc_malloc(sizeof(int)), result = 0;
  row view = {NULL, N};
#pragma acc data copyin(data, view)
  {
    CHECK(run_add(1, DP_PRESENT, data, N, 1));
#pragma acc parallel loop async(1)
    for (int i = 0; i < N; i++)
      data[i] *= 7;
#pragma acc serial async(1) deviceptr(memory)
    {
      *memory = count();
      *memory += count();
      view.data = data;
    }
#pragma acc wait
    CHECK(run_on(follow, &view));
    CHECK(data[3] == 0 && counter == 50);
#pragma acc update self(data, counter)
  }
  acc_memcpy_from_device(&result, memory, sizeof result);
  CHECK(data[3] == 8 && result == 11 && counter == 7);
  acc_free(memory);
}

static void libraries(int *data) {
  memset(data, 0, N * sizeof *data);
#pragma acc data copy(data[0 : N])
  {
    CHECK(run_add(4, DP_PRESENT, data, N, 1));
    for (int round = 0; round < 2; round++) {
#pragma acc host_data use_device(data)
      library_double(data, N, acc_get_cuda_stream(4));
      CHECK(run_add(4, DP_PRESENT, data, N, 1));
    }
#pragma acc wait(4)
#pragma acc host_data use_device(data)
    library_double(data, N, NULL);
  }
  CHECK(data[N - 1] == 14);
}

static dp_cuda_stream sizes_for(dp_grid grid) {
  dp_cuda_stream sizes;
  dp_offload on = dp_omp_device(DP_HERE, 1, 0);
  const dp_host_variable variable = DP_VARIABLE(sizes);
  CHECK(dp_cuda_run(&on, report, &variable, 1, grid));
  return sizes;
}

static void sizes(void) {
  dp_cuda_stream got = sizes_for(dp_teams(DP_ONE_TEAM_BY_DEFAULT, 0));
  CHECK(got.dp_multiprocessors == 4);
  CHECK(!got.dp_blocks[0] && !got.dp_thread_limit && !got.dp_threads);
  got = sizes_for(dp_gangs_3d(2, 3, 4));
  CHECK(got.dp_blocks[0] == 2 && got.dp_blocks[2] == 4);
  omp_set_num_teams(6);
  got = sizes_for(dp_teams_of(DP_ALL_CORES, 64, dp_threads(9)));
  CHECK(got.dp_blocks[0] == 6 && got.dp_thread_limit == 64);
  CHECK(got.dp_threads == 9);
}

int main(void) {
  // The device's copy has the value that the program started with.
  counter = 50;
  int stack[N], *heap = malloc(sizeof stack);
  row stack_row, *heap_row = malloc(sizeof stack_row);
  properties();
  copies();
  queues();
  loans(DP_SYNC);
  loans(1);
  globals();
  attachments(&stack_row, stack);
  attachments(&stack_row, heap);
  attachments(heap_row, stack);
  attachments(heap_row, heap);
  regions_on_the_cpu();
  libraries(stack);
  libraries(heap);
  sizes();
  free(heap);
  free(heap_row);
}
