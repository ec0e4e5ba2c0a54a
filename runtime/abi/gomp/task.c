//===- task.c - Tasks, their dependences and taskloops --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "gomp/gomp.h"

#include <string.h>

/// The bits of `flags` that matter. A task is never untied or merged, and its
/// priority is only a hint.
enum {
  IS_FINAL = 1 << 1,
  DEPEND = 1 << 3,
  RISES = 1 << 8,
  GRAINSIZE = 1 << 9,
  IF_TRUE = 1 << 10,
  NOGROUP = 1 << 11,
  REDUCTION = 1 << 12,
  DETACH = 1 << 13,
  STRICT = 1 << 14
};

/// A null address stands for omp_all_memory.
static void add_writer(dp_task_clauses *list, void *address) {
  dp_clauses_add(list, address ? DP_DEPEND_OUT : DP_DEPEND_ON_ALL, address, 0);
}

/// GCC's omp_depend_t has the layout of ours. Its kinds differ, but one that
/// translated code has made is at worst taken for a stricter kind.
static void add_object(dp_task_clauses *list, const omp_depend_t *object) {
  enum { IN = 1, INOUTSET = 5 };
  if (object->dp_kind < IN || object->dp_kind > INOUTSET)
    dp_fatal("a depend clause names a depobj that is not initialised");
  if (object->dp_kind == IN)
    dp_clauses_add(list, DP_DEPEND_IN, object->dp_at, 0);
  else if (object->dp_kind == INOUTSET)
    dp_clauses_add(list, DP_DEPEND_INOUTSET, object->dp_at, 0);
  else
    add_writer(list, object->dp_at);
}

// The array has counts, and then addresses in the order of those counts:
//
//   total, out                          the rest are `in`
//   0, total, out, mutexinoutset, in    the rest point to depend objects
void dp_gomp_add_dependences(dp_task_clauses *list, void *const *depend) {
  if (!depend || (!depend[0] && !depend[1]))
    return;
  const uintptr_t *counts = (const uintptr_t *)depend;
  bool is_short = counts[0] != 0;
  size_t total = is_short ? counts[0] : counts[1];
  size_t writers = is_short ? counts[1] : counts[2] + counts[3];
  size_t direct = is_short ? total : writers + counts[4];
  void *const *addresses = depend + (is_short ? 2 : 5);
  for (size_t i = 0; i < total; i++)
    if (i < writers)
      add_writer(list, addresses[i]);
    else if (i < direct)
      dp_clauses_add(list, DP_DEPEND_IN, addresses[i], 0);
    else
      add_object(list, addresses[i]);
}

static void empty_gomp_task(void *data) { (void)data; }

void dp_gomp_spawn_built(dp_gomp_body *body, void *data, dp_task_flags how,
                         dp_task_clauses *list) {
  // Cancellation skips a body, but only this body can run the destructors.
  if (dp_get_settings()->cancellation) {
    list->dp_destroy = body;
    body = empty_gomp_task;
  }
  dp_spawn_with(body, data, how, list);
}

static dp_task_flags task_flags(unsigned flags, bool is_deferrable) {
  return (is_deferrable ? DP_DEFERRABLE : DP_UNDEFERRED) |
         (flags & IS_FINAL ? DP_FINAL : 0);
}

static __attribute__((noinline)) void
spawn_with_clauses(dp_gomp_body *body, void *data, dp_gomp_copier *copy,
                   dp_task_flags how, void *const *depend, uintptr_t *event) {
  dp_task_clauses list;
  dp_clauses_begin(&list);
  dp_gomp_add_dependences(&list, depend);
  if (event) {
    *event = dp_task_event(&list);
    // The task's own copy of the event starts its data.
    if (data)
      *(uintptr_t *)data = *event;
  }
  list.dp_build = copy;
  if (copy)
    dp_gomp_spawn_built(body, data, how, &list);
  else
    dp_spawn_with(body, data, how, &list);
}

/// Older callers stop before `depend` or `event`, and never set their flags.
DP_EXPORT void GOMP_task(dp_gomp_body *body, void *data, dp_gomp_copier *copy,
                         long bytes, long alignment, bool condition,
                         unsigned flags, void *const *depend, int priority,
                         uintptr_t *event) {
  (void)priority;
  dp_task_flags how = task_flags(flags, condition) |
                      dp_gomp_task_data((size_t)bytes, (size_t)alignment);
  if (DP_LIKELY(!copy && !(flags & (DEPEND | DETACH))))
    dp_spawn(body, data, how);
  else
    spawn_with_clauses(body, data, copy, how, flags & DEPEND ? depend : NULL,
                       flags & DETACH ? event : NULL);
}

DP_EXPORT void GOMP_taskwait(void) { dp_taskwait(); }
DP_EXPORT void GOMP_taskyield(void) { dp_taskyield(); }
DP_EXPORT void GOMP_taskgroup_start(void) { dp_taskgroup_begin(); }
DP_EXPORT void GOMP_taskgroup_end(void) { dp_taskgroup_end(); }

void dp_gomp_empty_task(void *const *depend, bool nowait) {
  dp_task_clauses list;
  dp_clauses_begin(&list);
  dp_gomp_add_dependences(&list, depend);
  if (nowait)
    dp_spawn_empty(&list);
  else
    dp_await_dependences(&list);
}

DP_EXPORT void GOMP_taskwait_depend(void *const *depend) {
  dp_gomp_empty_task(depend, false);
}

DP_EXPORT void GOMP_taskwait_depend_nowait(void *const *depend) {
  dp_gomp_empty_task(depend, true);
}

/// The data of a taskloop's task starts with the task's two bounds, and then
/// has the address of the description of its reductions, if there are any.
typedef struct taskloop {
  dp_gomp_body *body;
  void *data;
  dp_gomp_copier *copy;
  size_t bytes, alignment;
  size_t bound_bytes;
  dp_gomp_space space;
  dp_count from, to; ///< The iterations of the task that is being made.
} taskloop;

static void make_task_data(void *own, void *argument) {
  const taskloop *loop = argument;
  if (loop->copy)
    loop->copy(own, loop->data);
  else
    memcpy(own, loop->data, loop->bytes);
  dp_count bounds[] = {dp_gomp_counter(&loop->space, loop->from),
                       dp_gomp_counter(&loop->space, loop->to)};
  for (int i = 0; i < 2; i++)
    if (loop->bound_bytes == sizeof(dp_count))
      ((dp_count *)own)[i] = bounds[i];
    else
      ((long *)own)[i] = (long)bounds[i];
}

static void run_part(void *argument) {
  taskloop loop = *(const taskloop *)argument;
  // Iterations are numbered from the lowest index, so that 2^63 or more fit.
  dp_range mine =
      dp_taskloop_range(INT64_MIN, (dp_index)(loop.space.count + INT64_MIN));
  if (mine.begin == mine.end)
    return;
  loop.from = (dp_count)mine.begin - INT64_MIN;
  loop.to = (dp_count)mine.end - INT64_MIN;
  char room[loop.bytes + loop.alignment];
  char *own = room + (-(uintptr_t)room & (loop.alignment - 1));
  make_task_data(own, &loop);
  loop.body(own);
}

/// A copier reads the creator's variables, so the creator must make each task.
static void spawn_each(taskloop *loop, dp_task_flags how,
                       const dp_task_clauses *sizes) {
  if (!(how & DP_NO_GROUP))
    dp_taskgroup_begin();
  dp_loop_split split = dp_split_taskloop(loop->space.count, sizes);
  for (dp_count part = 0; part < split.parts; part++) {
    loop->from = dp_start_of_part(&split, part);
    loop->to = dp_start_of_part(&split, part + 1);
    dp_task_clauses list;
    dp_clauses_begin(&list);
    list.dp_build = make_task_data;
    dp_gomp_spawn_built(loop->body, loop,
                        how | dp_gomp_task_data(loop->bytes, loop->alignment),
                        &list);
  }
  if (!(how & DP_NO_GROUP))
    dp_taskgroup_end();
}

/// `size` is the grain size or the number of tasks, or 0 if neither is given.
static void run_taskloop(taskloop *loop, unsigned flags, unsigned long size) {
  if (flags & REDUCTION)
    dp_gomp_begin_reductions(
        *(uintptr_t **)((char *)loop->data + 2 * loop->bound_bytes));
  dp_task_flags how =
      task_flags(flags, flags & IF_TRUE) | (flags & NOGROUP ? DP_NO_GROUP : 0);
  dp_task_clauses list;
  dp_clauses_begin(&list);
  if (flags & GRAINSIZE)
    dp_grainsize(&list, (dp_index)size, (flags & STRICT) != 0);
  else if (size)
    dp_num_tasks(&list, (dp_index)size);
  if (loop->copy) {
    spawn_each(loop, how, &list);
    return;
  }
  dp_keep(&list, loop->data, loop->bytes);
  dp_taskloop(run_part, loop, how | DP_TASK_DATA(*loop), &list);
}

DP_EXPORT void GOMP_taskloop(dp_gomp_body *body, void *data,
                             dp_gomp_copier *copy, long bytes, long alignment,
                             unsigned flags, unsigned long size, int priority,
                             long start, long bound, long step) {
  (void)priority;
  taskloop loop = {body,
                   data,
                   copy,
                   (size_t)bytes,
                   (size_t)alignment,
                   sizeof start,
                   dp_gomp_signed_space(start, bound, step),
                   0,
                   0};
  run_taskloop(&loop, flags, size);
}

DP_EXPORT void GOMP_taskloop_ull(dp_gomp_body *body, void *data,
                                 dp_gomp_copier *copy, long bytes,
                                 long alignment, unsigned flags,
                                 unsigned long size, int priority,
                                 dp_count start, dp_count bound,
                                 dp_count step) {
  (void)priority;
  taskloop loop = {body,
                   data,
                   copy,
                   (size_t)bytes,
                   (size_t)alignment,
                   sizeof start,
                   dp_gomp_unsigned_space(flags & RISES, start, bound, step),
                   0,
                   0};
  run_taskloop(&loop, flags, size);
}
