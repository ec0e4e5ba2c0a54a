//===- cgroup.c - The CPU quota of a container or service -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// /proc/self/cgroup names the process's group in each hierarchy, and mountinfo
// says where that hierarchy, or a part of it, is mounted. A quota on any group
// from there up applies.

#include "platform/platform.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static FILE *open_in(const char *folder, const char *name) {
  char path[PATH_MAX];
  if (snprintf(path, sizeof path, "%s/%s", folder, name) >= (int)sizeof path)
    return NULL;
  return fopen(path, "re");
}

/// Reads up to two numbers from a file. A missing one, or "max", is 0.
static void read_numbers(const char *folder, const char *name,
                         long long numbers[2]) {
  char line[64] = "";
  FILE *file = open_in(folder, name);
  if (file) {
    if (!fgets(line, sizeof line, file))
      line[0] = '\0';
    fclose(file);
  }
  char *rest;
  numbers[0] = strtoll(line, &rest, 10);
  numbers[1] = strtoll(rest, NULL, 10);
}

static int tighter(int a, int b) { return a == 0 || (b != 0 && b < a) ? b : a; }

static int quota_of_group(const char *folder, bool unified) {
  long long quota[2], period[2];
  if (unified) {
    read_numbers(folder, "cpu.max", quota);
    period[0] = quota[1];
  } else {
    read_numbers(folder, "cpu.cfs_quota_us", quota);
    read_numbers(folder, "cpu.cfs_period_us", period);
  }
  if (quota[0] <= 0 || period[0] <= 0)
    return 0;
  long long cpus = (quota[0] - 1) / period[0] + 1;
  return cpus < INT_MAX ? (int)cpus : INT_MAX;
}

/// `group` is a path in the hierarchy, whose part `top` is mounted at `mount`.
static int quota_under_mount(const char *root, const char *mount,
                             const char *top, const char *group, bool unified) {
  size_t shared = strcmp(top, "/") == 0 ? 0 : strlen(top);
  bool inside = strncmp(group, top, shared) == 0 &&
                (group[shared] == '/' || group[shared] == '\0');
  char folder[PATH_MAX];
  if (snprintf(folder, sizeof folder, "%s%s%s", root, mount,
               inside ? group + shared : "") >= (int)sizeof folder)
    return 0;

  char *below_mount = folder + strlen(root) + strlen(mount);
  int quota = quota_of_group(folder, unified);
  for (char *slash; (slash = strrchr(below_mount, '/'));) {
    *slash = '\0';
    quota = tighter(quota, quota_of_group(folder, unified));
  }
  return quota;
}

static bool names_cpu_controller(char *list) {
  for (const char *item; (item = strsep(&list, ","));)
    if (strcmp(item, "cpu") == 0)
      return true;
  return false;
}

static int quota_in_hierarchy(const char *root, const char *group,
                              bool unified) {
  FILE *mounts = open_in(root, "proc/self/mountinfo");
  if (!mounts)
    return 0;
  int quota = 0;
  char *line = NULL;
  size_t capacity = 0;
  while (getline(&line, &capacity, mounts) > 0) {
    // id parent device top mount options... - type source super-options
    char *tail = strstr(line, " - ");
    if (!tail)
      continue;
    tail += 3;
    const char *type = strsep(&tail, " ");
    strsep(&tail, " ");
    char *options = strsep(&tail, " \n");
    if (strcmp(type, unified ? "cgroup2" : "cgroup") != 0 ||
        !(unified || names_cpu_controller(options)))
      continue;
    char *head = line;
    const char *fields[5];
    for (int i = 0; i < 5; i++)
      fields[i] = strsep(&head, " ");
    if (fields[4])
      quota = tighter(
          quota, quota_under_mount(root, fields[4], fields[3], group, unified));
  }
  free(line);
  fclose(mounts);
  return quota;
}

int dp_cpu_quota(const char *root) {
  FILE *groups = open_in(root, "proc/self/cgroup");
  if (!groups)
    return 0;
  int quota = 0;
  char *line = NULL;
  size_t capacity = 0;
  while (getline(&line, &capacity, groups) > 0) {
    // id:controllers:group, with no controllers in version 2
    char *rest = line;
    strsep(&rest, ":");
    char *controllers = strsep(&rest, ":");
    const char *group = strsep(&rest, "\n");
    if (!group)
      continue;
    bool unified = controllers[0] == '\0';
    if (unified || names_cpu_controller(controllers))
      quota = tighter(quota, quota_in_hierarchy(root, group, unified));
  }
  free(line);
  fclose(groups);
  return quota;
}
