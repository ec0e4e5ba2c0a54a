//===- plugin.c - A library with a region, to be opened and closed --------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include <depragma/rt.h>

static void body(void *threads) {
  dp_reduce(DP_BIT_OR, (int *)threads, 1 << dp_thread_num());
}

int plugin_threads(void) {
  int threads = 0;
  dp_parallel(body, &threads, dp_threads(3));
  return threads;
}
