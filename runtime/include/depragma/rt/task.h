/* task.h - Explicit tasks, their dependences and their reductions
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */

#ifndef DP_RT_TASK_H
#define DP_RT_TASK_H

#include "loop.h"
#include "reduce.h"

DP_BEGIN_C

/* How to start a task: any of these, joined by `|`. */
typedef dp_count dp_task_flags;

#define DP_DEFERRABLE DP_CAST(dp_task_flags, 0)
#define DP_UNDEFERRED DP_CAST(dp_task_flags, 1)
#define DP_FINAL DP_CAST(dp_task_flags, 2)
#define DP_DEFER_IF(condition) ((condition) ? DP_DEFERRABLE : DP_UNDEFERRED)
#define DP_FINAL_IF(condition) ((condition) ? DP_FINAL : DP_DEFERRABLE)
/* For a taskloop: it does not wait for its tasks. */
#define DP_NO_GROUP DP_CAST(dp_task_flags, 4)
/* Its body is one region, which starts with dp_omp_device_nowait. */
#define DP_TARGET_TASK DP_CAST(dp_task_flags, 8)
/* The task's data is `object`, of which a deferred task gets a copy. */
#define DP_ALIGNMENT_SHIFT 8
#define DP_TASK_BYTES_SHIFT 24
#define DP_TASK_DATA(object)                                                   \
  (DP_CAST(dp_task_flags, sizeof(object)) << DP_TASK_BYTES_SHIFT |             \
   DP_CAST(dp_task_flags, __alignof__(object)) << DP_ALIGNMENT_SHIFT)

typedef enum dp_clause_kind {
  DP_DEPEND_IN = 1,
  DP_DEPEND_INOUTSET,
  DP_DEPEND_OUT, /* Also `inout` and `mutexinoutset`. */
  DP_DEPEND_ON_ALL,
  DP_KEPT_BYTES
} dp_clause_kind;

typedef struct dp_clause_item {
  void *dp_at;
  dp_size dp_bytes;
  int dp_kind;
} dp_clause_item;

#define DP_ITEMS_IN_PLACE 8

/* What a task's flags cannot say. It serves for one call that starts a task or
 * waits. Only the runtime and the functions below look inside. */
typedef struct dp_task_clauses {
  dp_clause_item *dp_items;
  dp_size dp_used, dp_capacity;
  struct dp_task_node *dp_detached; /* Its record, if that is made already. */
  /* If the data is no mere bytes: makes the task's own, and ends it. */
  void (*dp_build)(void *, void *);
  void (*dp_destroy)(void *);
  dp_index dp_grain, dp_parts; /* Of a taskloop; 0 if not given. */
  int dp_strict;
  dp_clause_item dp_in_place[DP_ITEMS_IN_PLACE];
} dp_task_clauses;

DP_INLINE void dp_clauses_begin(dp_task_clauses *dp_list) {
  dp_list->dp_items = dp_list->dp_in_place;
  dp_list->dp_used = 0;
  dp_list->dp_capacity = DP_ITEMS_IN_PLACE;
  dp_list->dp_detached = DP_NULL;
  dp_list->dp_build = DP_NULL;
  dp_list->dp_destroy = DP_NULL;
  dp_list->dp_grain = dp_list->dp_parts = 0;
  dp_list->dp_strict = 0;
}

DP_API void dp_clauses_grow(dp_task_clauses *dp_list);

DP_INLINE void dp_clauses_add(dp_task_clauses *dp_list, int dp_kind,
                              void *dp_at, dp_size dp_bytes) {
  dp_clause_item *dp_item;
  if (DP_UNLIKELY(dp_list->dp_used == dp_list->dp_capacity))
    dp_clauses_grow(dp_list);
  dp_item = &dp_list->dp_items[dp_list->dp_used++];
  dp_item->dp_at = dp_at;
  dp_item->dp_bytes = dp_bytes;
  dp_item->dp_kind = dp_kind;
}

#define dp_depend(list, kind, lvalue)                                          \
  dp_clauses_add(list, kind, DP_ADDRESS(lvalue), 0)
#define dp_depend_on_all(list)                                                 \
  dp_clauses_add(list, DP_DEPEND_ON_ALL, DP_NULL, 0)
/* `object` is an omp_depend_t. */
#define dp_depend_object(list, object)                                         \
  dp_clauses_add(list, (object).dp_kind, (object).dp_at, 0)
#define DP_DEPOBJ_KIND(object, kind) ((object).dp_kind = (kind))
#define DP_DEPOBJ(object, kind, lvalue)                                        \
  ((object).dp_at = DP_ADDRESS(lvalue), DP_DEPOBJ_KIND(object, kind))
/* A deferred task gets a copy of the bytes that `field`, a pointer in its data,
 * points to. */
#define dp_keep(list, field, bytes)                                            \
  dp_clauses_add(list, DP_KEPT_BYTES, DP_ADDRESS(field), bytes)

DP_API void dp_grainsize(dp_task_clauses *dp_list, dp_index dp_grain,
                         int dp_strict);
DP_API void dp_num_tasks(dp_task_clauses *dp_list, dp_index dp_parts);
/* Gives the event that the task's completion is to wait for. */
DP_API __UINTPTR_TYPE__ dp_task_event(dp_task_clauses *dp_list);

/* The start of one thread's state for the tasks of one region. */
typedef struct dp_task_gate {
  /* The record of the current task. With the low bit set, that task has none
   * yet, and this is an ancestor's. */
  __UINTPTR_TYPE__ dp_running;
  __UINTPTR_TYPE__ dp_stack_floor;
  int dp_enough; /* With this many tasks queued, new ones are plain calls. */
  int dp_in_final;
  /* Other threads poll this, so it is apart from what each task writes. */
  int dp_queued __attribute__((__aligned__(128)));
} dp_task_gate;

/* Null until the thread meets a task in this region. */
DP_INLINE dp_task_gate *dp_this_gate(void) {
  /* An implicit task has a pointer to it, after the one to its gang. */
  const void *dp_implicit = dp_current->dp_task;
  void *dp_found = DP_NULL;
  if (DP_LIKELY(dp_implicit))
    __builtin_memcpy(DP_CAST(void *, &dp_found),
                     DP_CAST(const char *, dp_implicit) + sizeof dp_found,
                     sizeof dp_found);
  return DP_CAST(dp_task_gate *, dp_found);
}

#ifdef __cplusplus
#define DP_AS_NUMBER(pointer) reinterpret_cast<__UINTPTR_TYPE__>(pointer)
#else
#define DP_AS_NUMBER(pointer) ((__UINTPTR_TYPE__)(pointer))
#endif

/* Whether a new task may be a plain call. */
DP_INLINE int dp_may_call(const dp_task_gate *dp_gate, dp_task_flags dp_how) {
  if (DP_UNLIKELY(!dp_gate) || (dp_how & DP_TARGET_TASK) != 0 ||
      ((dp_how & DP_FINAL) != 0 && !dp_gate->dp_in_final))
    return 0;
  /* Relaxed: the count only guides a choice. */
  return (dp_how & DP_UNDEFERRED) != 0 ||
         (DP_LIKELY(__atomic_load_n(&dp_gate->dp_queued, DP_RELAXED) >=
                    dp_gate->dp_enough) &&
          DP_LIKELY(DP_AS_NUMBER(__builtin_frame_address(0)) >
                    dp_gate->dp_stack_floor));
}

/* Ends a task that was called, and came to need a record. */
DP_API void dp_task_leave(dp_task_gate *dp_gate);

/* Between two tasks with no record, which is usual, these write nothing. */
DP_INLINE __UINTPTR_TYPE__ dp_before_call(dp_task_gate *dp_gate) {
  __UINTPTR_TYPE__ dp_caller = dp_gate->dp_running;
  if (DP_UNLIKELY((dp_caller & 1) == 0))
    dp_gate->dp_running = dp_caller | 1;
  return dp_caller;
}

DP_INLINE void dp_after_call(dp_task_gate *dp_gate,
                             __UINTPTR_TYPE__ dp_caller) {
  if (DP_LIKELY(dp_gate->dp_running == dp_caller))
    return;
  if ((dp_gate->dp_running & 1) == 0)
    dp_task_leave(dp_gate);
  dp_gate->dp_running = dp_caller;
}

/* Starts any task. The list may be null. */
DP_API void dp_spawn_with(void (*dp_body)(void *), void *dp_arg,
                          dp_task_flags dp_how, dp_task_clauses *dp_list);

DP_INLINE void dp_spawn(void (*dp_body)(void *), void *dp_arg,
                        dp_task_flags dp_how) {
  dp_task_gate *dp_gate = dp_this_gate();
  if (DP_LIKELY(dp_may_call(dp_gate, dp_how))) {
    __UINTPTR_TYPE__ dp_caller = dp_before_call(dp_gate);
    dp_body(dp_arg);
    dp_after_call(dp_gate, dp_caller);
  } else {
    dp_spawn_with(dp_body, dp_arg, dp_how, DP_NULL);
  }
}

/* Calls the body once to learn the loop's length, and then once in each task.
 * The body gets its iterations, at first none, from dp_taskloop_range. */
DP_API void dp_taskloop(void (*dp_body)(void *), void *dp_arg,
                        dp_task_flags dp_how, dp_task_clauses *dp_list);
DP_API dp_range dp_taskloop_range(dp_index dp_begin, dp_index dp_end);
/* The same iterations, as the one chunk of a loop. */
DP_API dp_loop dp_taskloop_work(dp_index dp_begin, dp_index dp_end);

DP_API void dp_await_children(void);

DP_INLINE void dp_taskwait(void) {
  const dp_task_gate *dp_gate = dp_this_gate();
  if (DP_UNLIKELY(!dp_gate || (dp_gate->dp_running & 1) == 0))
    dp_await_children();
}

/* Waits for the tasks that one with these dependences would wait for. */
DP_API void dp_await_dependences(dp_task_clauses *dp_list);
/* A task with nothing but these dependences. */
DP_API void dp_spawn_empty(dp_task_clauses *dp_list);
DP_API void dp_taskyield(void);
DP_API void dp_taskgroup_begin(void);
DP_API void dp_taskgroup_end(void);
/* Waits for all that descends from this implicit task, as a barrier does. */
DP_API void dp_drain_tasks(void);

/* A task with `in_reduction` starts its copy from the original, which nothing
 * changes meanwhile, and adds it to the partial result of the construct that
 * began the reduction. These records tell it where those two are. */
typedef struct dp_task_reduction {
  struct dp_task_reduction *dp_outer;
  /* Where the variable starts, and a private copy that stands for it. */
  void *dp_whole, *dp_alias;
  /* The elements under reduction, and their partial result; or null. */
  void *dp_part, *dp_partial;
  dp_size dp_bytes;
} dp_task_reduction;

DP_API void dp_reduction_begin(dp_task_reduction *dp_record, void *dp_whole,
                               void *dp_alias, void *dp_part, void *dp_partial,
                               dp_size dp_bytes);
/* Ends the last one that began. */
DP_API void dp_reduction_end(void);
DP_API void *dp_reduction_original(void *dp_whole);
DP_API void *dp_reduction_partial(void *dp_part);

#ifdef __cplusplus
#define DP_POINTER_AS(like, pointer) static_cast<__typeof__(*(like)) *>(pointer)
#else
#define DP_POINTER_AS(like, pointer) ((__typeof__(&*(like)))(pointer))
#endif
/* These keep the pointer's type. */
#define DP_REDUCED(pointer)                                                    \
  DP_POINTER_AS(pointer, dp_reduction_original(DP_ADDRESS(*(pointer))))
#define DP_PARTIAL(pointer)                                                    \
  DP_POINTER_AS(pointer, dp_reduction_partial(DP_ADDRESS(*(pointer))))

/* Cancellation. Each gives whether the caller is to leave the construct. */
typedef enum dp_cancellable {
  DP_CANCEL_PARALLEL,
  DP_CANCEL_WORKSHARING,
  DP_CANCEL_TASKGROUP
} dp_cancellable;

DP_API int dp_cancel(dp_cancellable dp_kind, int dp_condition);
DP_API int dp_cancellation_point(dp_cancellable dp_kind);
/* A barrier in a region that may be cancelled, and that region's last call. */
DP_API int dp_cancellable_barrier(void);
DP_API void dp_cancellable_end(void);
/* What the caller's latest such barrier gave. */
DP_API int dp_barrier_was_cancelled(void);

DP_END_C

#endif
