//===- launch.c - The size of a launch, and its place in a queue ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "core/foreign.h"
#include "core/races.h"
#include "device/gang.h"
#include "device/queue.h"

#include <string.h>

/// No GPU gives a team more threads, so a higher limit is only a limit.
enum { LARGEST_BLOCK = 1024 };

typedef struct queued_kernel {
  dp_job job;
  const dp_driver *driver;
  dp_kernel kernel;
  _Alignas(DP_OWN_LINES) char data[];
} queued_kernel;

static void run_queued(dp_job *job) {
  queued_kernel *queued = (queued_kernel *)job;
  queued->driver->run(&queued->kernel);
}

/// The threads of a team divide the cores between their launches.
static int share_of_cores(const dp_offload *on, const dp_task *task) {
  int cores = dp_get_settings()->initial.threads;
  int acc_cores = dp_get_device_settings()->acc_cores;
  if (task->gang ||
      (on->dp_traits & DP_IN_PLACE && on->dp_traits & DP_FOR_OPENMP)) {
    dp_take_foreign_threads();
    cores = task->gang ? dp_cores_here() : task->controls.threads;
  } else if (acc_cores && !(on->dp_traits & DP_FOR_OPENMP)) {
    cores = acc_cores;
  }
  if (on->dp_queue == DP_SYNC)
    for (; task->active_level > 0; task = task->parent)
      cores /= task->team_size;
  return cores > 1 ? cores : 1;
}

static void size_gangs(const dp_offload *on, const dp_grid *grid,
                       dp_kernel *kernel) {
  dp_index total = 1;
  if (grid->dp_extent[0] <= 0 && grid->dp_extent[1] <= 1 &&
      grid->dp_extent[2] <= 1)
    kernel->traits |= DP_GANG_PER_THREAD;
  for (int axis = 0; axis < 3; axis++) {
    dp_index extent = grid->dp_extent[axis];
    if (extent <= 0)
      extent = axis == 0 ? kernel->cores : 1;
    kernel->extent[axis] = (dp_count)extent;
    if (__builtin_mul_overflow(total, extent, &total))
      dp_stop(on->dp_where, "too many gangs");
  }
}

// OpenMP 5.2, section 10.2.
dp_league_size dp_requested_league(const dp_offload *on, const dp_grid *grid) {
  dp_index teams = grid->dp_extent[0], limit = grid->dp_thread_limit;
  if (teams < 0 && teams != DP_ONE_TEAM_BY_DEFAULT)
    dp_stop(on->dp_where, "num_teams is %lld, but must be positive", teams);
  if (limit < 0)
    dp_stop(on->dp_where, "thread_limit is %lld, but must be positive", limit);
  if (teams <= 0)
    teams = omp_get_max_teams();
  return (dp_league_size){teams < INT32_MAX ? teams : INT32_MAX,
                          limit ? limit : omp_get_teams_thread_limit()};
}

/// The device's fewest teams, rounded up to a multiple of the cores.
static dp_index usual_teams(const dp_kernel *kernel) {
  dp_index cores = kernel->cores;
  return (kernel->device->caps.fewest_teams + cores - 1) / cores * cores;
}

static void size_teams(const dp_offload *on, const dp_grid *grid,
                       dp_kernel *kernel) {
  dp_league_size asked = dp_requested_league(on, grid);
  dp_index usual = grid->dp_extent[0] == DP_ALL_CORES ? usual_teams(kernel) : 1;
  kernel->extent[0] = (dp_count)(asked.teams ? asked.teams : usual);
  if (asked.thread_limit && asked.thread_limit < kernel->thread_limit)
    kernel->thread_limit = (int)asked.thread_limit;
  if (kernel->traits & DP_ON_DEVICE) {
    kernel->has_full_teams =
        grid->dp_form & DP_FULL_TEAMS && kernel->thread_limit <= LARGEST_BLOCK;
    kernel->takes_turns = grid->dp_form & DP_THREADS_TAKE_TURNS;
  }
}

static void trace_launch(const dp_offload *on, const dp_kernel *kernel) {
  dp_count count = kernel->extent[0] * kernel->extent[1] * kernel->extent[2];
  const dp_device *device = kernel->device;
  dp_trace(on, "launch %llu %s%s on %s", count,
           kernel->form == DP_GRID_GANGS ? "gang" : "team",
           count == 1 ? "" : "s",
           device->caps.has_kernels ? "the CPU" : device->name);
}

/// Warns, once for each region, that a GPU leaves it to the CPU.
static void note_fallback(const char *where) {
  static dp_mutex lock;
  static char **known;
  static size_t count;
  dp_mutex_lock(&lock);
  size_t at = 0;
  while (at < count && strcmp(known[at], where) != 0)
    at++;
  if (at == count) {
    // The text is copied, since its library may be unloaded.
    size_t bytes = strlen(where) + 1;
    known = (char **)dp_reallocate((void *)known, ++count * sizeof *known);
    known[at] = memcpy(dp_reallocate(NULL, bytes), where, bytes);
    dp_warn("%s: this region runs on the CPU; the compile's "
            "-Wdepragma-no-kernel, or else DEPRAGMA_TRACE=1, gives the reason",
            where);
  }
  dp_mutex_unlock(&lock);
}

void dp_note_launch(dp_offload *on) {
  // The region is a compute construct's, which waits for no queue.
  on->dp_copies_out = 0;
  on->dp_traits |= DP_HAS_LAUNCHED;
  // Relaxed: the flag guards no data.
  if (on->dp_memory)
    atomic_store_explicit(&on->dp_memory->has_run, true, memory_order_relaxed);
}

void dp_run(dp_offload *on, void (*body)(void *), void *data, dp_size bytes,
            dp_grid grid) {
  const dp_task *task = dp_this_task();
  const dp_controls *controls = on->dp_traits & DP_IN_PLACE && task->gang
                                    ? &task->controls
                                    : &dp_get_settings()->initial;
  bool is_nested = on->dp_traits & DP_OWN_MEMORY && !on->dp_memory;
  dp_kernel kernel = {.device = is_nested ? dp_device_here() : dp_device_of(on),
                      .body = body,
                      .data = data,
                      .bytes = data ? bytes : 0,
                      .extent = {1, 1, 1},
                      .how = grid.dp_how,
                      .form = (uint8_t)grid.dp_form,
                      .cores = share_of_cores(on, task),
                      .thread_limit = controls->thread_limit,
                      .traits = on->dp_traits};
  if (grid.dp_form == DP_GRID_GANGS)
    size_gangs(on, &grid, &kernel);
  else
    size_teams(on, &grid, &kernel);
  if (DP_UNLIKELY(dp_get_device_settings()->trace))
    trace_launch(on, &kernel);

  dp_note_launch(on);
  if (DP_SEEKS_RACES)
    dp_race_note_launch();
  dp_device *device = dp_device_of(on);
  if (device->caps.has_kernels)
    note_fallback(on->dp_where);
  if (device->caps.mirror)
    kernel.mirror = device->caps.mirror->prepare(on, data, kernel.bytes);
  const dp_shared_heap_hooks *heap = device->caps.shared_heap;
  bool redirects = heap && heap->redirect(on);

  if (on->dp_queue == DP_SYNC || dp_is_task_queue(on->dp_queue) ||
      (data && !bytes) || redirects) {
    if (on->dp_queue != DP_SYNC)
      dp_queue_wait(DP_SYNC, on->dp_queue);
    device->driver->run(&kernel);
    if (redirects)
      heap->restore(device);
    return;
  }
  dp_queue_await_room();
  queued_kernel *queued = dp_allocate(sizeof *queued + kernel.bytes);
  if (data)
    kernel.data = memcpy(queued->data, data, bytes);
  queued->driver = device->driver;
  queued->kernel = kernel;
  dp_queue_submit(on->dp_queue, &queued->job, run_queued);
  // The queue's lock would order a late start after the caller's next steps.
  if (DP_SEEKS_RACES)
    dp_race_stagger();
}
