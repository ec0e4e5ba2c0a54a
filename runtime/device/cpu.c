//===- cpu.c - The two devices that are made of the host's cores ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "device/gang.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static dp_address allocate(size_t bytes) {
  void *memory;
  return posix_memalign(&memory, DP_OWN_LINES, bytes) ? 0 : (dp_address)memory;
}

static void release(dp_address memory) { free((void *)memory); }

static size_t capacity(void) {
  return (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
}

static void fill(dp_address to, int byte, size_t bytes) {
  memset((void *)to, byte, bytes);
}

/// All ones is a NaN in every floating-point type, and no valid pointer.
static dp_address allocate_poisoned(size_t bytes) {
  dp_address memory = allocate(bytes);
  if (memory)
    fill(memory, 0xff, bytes);
  return memory;
}

static void copy(dp_direction direction, dp_address to, dp_address from,
                 size_t bytes) {
  // Data that comes back unchanged may be in read-only memory.
  if (direction != DP_TO_HOST || memcmp((void *)to, (void *)from, bytes) != 0)
    memmove((void *)to, (void *)from, bytes);
}

static const dp_driver shared = {allocate, release, capacity,
                                 fill,     copy,    dp_run_gangs};
static const dp_driver separate = {
    allocate_poisoned, release, capacity, fill, copy, dp_run_gangs};

dp_device dp_host_device = {
    .name = "host", .type = acc_device_host, .driver = &shared};
dp_device dp_separate_device = {
    .name = "separate", .type = acc_device_not_host, .driver = &separate};
