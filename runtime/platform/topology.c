//===- topology.c - Cores, caches and sockets, from sysfs -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "platform/platform.h"

#include <stdio.h>
#include <stdlib.h>

/// Reads a list like "0-3,8" from the path that `format` makes of the numbers.
/// Leaves `set` alone if there is no such file.
static bool read_list(dp_cpu_set *set, const char *format, int a, int b) {
  char path[128];
  snprintf(path, sizeof path, format, a, b);
  FILE *file = fopen(path, "re");
  if (!file)
    return false;
  *set = (dp_cpu_set){0};
  char *item = NULL;
  size_t capacity = 0;
  while (getdelim(&item, &capacity, ',', file) > 0) {
    char *rest;
    long first = strtol(item, &rest, 10);
    if (rest == item || first < 0)
      break;
    long last = *rest == '-' ? strtol(rest + 1, NULL, 10) : first;
    for (long cpu = first; cpu <= last && cpu < DP_MAX_CPUS; cpu++)
      dp_cpu_add(set, (int)cpu);
  }
  free(item);
  fclose(file);
  return true;
}

#define CPU_PATH "/sys/devices/system/cpu/cpu%d/"

static bool read_last_cache(int cpu, dp_cpu_set *set) {
  int levels = 0;
  while (read_list(set, CPU_PATH "cache/index%d/shared_cpu_list", cpu, levels))
    levels++;
  return levels > 0;
}

static bool read_numa_domain(int cpu, dp_cpu_set *set) {
  dp_cpu_set nodes;
  if (!read_list(&nodes, "/sys/devices/system/node/online", 0, 0))
    return false;
  for (int node = 0; node < DP_MAX_CPUS; node++)
    if (dp_cpu_in(&nodes, node) &&
        read_list(set, CPU_PATH "node%d/cpulist", cpu, node))
      return true;
  return false;
}

void dp_cpu_siblings(int cpu, dp_cpu_unit unit, dp_cpu_set *set) {
  *set = (dp_cpu_set){0};
  // Where sysfs does not say, a core is one CPU and larger units are a socket.
  if (unit == DP_UNIT_CORE) {
    read_list(set, CPU_PATH "topology/thread_siblings_list", cpu, 0);
  } else if (unit != DP_UNIT_THREAD) {
    bool known = (unit == DP_UNIT_LAST_CACHE && read_last_cache(cpu, set)) ||
                 (unit == DP_UNIT_NUMA_DOMAIN && read_numa_domain(cpu, set)) ||
                 read_list(set, CPU_PATH "topology/core_siblings_list", cpu, 0);
    if (!known)
      dp_allowed_cpus(set);
  }
  dp_cpu_add(set, cpu);
}
