//===- cpu.c - The two devices that are made of the host's cores ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "device/gang.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static dp_address allocate_on_cpu(const dp_device *device DP_UNUSED,
                                  size_t bytes) {
  void *memory;
  return posix_memalign(&memory, DP_OWN_LINES, bytes) ? 0 : (dp_address)memory;
}

static void release_on_cpu(dp_address memory) { free((void *)memory); }

static size_t capacity_of_cpu(const dp_device *device DP_UNUSED) {
  return (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
}

static void fill(const dp_device *device DP_UNUSED, dp_address to, int byte,
                 size_t bytes) {
  memset((void *)to, byte, bytes);
}

/// All ones is a NaN in every floating-point type, and no valid pointer.
static dp_address allocate_poisoned(const dp_device *device, size_t bytes) {
  dp_address memory = allocate_on_cpu(device, bytes);
  if (memory)
    fill(device, memory, 0xff, bytes);
  return memory;
}

static void copy_on_cpu(const dp_device *device DP_UNUSED,
                        dp_direction direction, dp_address to, dp_address from,
                        size_t bytes) {
  // Data that comes back unchanged may be in read-only memory.
  if (direction != DP_TO_HOST || memcmp((void *)to, (void *)from, bytes) != 0)
    memmove((void *)to, (void *)from, bytes);
}

static const char *describe(const dp_device *device,
                            acc_device_property_t property) {
  if (property == acc_property_name)
    return device->name;
  if (property == acc_property_vendor)
    return "depragma";
  return property == acc_property_driver ? "libdepragma-rt" : NULL;
}

#define CPU_DRIVER(allocator)                                                  \
  {.allocate = allocator,                                                      \
   .release = release_on_cpu,                                                  \
   .capacity = capacity_of_cpu,                                                \
   .fill = fill,                                                               \
   .copy = copy_on_cpu,                                                        \
   .run = dp_run_gangs,                                                        \
   .describe = describe}

static const dp_driver shared = CPU_DRIVER(allocate_on_cpu);
static const dp_driver separate = CPU_DRIVER(allocate_poisoned);

dp_device dp_host_device = {
    .name = "host",
    .type = acc_device_host,
    .driver = &shared,
    .caps = {.shares_memory = true, .overlaps_host = true, .fewest_teams = 1}};

/// This device stands for an accelerator, so it has more teams than a small
/// machine has cores. Code that counts on having few teams fails here too.
dp_device dp_separate_device = {
    .name = "separate",
    .type = acc_device_not_host,
    .driver = &separate,
    .caps = {.overlaps_host = true, .fewest_teams = 16}};
