/* serial.h - The runtime of a build without OpenMP and OpenACC
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */

/* Under DEPRAGMA_SERIAL these stand in for the library, so that a translated
 * file runs on the calling thread and links with nothing. Macros come last.
 * They drop the expressions of clauses, which may name what only a parallel
 * build declares. */

#ifndef DP_RT_SERIAL_H
#define DP_RT_SERIAL_H

#include "order.h"
#include "task.h"

#define DP_NOTHING ((void)0)

DP_BEGIN_C

/* What the inline functions of the other headers call. */
DP_INLINE void dp_fatal(const char *dp_message) { __builtin_trap(); }
DP_INLINE void dp_atomic_lock_at(const volatile void *dp_object) {}
DP_INLINE void dp_atomic_unlock_at(const volatile void *dp_object) {}
DP_INLINE void dp_atomic_lock(void) {}
DP_INLINE void dp_atomic_unlock(void) {}
DP_INLINE void dp_refuse_foreign_team(void) {}

/* A loop is one chunk. */
DP_INLINE dp_loop dp_whole_loop(dp_index dp_begin, dp_index dp_end) {
  dp_loop dp_state;
  __builtin_memset(&dp_state, 0, sizeof dp_state);
  dp_state.dp_method = DP_BY_STRIDE;
  dp_state.dp_begin = dp_begin;
  dp_state.dp_total = dp_state.dp_chunk = dp_state.dp_stride =
      dp_range_length(dp_begin, dp_end);
  return dp_state;
}
DP_INLINE dp_range dp_loop_claim(dp_loop *dp_state) {
  return dp_loop_step(dp_state);
}

DP_INLINE void dp_reduce_objects(void (*dp_combiner)(void *, void *),
                                 void *dp_original, void *dp_mine,
                                 dp_size dp_length, dp_size dp_bytes) {
  dp_size dp_at;
  for (dp_at = 0; dp_original && dp_at != dp_length; dp_at++)
    dp_combiner(DP_CAST(char *, dp_original) + dp_at * dp_bytes,
                DP_CAST(char *, dp_mine) + dp_at * dp_bytes);
}

/* The word before the storage holds what malloc gave. */
DP_INLINE void *dp_private_alloc_aligned(dp_size dp_bytes,
                                         dp_size dp_alignment) {
  dp_size dp_unit = dp_alignment > 64 ? dp_alignment : 64;
  char *dp_block = DP_CAST(char *, __builtin_malloc(dp_bytes + dp_unit));
  void *dp_storage;
  if (!dp_block)
    __builtin_trap();
  dp_storage = dp_block + (dp_unit - DP_AS_NUMBER(dp_block) % dp_unit);
  DP_CAST(void **, dp_storage)[-1] = dp_block;
  return dp_storage;
}
DP_INLINE void *dp_private_alloc(dp_size dp_bytes) {
  return dp_private_alloc_aligned(dp_bytes, 1);
}
DP_INLINE void dp_private_free(void *dp_storage) {
  if (dp_storage)
    __builtin_free(DP_CAST(void **, dp_storage)[-1]);
}

#ifdef DP_RT_GANG_H
DP_INLINE dp_offload dp_this_device(const char *dp_where) {
  dp_offload dp_host;
  __builtin_memset(&dp_host, 0, sizeof dp_host);
  dp_host.dp_queue = DP_SYNC;
  return dp_host;
}
DP_INLINE void dp_region_open(dp_offload *dp_on, const dp_map *dp_list,
                              int dp_length) {}
DP_INLINE void dp_region_close(dp_offload *dp_on) {}
DP_INLINE dp_address dp_find_address(const dp_offload *dp_on,
                                     dp_address dp_host) {
  return dp_host;
}
DP_INLINE dp_address dp_find_snapshot(const dp_offload *dp_on,
                                      dp_address dp_host) {
  return dp_host;
}
DP_INLINE void dp_note_captured(dp_address dp_place, dp_size dp_bytes,
                                unsigned dp_kind, const char *dp_layout) {}
DP_INLINE void dp_name_pointer(const dp_offload *dp_on, dp_address dp_value) {}
DP_INLINE int dp_declare(const char *dp_where, const dp_map *dp_variable,
                         int *dp_done) {
  return 0;
}
DP_INLINE const dp_gang *dp_find_gang(void) {
  static const dp_gang dp_only_gang = {{0, 0, 0}, {1, 1, 1}};
  return &dp_only_gang;
}
DP_INLINE void dp_gang_lock(void) {}
DP_INLINE void dp_gang_unlock(void) {}
DP_INLINE void *dp_allocate_variable(__UINTPTR_TYPE__ dp_handle,
                                     dp_size dp_alignment, dp_size dp_bytes) {
  return dp_private_alloc_aligned(dp_bytes, dp_alignment);
}
DP_INLINE void dp_free_variable(void *const *dp_block) {
  dp_private_free(*dp_block);
}
#else
#define dp_gang_lock() DP_NOTHING
#define dp_gang_unlock() DP_NOTHING
#endif

DP_END_C

/* Regions and tasks are calls, through which an exception may pass. */
#ifdef __cplusplus
extern "C++" {
template <class Body, class Type, class... Values>
void dp_call_region(Body &dp_body, Type, Values... dp_values) {
  dp_body(dp_values...);
}
template <class Body, class... Values>
void dp_call_task(Body &dp_body, dp_count, Values... dp_values) {
  depragma::detail::task<Body, Values...>(
      depragma::detail::call<Body, Values...>(dp_body, dp_values...))
      .run();
}
template <class Body, class... Values>
void dp_call_listed_task(Body &dp_body, dp_count dp_how, dp_task_clauses *,
                         Values... dp_values) {
  dp_call_task(dp_body, dp_how, dp_values...);
}
/* An optimised loop's function is C in both languages. */
template <class Type>
void dp_call_region(void (&dp_body)(void *), Type *dp_arg, dp_launch) {
  dp_body(dp_arg);
}
}
#define dp_parallel dp_call_region
#define dp_spawn dp_call_task
#define dp_spawn_closure dp_call_listed_task
#define dp_taskloop_closure dp_call_listed_task
#define dp_run(on, body, ...) ((void)(on), dp_call_region(body, __VA_ARGS__))
#else
#define dp_parallel(body, arg, how) ((void)(how), body(arg))
#define dp_spawn dp_parallel
#define dp_spawn_with(body, arg, how, list) dp_parallel(body, arg, how)
#define dp_taskloop dp_spawn_with
#define dp_run(on, body, arg, bytes, grid) ((void)(on), (void)(grid), body(arg))

/* C++ combines through dp_reduce_objects. */
#define DP_FOLD_DP_ADD(a, b) ((a) + (b))
#define DP_FOLD_DP_MUL(a, b) ((a) * (b))
#define DP_FOLD_DP_BIT_AND(a, b) ((a) & (b))
#define DP_FOLD_DP_BIT_OR(a, b) ((a) | (b))
#define DP_FOLD_DP_BIT_XOR(a, b) ((a) ^ (b))
#define DP_FOLD_DP_AND(a, b) ((a) && (b))
#define DP_FOLD_DP_OR(a, b) ((a) || (b))
#define DP_FOLD_DP_MIN(a, b) ((b) < (a) ? (b) : (a))
#define DP_FOLD_DP_MAX(a, b) ((b) > (a) ? (b) : (a))
#undef dp_combine_array
#define dp_combine_array(op, original, mine, count)                            \
  __extension__({                                                              \
    __typeof__(*(mine)) *dp_fold_to = DP_ADDRESS(*(original));                 \
    dp_size dp_fold_at = (dp_size)(count);                                     \
    while (dp_fold_at-- != 0)                                                  \
      dp_fold_to[dp_fold_at] = (DP_VALUE_TYPE(*(mine)))DP_FOLD_##op(           \
          dp_fold_to[dp_fold_at], (mine)[dp_fold_at]);                         \
  })
#undef dp_reduce_array
#define dp_reduce_array dp_combine_array
#undef dp_reduce
#define dp_reduce dp_combine
#undef dp_gang_reduce
#define dp_gang_reduce dp_combine
#endif

#undef DP_PARALLEL_IF
#define DP_PARALLEL_IF(condition, team) DP_ONE_THREAD
#define dp_threads(wanted) DP_ONE_THREAD
#define dp_barrier() DP_NOTHING
#define dp_single() 1
#define dp_masked_thread_num() 0
#define dp_broadcast(addresses) (addresses)
#undef DP_DEFINE_CRITICAL
#define DP_DEFINE_CRITICAL(name) struct dp_critical_end_##name
#define dp_critical_enter(lock) DP_NOTHING
#define dp_critical_exit(lock) DP_NOTHING
#define dp_flush(order) DP_NOTHING

#define dp_loop_start(first, bound, kind, chunk) dp_whole_loop(first, bound)
#define dp_static_start(first, bound, chunk) dp_whole_loop(first, bound)
#define dp_ordered_enter() DP_NOTHING
#define dp_ordered_exit() DP_NOTHING
#define dp_doacross_start(loops, depth, divided) {DP_NULL, loops, 0, 0}
#define dp_doacross_wait(...) DP_NOTHING
#define dp_doacross_wait_previous(...) DP_NOTHING
#define dp_doacross_post(...) DP_NOTHING
#define dp_doacross_end(nest) ((void)(nest))
#define dp_show(mine) ((void)(mine))
#define dp_shown_by(thread) DP_CAST(void *, 0)
#define dp_assigned_last(latest) ((latest).dp_made)

#undef DP_DEFER_IF
#define DP_DEFER_IF(condition) DP_UNDEFERRED
#undef DP_FINAL_IF
#define DP_FINAL_IF(condition) DP_FINAL
#define dp_clauses_add(...) DP_NOTHING
#define dp_grainsize(...) DP_NOTHING
#define dp_num_tasks(...) DP_NOTHING
#define dp_taskloop_range dp_static_range
#define dp_taskloop_work dp_whole_loop
#define dp_taskwait() DP_NOTHING
#define dp_await_dependences(list) DP_NOTHING
#define dp_spawn_empty(list) DP_NOTHING
#define dp_taskyield() DP_NOTHING
#define dp_taskgroup_begin() DP_NOTHING
#define dp_taskgroup_end() DP_NOTHING
#define dp_drain_tasks() DP_NOTHING
/* A task combines its copy straight into the variable that it names. */
#define dp_reduction_begin(record, ...) ((void)(record))
#define dp_reduction_end() DP_NOTHING
#define dp_reduction_original(whole) (whole)
#define dp_reduction_partial(part) (part)
#define dp_cancel(kind, condition) 0
#define dp_cancellation_point(kind) 0
#define dp_cancellable_barrier() 0
#define dp_cancellable_end() DP_NOTHING
#define dp_barrier_was_cancelled() 0

#ifdef DP_RT_GANG_H
#define dp_acc_device(...) dp_this_device(DP_NULL)
#define dp_omp_device(...) dp_this_device(DP_NULL)
#define dp_omp_device_nowait(...) dp_this_device(DP_NULL)
#define dp_ancestor_device dp_this_device
#define dp_acc_wait(on, ...) ((void)(on))
#define dp_acc_wait_all(on) ((void)(on))
#define dp_acc_init(...) DP_NOTHING
#define dp_acc_shutdown(...) DP_NOTHING
#define dp_acc_set(...) DP_NOTHING
#define dp_acc_set_default_queue(queue) DP_NOTHING
#define dp_map_enter dp_region_open
#define dp_map_exit dp_region_open
#define dp_map_update dp_region_open
#define dp_map_for_kernels dp_region_open
#define dp_map_touched(on, list, length) ((void)(list))
#define dp_map_list_add(list, entry) ((void)(entry))
#define dp_map_list_free(list) DP_NOTHING
#define dp_require_address(on, host, kind, name) ((void)(on), (host))
#define dp_note_capture(...) 0
#define dp_off_host() 0
#undef DP_GLOBAL
#define DP_GLOBAL(x) (x)
#define DP_ONE_GANG (dp_gangs_3d)(1, 1, 1)
#define dp_gangs(...) DP_ONE_GANG
#define dp_gangs_3d(...) DP_ONE_GANG
#define dp_teams(...) DP_ONE_GANG
#define dp_teams_of(...) DP_ONE_GANG
#define dp_gang_barrier() DP_NOTHING
#define dp_cuda_run(on, launcher, list, ...) ((void)(list), 0)
#define dp_cuda_try(where, launcher, list, ...) ((void)(list), 0)
#define dp_cuda_try_loop dp_cuda_try
#define dp_cuda_try_shared dp_cuda_try
#define dp_cuda_bind(host, slot) DP_NOTHING
#define dp_heap_open_early() DP_NOTHING
#define dp_report(...) DP_NOTHING
#define dp_require_shared_memory() DP_NOTHING
#endif

#endif
