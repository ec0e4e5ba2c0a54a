//===- launchers.h - Hand-written launchers, and a way to call them -------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef LAUNCHERS_H
#define LAUNCHERS_H

#include <depragma/rt.h>

DP_BEGIN_C

typedef struct row {
  int *data;
  int length;
} row;

extern int table[4];

/// (int *data, int length, int step): adds the step to each element.
dp_launcher add;
/// (row *rows): adds 1 to each element of the first row.
dp_launcher follow;
/// (int *data): data[0] = the sum of the device's `table`, or -1 with none.
dp_launcher sum_table;
/// (int lent[2], int borrowed, int copy[2]): adds the others to `borrowed`.
dp_launcher combine;
/// (dp_cuda_stream sizes): reports the sizes, and starts no kernel.
dp_launcher report;
/// (): its launch fails.
dp_launcher fail;

/// What a library does: doubles an array in a stream, and does not wait.
void library_double(int *data, int length, void *stream);

DP_END_C

#define COUNT(list) ((int)(sizeof(list) / sizeof((list)[0])))

#define CHECK(test)                                                            \
  ((test) ? (void)0 : dp_fatal(DP_HERE ": this does not hold: " #test))

/// Gives whether a kernel ran.
static inline int run_add(dp_index queue, unsigned kind, int *data, int length,
                          int step) {
  dp_offload on = dp_acc_device("add.c:7", 1, queue);
  const dp_map maps[] = {DP_SECTION(kind, data, 0, length),
                         DP_OBJECT(DP_TO | DP_READ_ONLY, step)};
  const dp_host_variable list[] = {DP_VARIABLE(data), DP_NUMBER(length),
                                   DP_VARIABLE(step)};
  dp_map_begin(&on, maps, COUNT(maps));
  int ran = dp_cuda_run(&on, add, list, COUNT(list), dp_gangs(DP_ALL_CORES));
  dp_map_end(&on);
  return ran;
}

/// For a launcher of one pointer, with no data clause.
static inline int run_on(dp_launcher *launcher, void *pointer) {
  dp_offload on = dp_acc_device("pointer.c:9", 1, DP_SYNC);
  const dp_host_variable list[] = {DP_VARIABLE(pointer)};
  return dp_cuda_run(&on, launcher, list, COUNT(list), dp_gangs(DP_ALL_CORES));
}

/// Whether the GPU can work on the memory as it is.
static inline int try_add(int *data, int length, int step) {
  const dp_host_variable list[] = {DP_VARIABLE(data), DP_NUMBER(length),
                                   DP_VARIABLE(step)};
  return dp_cuda_try("try.c:3", add, list, COUNT(list));
}

#endif
