//===- task.c - Explicit tasks, their dependences, and taskloop -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Compiled code asks for a task's memory, fills it in, and then starts the
// task:
//
//   header | kmp_task | private variables | addresses of shared variables
//
// That memory is in a node of the scheduler if it fits, so a deferred task is
// queued as it stands. A task that runs as a call only borrows the node.

#include "kmp/kmp.h"

#include "core/scheduler.h"

#include <stdlib.h>
#include <string.h>

typedef struct kmp_task kmp_task;
typedef int32_t kmp_routine(int32_t thread, kmp_task *task);

struct kmp_task {
  void *shared;
  kmp_routine *body;
  int32_t part;             ///< Where the body of an untied task resumes.
  kmp_routine *destructors; ///< Set only with HAS_DESTRUCTORS.
};

/// The compiler's flags for a task. The others are hints.
enum { FINAL = 1 << 1, HAS_DESTRUCTORS = 1 << 3 };

typedef struct header {
  dp_task_node *node;
  union {
    // Until the task starts.
    struct {
      size_t own_bytes, shared_bytes;
    };
    // While an undeferred task runs.
    struct {
      uintptr_t caller; ///< From dp_before_call.
      /// Set only if the task is detached. May be null.
      dp_task_clauses *dependences;
    };
  };
  int32_t flags;
  bool is_detached;
  bool has_started;
  bool has_next_part;
  bool turned_final; ///< Whether it is the outermost final task of its calls.
} header;

/// The detached task that the thread is about to start. If it is undeferred,
/// its dependences come in a separate call that does not name it.
static _Thread_local DP_FAST_TLS struct {
  kmp_task *task;
  dp_task_clauses *dependences;
} detaching;

static header *header_of(kmp_task *task) { return (header *)task - 1; }

static char *rounded_up(char *address, size_t alignment) {
  return address + (-(uintptr_t)address & (alignment - 1));
}

static size_t shared_offset(size_t own_bytes) {
  return (own_bytes + sizeof(void *) - 1) & -sizeof(void *);
}

static kmp_task *new_task(int32_t flags, size_t own_bytes, size_t shared_bytes,
                          kmp_routine *body) {
  // The compiler gives no alignment, but a struct's size is a multiple of it.
  enum { WIDEST_ALIGNMENT = 4096 };
  size_t sizes = shared_offset(own_bytes) | WIDEST_ALIGNMENT;
  size_t alignment = sizes & -sizes;
  size_t bytes = shared_offset(own_bytes) + shared_bytes;

  dp_task_node *node = dp_new_node(dp_this_scheduler());
  size_t start = sizeof(header) +
                 (-((uintptr_t)node->room + sizeof(header)) & (alignment - 1));
  char *at;
  if (DP_LIKELY(start + bytes <= sizeof node->room && !DP_SEEKS_RACES)) {
    at = node->room + start;
  } else {
    node->storage = dp_reallocate(NULL, sizeof(header) + alignment + bytes);
    at = rounded_up((char *)node->storage + sizeof(header), alignment);
  }
  kmp_task *task = (kmp_task *)at;
  *header_of(task) = (header){.node = node,
                              .own_bytes = own_bytes,
                              .shared_bytes = shared_bytes,
                              .flags = flags};
  task->shared = at + shared_offset(own_bytes);
  task->body = body;
  task->part = 0;
  return task;
}

static void run_next_parts(kmp_task *task) {
  while (header_of(task)->has_next_part) {
    header_of(task)->has_next_part = false;
    task->body(dp_thread_num(), task);
  }
}

static void run_body(void *data) {
  kmp_task *task = data;
  header_of(task)->has_started = header_of(task)->has_next_part = true;
  run_next_parts(task);
}

static void destroy_privates(kmp_task *task) {
  if (header_of(task)->flags & HAS_DESTRUCTORS)
    task->destructors(dp_thread_num(), task);
}

static void end_task(void *task) {
  destroy_privates(task);
  if (DP_UNLIKELY(dp_kmp_uses))
    dp_kmp_end_uses();
}

/// Frees a task whose node the scheduler was never given.
static void discard(dp_scheduler *self, kmp_task *task) {
  dp_discard_node(self, header_of(task)->node);
}

static dp_task_flags flags_of(kmp_task *task) {
  return header_of(task)->flags & FINAL ? DP_FINAL : DP_DEFERRABLE;
}

static bool may_call(dp_scheduler *self, kmp_task *task) {
  return dp_may_call(&self->gate, flags_of(task)) &&
         !header_of(task)->is_detached;
}

static void call(dp_scheduler *self, kmp_task *task) {
  uintptr_t caller = dp_before_call(&self->gate);
  run_body(task);
  end_task(task);
  dp_after_call(&self->gate, caller);
  discard(self, task);
}

/// Gives a task to the scheduler, which ends the list.
static void spawn(kmp_task *task, dp_task_flags how, dp_task_clauses *list) {
  if (header_of(task)->is_detached)
    detaching.task = NULL;
  list->dp_detached = header_of(task)->node;
  list->dp_destroy = end_task;
  dp_spawn_with(run_body, task, how | flags_of(task), list);
}

static void start_kmp_task(kmp_task *task, dp_task_flags how) {
  dp_scheduler *self = dp_this_scheduler();
  if (may_call(self, task)) {
    call(self, task);
    return;
  }
  dp_task_clauses list;
  dp_clauses_begin(&list);
  spawn(task, how, &list);
}

DP_EXPORT kmp_task *__kmpc_omp_task_alloc(KMP_CALLER, int32_t flags,
                                          size_t own_bytes, size_t shared_bytes,
                                          kmp_routine *body) {
  return new_task(flags, own_bytes, shared_bytes, body);
}

/// The task of a `target nowait` region, whose body runs the region on the
/// host.
DP_EXPORT kmp_task *__kmpc_omp_target_task_alloc(KMP_CALLER, int32_t flags,
                                                 size_t own_bytes,
                                                 size_t shared_bytes,
                                                 kmp_routine *body,
                                                 int64_t device DP_UNUSED) {
  return new_task(flags, own_bytes, shared_bytes, body);
}

DP_EXPORT void *__kmpc_task_allow_completion_event(KMP_CALLER, kmp_task *task) {
  header_of(task)->is_detached = true;
  detaching.task = task;
  return (void *)dp_detach_node(header_of(task)->node);
}

/// The `affinity` clause is a hint.
DP_EXPORT int32_t __kmpc_omp_reg_task_with_affinity(KMP_CALLER,
                                                    kmp_task *task DP_UNUSED,
                                                    int32_t count DP_UNUSED,
                                                    void *items DP_UNUSED) {
  return 0;
}

/// At each scheduling point, the body of an untied task passes the task here
/// again and returns. The same thread then calls the body for the next part.
DP_EXPORT int32_t __kmpc_omp_task(KMP_CALLER, kmp_task *task) {
  if (DP_UNLIKELY(header_of(task)->has_started))
    header_of(task)->has_next_part = true;
  else
    start_kmp_task(task, DP_DEFERRABLE);
  return 0;
}

// Compiled code calls the body of an undeferred task itself, between these two.

DP_EXPORT void __kmpc_omp_task_begin_if0(KMP_CALLER, kmp_task *task) {
  dp_scheduler *self = dp_this_scheduler();
  header *head = header_of(task);
  head->has_started = true;
  head->turned_final = head->flags & FINAL && !self->gate.dp_in_final;
  if (head->turned_final)
    dp_set_final(self, true);
  head->caller = dp_before_call(&self->gate);
  if (DP_UNLIKELY(head->is_detached)) {
    head->dependences = detaching.dependences;
    detaching.task = NULL;
    detaching.dependences = NULL;
  }
}

static void do_nothing(void *data) { (void)data; }

DP_EXPORT void __kmpc_omp_task_complete_if0(KMP_CALLER, kmp_task *task) {
  dp_scheduler *self = dp_this_scheduler();
  const header *head = header_of(task);
  run_next_parts(task);
  end_task(task);
  dp_after_call(&self->gate, head->caller);
  if (head->turned_final)
    dp_set_final(self, false);
  if (!head->is_detached) {
    discard(self, task);
    return;
  }
  // An empty child stays unfinished until the event is fulfilled.
  dp_task_clauses none, *kept = head->dependences, *list = kept ? kept : &none;
  dp_clauses_begin(&none);
  list->dp_detached = head->node;
  dp_spawn_with(do_nothing, NULL, DP_UNDEFERRED, list);
  free(kept);
}

/// An item of a depend clause. Compiled code expands depend objects into these.
typedef struct dependence {
  void *address;
  size_t bytes;
  uint8_t type;
} dependence;

/// The compilers leave the second list empty: it is for items with no aliases.
#define DEPENDENCES                                                            \
  int32_t count, const dependence *items, int32_t other_count,                 \
      const dependence *other_items

static void add_dependences(dp_task_clauses *list, int32_t count,
                            const dependence *items) {
  enum { IN = 1, INOUTSET = 8, ALL_MEMORY = 0x80 };
  for (int32_t i = 0; i < count; i++) {
    int kind = DP_DEPEND_OUT;
    if (items[i].type & ALL_MEMORY)
      kind = DP_DEPEND_ON_ALL;
    else if (items[i].type == IN)
      kind = DP_DEPEND_IN;
    else if (items[i].type == INOUTSET)
      kind = DP_DEPEND_INOUTSET;
    dp_clauses_add(list, kind, items[i].address, 0);
  }
}

static void list_dependences(dp_task_clauses *list, DEPENDENCES) {
  dp_clauses_begin(list);
  add_dependences(list, count, items);
  add_dependences(list, other_count, other_items);
}

DP_EXPORT int32_t __kmpc_omp_task_with_deps(KMP_CALLER, kmp_task *task,
                                            DEPENDENCES) {
  dp_scheduler *self = dp_this_scheduler();
  dp_task_clauses list;
  list_dependences(&list, count, items, other_count, other_items);
  // A task that ends before its next sibling begins needs no dependences kept.
  if (may_call(self, task) && dp_dependences_are_met(self, &list)) {
    dp_clauses_end(&list);
    dp_await_device_tasks();
    call(self, task);
  } else {
    spawn(task, DP_DEFERRABLE, &list);
  }
  return 0;
}

DP_EXPORT void __kmpc_omp_taskwait_deps_51(KMP_CALLER, DEPENDENCES,
                                           int32_t nowait) {
  // The tasks that run during the wait may detach tasks of their own.
  kmp_task *detached = detaching.task;
  detaching.task = NULL;
  dp_task_clauses list;
  list_dependences(&list, count, items, other_count, other_items);
  if (nowait)
    dp_spawn_empty(&list);
  else
    dp_await_dependences(&list);
  if (DP_UNLIKELY(detached)) {
    detaching.dependences = dp_allocate(sizeof list);
    list_dependences(detaching.dependences, count, items, other_count,
                     other_items);
  }
}

DP_EXPORT void __kmpc_omp_wait_deps(KMP_CALLER, DEPENDENCES) {
  __kmpc_omp_taskwait_deps_51(where, thread, count, items, other_count,
                              other_items, false);
}

DP_EXPORT int32_t __kmpc_omp_taskwait(KMP_CALLER) {
  dp_taskwait();
  return 0;
}

DP_EXPORT int32_t __kmpc_omp_taskyield(KMP_CALLER, int32_t part DP_UNUSED) {
  dp_taskyield();
  return 0;
}

// A taskloop comes as one task, the pattern, of which each of the loop's tasks
// is a copy with its own bounds. The compiler's function that completes a copy
// reads the original variables, so all copies are made before the call returns.

typedef void kmp_finish_copy(kmp_task *copy, kmp_task *pattern, int32_t last);

static kmp_task *copy_of(kmp_task *pattern) {
  const header *head = header_of(pattern);
  kmp_task *copy =
      new_task(head->flags, head->own_bytes, head->shared_bytes, pattern->body);
  void *shared = copy->shared;
  memcpy(copy, pattern, shared_offset(head->own_bytes) + head->shared_bytes);
  copy->shared = shared;
  return copy;
}

/// Clang keeps the bounds with the private variables, and Flang with the
/// shared.
static void set_bound(kmp_task *copy, const kmp_task *pattern,
                      const int64_t *bound, dp_count value) {
  memcpy((char *)copy + ((const char *)bound - (const char *)pattern), &value,
         sizeof value);
}

static dp_count count_iterations(int64_t lower, int64_t upper, int64_t step) {
  if (step > 0 ? upper < lower : lower < upper)
    return 0;
  dp_count distance = (dp_count)upper - (dp_count)lower;
  return 1 +
         (step > 0 ? distance / (dp_count)step : -distance / -(dp_count)step);
}

/// Whether `total` may be a negative length that has wrapped at 32 or 64 bits.
/// Clang passes such a length for an empty loop, and leaves it to each task to
/// find that there is nothing to do. So the caller limits the number of tasks.
static bool may_be_empty(dp_count total) {
  const dp_count wrap = (dp_count)1 << 32, near = 1 << 24;
  return wrap - total < near || total >> 56 != 0;
}

DP_EXPORT void __kmpc_taskloop_5(KMP_CALLER, kmp_task *pattern,
                                 int32_t condition, const int64_t *lower,
                                 const int64_t *upper, int64_t step,
                                 int32_t nogroup, int32_t clause, int64_t value,
                                 int32_t strict, kmp_finish_copy *finish_copy) {
  enum { GRAINSIZE = 1, NUM_TASKS };
  enum { MOST_EMPTY_TASKS = 4096 };
  dp_task_clauses list;
  dp_clauses_begin(&list);
  dp_count total = count_iterations(*lower, *upper, step);
  // As with libomp, a value of 0 is as good as no clause.
  if (clause == GRAINSIZE && value > 0 && may_be_empty(total) &&
      total / (dp_count)value > MOST_EMPTY_TASKS)
    dp_num_tasks(&list, MOST_EMPTY_TASKS);
  else if (clause == GRAINSIZE && value != 0)
    dp_grainsize(&list, value, strict);
  else if (clause == NUM_TASKS && value != 0)
    dp_num_tasks(&list, value);
  dp_loop_split split = dp_split_taskloop(total, &list);

  if (!nogroup)
    dp_taskgroup_begin();
  for (dp_count part = 0; part < split.parts; part++) {
    kmp_task *task = copy_of(pattern);
    dp_count first = dp_start_of_part(&split, part);
    dp_count last = dp_start_of_part(&split, part + 1) - 1;
    set_bound(task, pattern, lower, (dp_count)*lower + first * (dp_count)step);
    set_bound(task, pattern, upper, (dp_count)*lower + last * (dp_count)step);
    if (finish_copy)
      finish_copy(task, pattern, part + 1 == split.parts);
    start_kmp_task(task, condition ? DP_DEFERRABLE : DP_UNDEFERRED);
  }
  destroy_privates(pattern);
  discard(dp_this_scheduler(), pattern);
  if (!nogroup)
    dp_taskgroup_end();
}

DP_EXPORT void __kmpc_taskloop(KMP_CALLER, kmp_task *pattern, int32_t condition,
                               const int64_t *lower, const int64_t *upper,
                               int64_t step, int32_t nogroup, int32_t clause,
                               int64_t value, kmp_finish_copy *finish_copy) {
  __kmpc_taskloop_5(where, thread, pattern, condition, lower, upper, step,
                    nogroup, clause, value, false, finish_copy);
}
