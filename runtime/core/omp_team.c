//===- omp_team.c - omp.h: teams, nesting, places and time ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#define DP_OMP_OUT_OF_LINE
#include "omp.h"

#include "core/foreign.h"
#include "core/races.h"
#include "core/team.h"

static const dp_controls *controls(void) { return &dp_this_task()->controls; }

void omp_set_num_threads(int threads) {
  if (threads < 1) {
    dp_warn("omp_set_num_threads(%d): using 1 thread", threads);
    threads = 1;
  }
  dp_own_controls()->threads = threads;
  dp_give_foreign_threads();
}

int omp_get_num_threads(void) {
  return dp_team_size() > 1 ? dp_team_size() : depragma_foreign_num_threads();
}

int omp_get_thread_num(void) {
  if (DP_SEEKS_RACES)
    dp_race_bind_to_thread();
  return dp_team_size() > 1 ? dp_thread_num() : depragma_foreign_thread_num();
}

int omp_get_max_threads(void) {
  if (DP_UNLIKELY(dp_get_settings()->has_foreign_runtime))
    dp_take_foreign_threads();
  return controls()->threads;
}

int omp_in_parallel(void) {
  return dp_this_task()->active_level > 0 || dp_foreign_active_level() > 0;
}

int omp_get_num_procs(void) { return dp_get_settings()->cpus; }
void omp_set_dynamic(int dynamic) { dp_own_controls()->dynamic = dynamic != 0; }
int omp_get_dynamic(void) { return controls()->dynamic; }
int omp_get_thread_limit(void) { return controls()->thread_limit; }
int omp_get_cancellation(void) { return dp_get_settings()->cancellation; }

void omp_set_schedule(omp_sched_t schedule, int chunk) {
  unsigned kind = schedule & ~omp_sched_monotonic;
  if (kind < omp_sched_static || kind > omp_sched_auto) {
    dp_warn("ignoring omp_set_schedule(%#x): no such schedule", schedule);
    return;
  }
  dp_own_controls()->schedule = schedule;
  dp_own_controls()->chunk = chunk > 0 && kind != omp_sched_auto ? chunk : 0;
}

void omp_get_schedule(omp_sched_t *schedule, int *chunk) {
  *schedule = (omp_sched_t)controls()->schedule;
  *chunk = controls()->chunk;
  unsigned kind = *schedule & ~omp_sched_monotonic;
  if (*chunk == 0 && (kind == omp_sched_dynamic || kind == omp_sched_guided))
    *chunk = 1;
}

void omp_set_nested(int nested) {
  int *levels = &dp_own_controls()->max_active_levels;
  if (nested)
    *levels = DP_MAX_ACTIVE_LEVELS;
  else if (*levels > 1)
    *levels = 1;
}

int omp_get_nested(void) {
  int levels = controls()->max_active_levels;
  return levels > 1 && levels > dp_this_task()->active_level;
}

int omp_get_supported_active_levels(void) { return DP_MAX_ACTIVE_LEVELS; }

void omp_set_max_active_levels(int levels) {
  if (levels < 0)
    dp_warn("ignoring omp_set_max_active_levels(%d): it is negative", levels);
  else
    dp_own_controls()->max_active_levels =
        levels < DP_MAX_ACTIVE_LEVELS ? levels : DP_MAX_ACTIVE_LEVELS;
}

int omp_get_max_active_levels(void) { return controls()->max_active_levels; }
int omp_get_level(void) { return dp_this_task()->level; }
int omp_get_active_level(void) { return dp_this_task()->active_level; }

static const dp_task *ancestor(int level) {
  const dp_task *task = dp_this_task();
  while (task && task->level != level)
    task = task->parent;
  return task;
}

int omp_get_ancestor_thread_num(int level) {
  const dp_task *task = ancestor(level);
  return task ? task->number : -1;
}

int omp_get_team_size(int level) {
  const dp_task *task = ancestor(level);
  return task ? task->team_size : -1;
}

omp_proc_bind_t omp_get_proc_bind(void) {
  return dp_bind_at(dp_get_settings(), dp_this_task()->level);
}

int omp_get_num_places(void) { return dp_get_settings()->places.count; }

static const dp_cpu_set *cpus_of(int place) {
  const dp_places *places = &dp_get_settings()->places;
  return place >= 0 && place < places->count ? &places->sets[place] : NULL;
}

int omp_get_place_num_procs(int place) {
  const dp_cpu_set *cpus = cpus_of(place);
  return cpus ? dp_cpu_count(cpus) : 0;
}

void omp_get_place_proc_ids(int place, int *ids) {
  const dp_cpu_set *cpus = cpus_of(place);
  for (int cpu = 0; cpus && cpu < DP_MAX_CPUS; cpu++)
    if (dp_cpu_in(cpus, cpu))
      *ids++ = cpu;
}

int omp_get_place_num(void) {
  int place = dp_this_task()->placement.place;
  // An initial thread is otherwise bound by its first region.
  dp_move_to(place);
  return place;
}

int omp_get_partition_num_places(void) {
  return dp_this_task()->placement.count;
}

void omp_get_partition_place_nums(int *places) {
  dp_placement placement = dp_this_task()->placement;
  for (int i = 0; i < placement.count; i++)
    places[i] = placement.first + i;
}

double omp_get_wtime(void) { return (double)dp_nanoseconds() * 1e-9; }
double omp_get_wtick(void) { return (double)dp_clock_tick() * 1e-9; }

int omp_pause_resource_all(omp_pause_resource_t kind) {
  if (dp_current != &dp_outside ||
      (kind != omp_pause_soft && kind != omp_pause_hard))
    return -1;
  // A soft pause must keep threadprivate variables, and so the threads.
  if (kind == omp_pause_hard)
    dp_team_retire(&dp_root_team);
  return 0;
}

int omp_pause_resource(omp_pause_resource_t kind, int device) {
  // Every device runs on the host's threads.
  return device >= omp_initial_device && device <= omp_get_num_devices()
             ? omp_pause_resource_all(kind)
             : -1;
}

void omp_display_env(int verbose) {
  dp_display_settings(dp_get_settings(), verbose != 0);
}
