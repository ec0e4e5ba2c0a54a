//===- foreign.c - Sharing a process with another OpenMP runtime ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "core/foreign.h"

#include "omp.h"

#include <stdlib.h>

typedef int query(void);

typedef struct foreign_runtime {
  const char *path;
  query *thread_num, *num_threads, *max_threads, *active_level;
  void (*set_num_threads)(int);
  dp_function *critical_start, *critical_end; ///< May be null.
} foreign_runtime;

/// In the order of loading. Python packages often bring a copy each.
static foreign_runtime runtimes[16];
static int runtime_count;

/// Libraries that only stub out OpenMP's commonest routines lack this one.
static query *active_level_of(const dp_loaded_file *file) {
  return (query *)dp_exported(file, "omp_get_active_level");
}

bool dp_is_foreign_runtime(const dp_loaded_file *file) {
  return active_level_of(file) && !dp_exported(file, "dp_fork");
}

/// Returns true at this runtime, which hides all later ones.
static bool note_runtime(const dp_loaded_file *file, void *unused) {
  (void)unused;
  if (!dp_is_foreign_runtime(file))
    return active_level_of(file) != NULL;
  foreign_runtime found = {
      .path = file->path,
      .thread_num = (query *)dp_exported(file, "omp_get_thread_num"),
      .num_threads = (query *)dp_exported(file, "omp_get_num_threads"),
      .max_threads = (query *)dp_exported(file, "omp_get_max_threads"),
      .active_level = active_level_of(file),
      .set_num_threads =
          (void (*)(int))dp_exported(file, "omp_set_num_threads"),
      .critical_start = dp_exported(file, "GOMP_critical_start"),
      .critical_end = dp_exported(file, "GOMP_critical_end")};
  if (found.thread_num && found.num_threads && found.max_threads &&
      found.set_num_threads)
    runtimes[runtime_count++] = found;
  return runtime_count == DP_LENGTH(runtimes);
}

static void find_runtimes(void) { dp_any_loaded_file(note_runtime, NULL); }

int dp_count_foreign_runtimes(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, find_runtimes);
  return runtime_count;
}

const char *dp_foreign_runtime_path(int index) { return runtimes[index].path; }

static bool add_places(const dp_loaded_file *file, void *allowed) {
  // libomp binds no thread until it is called, so it must not be asked.
  if (!dp_is_foreign_runtime(file) || dp_exported(file, "__kmpc_fork_call"))
    return false;
  query *places = (query *)dp_exported(file, "omp_get_num_places");
  int (*size_of)(int) =
      (int (*)(int))dp_exported(file, "omp_get_place_num_procs");
  void (*list)(int, int *) =
      (void (*)(int, int *))dp_exported(file, "omp_get_place_proc_ids");
  for (int place = 0; places && size_of && list && place < places(); place++) {
    int size = size_of(place);
    int *cpus = dp_allocate((size_t)size * sizeof *cpus);
    list(place, cpus);
    for (int i = 0; i < size; i++)
      if (cpus[i] < DP_MAX_CPUS)
        dp_cpu_add(allowed, cpus[i]);
    free(cpus);
  }
  return false;
}

void dp_add_foreign_places(dp_cpu_set *allowed) {
  dp_any_loaded_file(add_places, allowed);
}

static bool follows_foreign_threads(void) {
  return dp_get_settings()->has_foreign_runtime &&
         dp_this_task()->active_level == 0;
}

void dp_take_foreign_threads(void) {
  if (!follows_foreign_threads())
    return;
  int threads = runtimes[0].max_threads();
  if (threads == dp_this_task()->controls.threads)
    return;
  // The foreign default takes no account of a quota.
  const dp_settings *settings = dp_get_settings();
  if (threads == settings->cpus && settings->threads.count == 0)
    threads = settings->usable_cpus;
  dp_own_controls()->threads = threads;
}

void dp_give_foreign_threads(void) {
  if (follows_foreign_threads())
    for (int i = 0; i < runtime_count; i++)
      runtimes[i].set_num_threads(dp_this_task()->controls.threads);
}

int dp_foreign_active_level(void) {
  int level = 0;
  if (dp_get_settings()->has_foreign_runtime)
    for (int i = 0; i < runtime_count; i++)
      level += runtimes[i].active_level();
  return level;
}

void dp_enter_foreign_critical(void) {
  for (int i = 0; i < runtime_count; i++)
    if (runtimes[i].critical_start)
      runtimes[i].critical_start();
}

void dp_leave_foreign_critical(void) {
  for (int i = 0; i < runtime_count; i++)
    if (runtimes[i].critical_end)
      runtimes[i].critical_end();
}

/// The runtime whose team the calling thread is directly in, or null.
static const foreign_runtime *enclosing_runtime(void) {
  if (dp_current == &dp_outside && dp_get_settings()->has_foreign_runtime)
    for (int i = 0; i < runtime_count; i++)
      if (runtimes[i].active_level() > 0)
        return &runtimes[i];
  return NULL;
}

int depragma_foreign_thread_num(void) {
  const foreign_runtime *runtime = enclosing_runtime();
  return runtime ? runtime->thread_num() : 0;
}

int depragma_foreign_num_threads(void) {
  const foreign_runtime *runtime = enclosing_runtime();
  return runtime ? runtime->num_threads() : 1;
}

void dp_refuse_foreign_team(void) {
  const foreign_runtime *runtime = enclosing_runtime();
  if (runtime && runtime->num_threads() > 1)
    dp_fatal(
        "a worksharing construct or a barrier cannot bind to a team of the "
        "OpenMP runtime that was loaded first; link the program with "
        "'depragma config --libs', or run it with 'depragma exec'");
}

typedef struct foreign_region {
  void (*body)(void *);
  void *data;
} foreign_region;

void dp_run_beside_foreign(void *argument) {
  const foreign_region *wrapped = argument;
  if (dp_team_size() > 1)
    for (int i = 0; i < runtime_count; i++)
      runtimes[i].set_num_threads(1);
  wrapped->body(wrapped->data);
}

void dp_fork_beside_foreign(void (*body)(void *), void *data, dp_launch how) {
  dp_take_foreign_threads();
  const dp_task *task = dp_this_task();
  if (task->active_level + dp_foreign_active_level() >=
      task->controls.max_active_levels)
    how = DP_ONE_THREAD;
  int before[DP_LENGTH(runtimes)] = {0};
  for (int i = 0; i < runtime_count; i++)
    before[i] = runtimes[i].max_threads();
  dp_fork(dp_run_beside_foreign, &(foreign_region){body, data}, how);
  for (int i = 0; i < runtime_count; i++)
    runtimes[i].set_num_threads(before[i]);
}
