//===- none.c - In place of the drivers, where there are none -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The runtime that `--with-runtime` adds has no driver for a GPU.

#include "device/device.h"
#include "openacc.h"

dp_device *const dp_accelerators[] = {NULL};

void *acc_get_cuda_stream(int queue) {
  (void)queue;
  return NULL;
}

int acc_set_cuda_stream(int queue, void *stream) {
  (void)queue, (void)stream;
  return 0;
}
