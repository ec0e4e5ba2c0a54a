//===- places.c - Places, and which one each thread gets ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "core/places.h"

#include "core/scan.h"
#include "core/settings.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

static bool append_place(dp_places *places, const dp_cpu_set *set) {
  if (places->count == DP_MAX_CPUS)
    return false;
  if ((places->count & (places->count - 1)) == 0)
    places->sets = dp_reallocate(places->sets,
                                 (2 * (size_t)places->count + 1) * sizeof *set);
  places->sets[places->count++] = *set;
  return true;
}

static void remove_equal(dp_places *places, const dp_cpu_set *set) {
  int kept = 0;
  for (int i = 0; i < places->count; i++)
    if (memcmp(&places->sets[i], set, sizeof *set) != 0)
      places->sets[kept++] = places->sets[i];
  places->count = kept;
}

/// The rest of `cores` or `cores(4)`.
static bool scan_units(const char **text, dp_cpu_unit unit,
                       const dp_cpu_set *allowed, dp_places *places) {
  int most = INT_MAX;
  if (dp_scan_char(text, '(') &&
      !(dp_scan_int(text, 1, INT_MAX, &most) && dp_scan_char(text, ')')))
    return false;
  // Core by core, so that a core's threads are neighbours in the list.
  dp_cpu_set left = *allowed;
  for (int cpu = 0; cpu < DP_MAX_CPUS && places->count < most; cpu++) {
    if (!dp_cpu_in(&left, cpu))
      continue;
    dp_cpu_set group;
    dp_cpu_siblings(cpu, unit == DP_UNIT_THREAD ? DP_UNIT_CORE : unit, &group);
    dp_cpu_intersect(&group, &left);
    if (unit != DP_UNIT_THREAD)
      append_place(places, &group);
    for (int other = cpu; other < DP_MAX_CPUS; other++) {
      if (!dp_cpu_in(&group, other))
        continue;
      dp_cpu_remove(&left, other);
      if (unit == DP_UNIT_THREAD && places->count < most) {
        dp_cpu_set alone = {0};
        dp_cpu_add(&alone, other);
        append_place(places, &alone);
      }
    }
  }
  return true;
}

/// An optional `:length` or `:length:stride`.
static bool scan_interval(const char **text, int *length, int *stride) {
  *length = *stride = 1;
  if (!dp_scan_char(text, ':'))
    return true;
  return dp_scan_int(text, 1, DP_MAX_CPUS, length) &&
         (!dp_scan_char(text, ':') ||
          dp_scan_int(text, -DP_MAX_CPUS, DP_MAX_CPUS, stride));
}

static bool add_cpu(dp_cpu_set *set, int cpu) {
  if (cpu < 0 || cpu >= DP_MAX_CPUS)
    return false;
  dp_cpu_add(set, cpu);
  return true;
}

/// `3` or `{0:4,!2,8}`.
static bool scan_place(const char **text, dp_cpu_set *set) {
  int cpu, length, stride;
  *set = (dp_cpu_set){0};
  if (!dp_scan_char(text, '{'))
    return dp_scan_int(text, 0, INT_MAX, &cpu) && add_cpu(set, cpu);
  dp_cpu_set wanted;
  memset(&wanted, 0xff, sizeof wanted);
  do {
    bool excluded = dp_scan_char(text, '!');
    if (!dp_scan_int(text, 0, DP_MAX_CPUS - 1, &cpu))
      return false;
    if (excluded) {
      dp_cpu_remove(&wanted, cpu);
      continue;
    }
    if (!scan_interval(text, &length, &stride))
      return false;
    for (int i = 0; i < length; i++)
      if (!add_cpu(set, cpu + i * stride))
        return false;
  } while (dp_scan_char(text, ','));
  dp_cpu_intersect(set, &wanted);
  return dp_scan_char(text, '}');
}

static bool append_shifted(dp_places *places, const dp_cpu_set *set,
                           int shift) {
  dp_cpu_set shifted = {0};
  for (int cpu = 0; cpu < DP_MAX_CPUS; cpu++)
    if (dp_cpu_in(set, cpu) && !add_cpu(&shifted, cpu + shift))
      return false;
  return append_place(places, &shifted);
}

static bool scan_list(const char **text, dp_places *places) {
  do {
    bool excluded = dp_scan_char(text, '!');
    dp_cpu_set set;
    if (!scan_place(text, &set))
      return false;
    if (excluded) {
      remove_equal(places, &set);
      continue;
    }
    int length, stride;
    if (!scan_interval(text, &length, &stride))
      return false;
    for (int i = 0; i < length; i++)
      if (!append_shifted(places, &set, i * stride))
        return false;
  } while (dp_scan_char(text, ','));
  return true;
}

bool dp_parse_places(const char *text, const dp_cpu_set *allowed,
                     dp_places *places) {
  static const char *const units[] = {[DP_UNIT_THREAD] = "threads",
                                      [DP_UNIT_CORE] = "cores",
                                      [DP_UNIT_LAST_CACHE] = "ll_caches",
                                      [DP_UNIT_NUMA_DOMAIN] = "numa_domains",
                                      [DP_UNIT_SOCKET] = "sockets"};
  dp_places found = {0};
  int unit = dp_scan_choice(&text, units, DP_LENGTH(units));
  bool valid = unit >= 0 ? scan_units(&text, (dp_cpu_unit)unit, allowed, &found)
                         : scan_list(&text, &found);
  int named = found.count;
  for (int i = 0; i < found.count; i++)
    dp_cpu_intersect(&found.sets[i], allowed);
  remove_equal(&found, &(dp_cpu_set){0});
  if (!valid || !dp_scan_end(&text) || found.count == 0) {
    free(found.sets);
    return false;
  }
  if (found.count < named)
    dp_warn("OMP_PLACES: ignoring %d of %d places, which have no CPU that this "
            "process may use",
            named - found.count, named);
  *places = found;
  return true;
}

/// `items` are cut into `parts` runs, the longer ones first.
static int start_of_part(int part, int items, int parts) {
  int extra = items % parts;
  return part * (items / parts) + (part < extra ? part : extra);
}

static int part_of_item(int item, int items, int parts) {
  int each = items / parts, extra = items % parts;
  return item < extra * (each + 1) ? item / (each + 1) : (item - extra) / each;
}

dp_placement dp_place_member(dp_placement primary, omp_proc_bind_t policy,
                             int number, int size) {
  if (policy == omp_proc_bind_false || policy == omp_proc_bind_primary)
    return primary;
  int places = primary.count;
  int origin = primary.place - primary.first;
  dp_placement mine = primary;
  if (policy == omp_proc_bind_close || size > places) {
    int step = size > places ? part_of_item(number, size, places) : number;
    mine.place = primary.first + (origin + step) % places;
    if (policy != omp_proc_bind_close)
      mine = (dp_placement){mine.place, mine.place, 1};
    return mine;
  }
  int part = (part_of_item(origin, places, size) + number) % size;
  int start = start_of_part(part, places, size);
  mine.first = primary.first + start;
  mine.count = start_of_part(part + 1, places, size) - start;
  if (number != 0)
    mine.place = mine.first;
  return mine;
}

void dp_move_to(int place) {
  static _Thread_local DP_FAST_TLS int here = -1;
  static atomic_flag warned = ATOMIC_FLAG_INIT;
  if (place < 0 || place == here)
    return;
  here = place;
  int error = dp_bind_thread(&dp_get_settings()->places.sets[place]);
  // Relaxed: the flag guards no data.
  if (error &&
      !atomic_flag_test_and_set_explicit(&warned, memory_order_relaxed))
    dp_warn("cannot bind a thread to place %d: %s", place, strerror(error));
}
