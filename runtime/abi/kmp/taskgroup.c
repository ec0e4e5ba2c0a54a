//===- taskgroup.c - Taskgroups and their reductions ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Each variable under reduction has a copy for each thread of the team, which
// the tasks on that thread share. The end of the taskgroup combines the copies.
// With the `task` modifier, each thread has a taskgroup of its own that reduces
// into its private variable.
//
// The variables are in the scheduler's list of reductions, which a task gets
// from its creator. Translated tasks find them there too, and add to one more
// copy, under a lock.
//
// Clang's functions for an array of variable length read that length from a
// thread-local variable, which each participating task sets as it starts. So
// such a copy is combined as its task ends, into a variable that no other code
// is using: with the `task` modifier, that is the original.

#include "kmp/kmp.h"

#include "core/scheduler.h"

#include <stdlib.h>
#include <string.h>

/// The compiler's description of one variable.
typedef struct description {
  void *target;   ///< What the tasks name, and the result goes into.
  void *original; ///< What an initializer knows as omp_orig.
  size_t bytes;
  void (*initialize)(void *copy, void *original);
  void (*destroy)(void *copy); ///< May be null.
  void (*combine)(void *out, void *in);
  uint32_t has_variable_length;
} description;

typedef struct reduced_variable {
  dp_task_reduction record; ///< Its alias is `marker`.
  description item;
  const dp_task_node *group;
  int threads;
  void *result; ///< What the copies are combined into.
  size_t spacing;
  char *copies; ///< One for each thread, and the last for translated tasks.
  bool is_initialized[];
} reduced_variable;

/// A running task's use of a copy that its thread is to combine early.
typedef struct dp_kmp_use {
  struct dp_kmp_use *outer;
  const void *task;
  reduced_variable *of;
  bool has_lost_length; ///< Whether a later task has set another length.
} use;

_Thread_local DP_FAST_TLS use *dp_kmp_uses;

static char marker;

static reduced_variable *as_variable(dp_task_reduction *record) {
  return record && record->dp_alias == &marker ? (reduced_variable *)record
                                               : NULL;
}

/// A task that has another name for the array sets another thread-local length.
/// The initializer then finds 0, and writes nothing.
static void initialize_with_check(const description *item, char *copy) {
  enum { UNWRITTEN = 0x5A, MOST_CHECKED = 256 };
  size_t bytes = item->bytes < MOST_CHECKED ? item->bytes : MOST_CHECKED;
  memset(copy, UNWRITTEN, bytes);
  item->initialize(copy, item->original);
  if (bytes != 0 && copy[0] == UNWRITTEN &&
      memcmp(copy, copy + 1, bytes - 1) == 0)
    dp_fatal("Clang's code for a task reduction of variable length needs "
             "in_reduction to name the same variable, with a variable length");
}

static void *copy_for(reduced_variable *self, int number) {
  void *copy = self->copies + (size_t)number * self->spacing;
  if (self->is_initialized[number])
    return copy;
  self->is_initialized[number] = true;
  if (self->item.has_variable_length)
    initialize_with_check(&self->item, copy);
  else
    self->item.initialize(copy, self->item.original);
  return copy;
}

static void combine_copy(reduced_variable *self, int number) {
  void *copy = copy_for(self, number);
  self->item.combine(self->result, copy);
  if (self->item.destroy)
    self->item.destroy(copy);
  self->is_initialized[number] = false;
}

static void begin_use(reduced_variable *self) {
  for (use *each = dp_kmp_uses; each; each = each->outer)
    if (each->of->item.combine == self->item.combine)
      each->has_lost_length = each->of->item.bytes != self->item.bytes;
  use *added = dp_reallocate(NULL, sizeof *added);
  *added = (use){dp_kmp_uses, dp_task_identity(), self, false};
  dp_kmp_uses = added;
}

static bool is_in_use(const reduced_variable *self) {
  for (const use *each = dp_kmp_uses; each; each = each->outer)
    if (each->of == self)
      return true;
  return false;
}

void dp_kmp_end_uses(void) {
  while (dp_kmp_uses && dp_kmp_uses->task == dp_task_identity()) {
    use *ended = dp_kmp_uses;
    dp_kmp_uses = ended->outer;
    if (!is_in_use(ended->of)) {
      if (ended->has_lost_length)
        dp_fatal("Clang's code cannot nest a task reduction within itself with "
                 "another array length");
      dp_mutex *lock = dp_kmp_reduction_lock();
      dp_mutex_lock(lock);
      combine_copy(ended->of, dp_thread_num());
      dp_mutex_unlock(lock);
    }
    free(ended);
  }
}

static const dp_task_node *current_group(const dp_scheduler *scheduler) {
  return dp_nearest_node(scheduler)->inner;
}

static void begin_reduction(const description *item, bool is_target_idle) {
  int threads = dp_team_size();
  reduced_variable *self = dp_allocate(sizeof *self + (size_t)threads + 1);
  self->item = *item;
  if (!item->original)
    self->item.original = item->target;
  self->group = current_group(dp_this_scheduler());
  self->threads = threads;
  self->result = item->has_variable_length && !is_target_idle
                     ? self->item.original
                     : item->target;
  self->spacing = (item->bytes / DP_OWN_LINES + 1) * DP_OWN_LINES;
  self->copies = dp_private_alloc(((size_t)threads + 1) * self->spacing);
  // A record must have a partial result for deferred tasks to inherit it.
  if (item->has_variable_length)
    dp_reduction_begin(&self->record, item->target, &marker, NULL, self->copies,
                       0);
  else
    dp_reduction_begin(&self->record, item->target, &marker, item->target,
                       copy_for(self, threads), item->bytes);
}

static void end_reduction(reduced_variable *self) {
  dp_reduction_end();
  if (self->result != self->item.target)
    dp_kmp_tasks_update_originals = true;
  for (int i = 0; i <= self->threads; i++)
    if (self->is_initialized[i])
      combine_copy(self, i);
  dp_private_free(self->copies);
  free(self);
}

DP_EXPORT void __kmpc_taskgroup(KMP_CALLER) { dp_taskgroup_begin(); }

DP_EXPORT void __kmpc_end_taskgroup(KMP_CALLER) {
  dp_scheduler *scheduler = dp_this_scheduler();
  const dp_task_node *group = current_group(scheduler);
  dp_taskgroup_end();
  for (reduced_variable *each;
       (each = as_variable(scheduler->reductions)) && each->group == group;)
    end_reduction(each);
}

/// Adds reductions to the current taskgroup. Returns a handle for its tasks.
DP_EXPORT void *__kmpc_taskred_init(KMP_THREAD, int32_t count,
                                    const description *items) {
  for (int32_t i = 0; i < count; i++)
    begin_reduction(&items[i], true);
  return dp_this_scheduler()->reductions;
}

DP_EXPORT void *__kmpc_taskred_modifier_init(KMP_CALLER,
                                             int32_t is_worksharing DP_UNUSED,
                                             int32_t count,
                                             const description *items) {
  dp_taskgroup_begin();
  // The implicit task updates each target while the tasks run.
  for (int32_t i = 0; i < count; i++)
    begin_reduction(&items[i], false);
  return dp_this_scheduler()->reductions;
}

DP_EXPORT void
__kmpc_task_reduction_modifier_fini(KMP_CALLER,
                                    int32_t is_worksharing DP_UNUSED) {
  __kmpc_end_taskgroup(where, thread);
}

/// Where `address` is within the variable or one of its copies; or SIZE_MAX. A
/// task that a participating task creates names its creator's copy.
static size_t offset_in(const reduced_variable *self, const void *address) {
  size_t offset = (uintptr_t)address - (uintptr_t)self->copies;
  if (offset < (size_t)self->threads * self->spacing)
    return offset % self->spacing;
  offset = (uintptr_t)address - (uintptr_t)self->item.target;
  if (offset < self->item.bytes || offset == 0)
    return offset;
  return address == self->item.original ? 0 : SIZE_MAX;
}

/// The calling thread's copy. The handle is null if the taskgroup is not around
/// the task in the source.
DP_EXPORT void *__kmpc_task_reduction_get_th_data(KMP_THREAD, void *handle,
                                                  void *address) {
  if (DP_SEEKS_RACES)
    dp_race_bind_to_thread();
  for (dp_task_reduction *record = handle ? handle
                                          : dp_this_scheduler()->reductions;
       record; record = record->dp_outer) {
    reduced_variable *each = as_variable(record);
    size_t offset = each ? offset_in(each, address) : SIZE_MAX;
    if (offset == SIZE_MAX || each->threads != dp_team_size())
      continue;
    if (each->item.has_variable_length)
      begin_use(each);
    return (char *)copy_for(each, dp_thread_num()) + offset;
  }
  dp_fatal("a task that Clang built has an item of in_reduction that no "
           "construct built by Clang reduces in the task's team");
}
