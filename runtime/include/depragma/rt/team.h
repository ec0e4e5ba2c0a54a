/* team.h - Parallel regions and their synchronisation
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */

#ifndef DP_RT_TEAM_H
#define DP_RT_TEAM_H

#include "base.h"

DP_BEGIN_C

typedef struct depragma_frame dp_frame;
#ifdef DEPRAGMA_SERIAL
DP_UNUSED static const dp_frame dp_only_frame = {0,       1,       DP_NULL,
                                                 DP_NULL, DP_NULL, {0}};
#define dp_current (&dp_only_frame)
#else
#define dp_current depragma_current
#endif

DP_INLINE int dp_thread_num(void) { return dp_current->dp_number; }
DP_INLINE int dp_team_size(void) { return dp_current->dp_team_size; }

/* How to start a region: at most one of each group below, joined by `|`. */
typedef dp_count dp_launch;

#define DP_DEFAULT_THREADS DP_CAST(dp_launch, 0)
#define DP_ONE_THREAD DP_CAST(dp_launch, 1)
#define DP_THREADS_MASK DP_CAST(dp_launch, 0x7fffffff)
/* As with GCC, 0 asks for the default. */
DP_INLINE dp_launch dp_threads(dp_index dp_wanted) {
  if (dp_wanted < 0)
    dp_fatal("the value of a num_threads clause must be positive");
  return DP_CAST(dp_launch, dp_wanted) < DP_THREADS_MASK
             ? DP_CAST(dp_launch, dp_wanted)
             : DP_THREADS_MASK;
}

#define DP_PARALLEL_IF(condition, team) ((condition) ? (team) : DP_ONE_THREAD)

#define DP_BIND_SHIFT 32
#define DP_BIND_PRIMARY (DP_CAST(dp_launch, 2) << DP_BIND_SHIFT)
#define DP_BIND_CLOSE (DP_CAST(dp_launch, 3) << DP_BIND_SHIFT)
#define DP_BIND_SPREAD (DP_CAST(dp_launch, 4) << DP_BIND_SHIFT)

/* The threads stand in for the caller. They compute in its floating-point mode,
 * and leave in its errno what it would have, if it ran their parts in the order
 * of their numbers. */
#define DP_AS_CALLER (DP_CAST(dp_launch, 1) << 40)

/* The data is `object`, which is trivially copyable and which nobody writes
 * during the region. Workers may then be handed a copy, aligned to 16, that
 * travels in the cache line that starts them. */
#define DP_BYTES_SHIFT 48
#define DP_BY_VALUE(object)                                                    \
  (DP_CAST(dp_launch, sizeof(object) * (sizeof(object) <= 0xffff) *            \
                          (__alignof__(object) <= 16))                         \
   << DP_BYTES_SHIFT)

DP_API void dp_fork(void (*dp_body)(void *), void *dp_arg, dp_launch dp_how);

/* Completes the tasks of a team of one. */
DP_API void dp_leave_alone(void);

/* Runs a region in a team of one. */
DP_INLINE void dp_run_alone(void (*dp_body)(void *), void *dp_arg) {
#ifdef DEPRAGMA_SERIAL
  dp_body(dp_arg);
#else
  dp_frame dp_alone;
  dp_frame *dp_before = dp_current;
  dp_alone.dp_number = 0;
  dp_alone.dp_team_size = 1;
  dp_alone.dp_outer = dp_before;
  dp_alone.dp_member = DP_NULL;
  dp_alone.dp_task = DP_NULL;
  dp_current = &dp_alone;
  dp_body(dp_arg);
  if (dp_alone.dp_task)
    dp_leave_alone();
  dp_current = dp_before;
#endif
}

/* Calls the body in every thread of a new team, and returns when all have
 * finished. The caller is thread 0. */
DP_INLINE void dp_parallel(void (*dp_body)(void *), void *dp_arg,
                           dp_launch dp_how) {
  if ((dp_how & DP_THREADS_MASK) == DP_ONE_THREAD)
    dp_run_alone(dp_body, dp_arg);
  else
    dp_fork(dp_body, dp_arg, dp_how);
}

DP_API void dp_barrier(void);

/* Nonzero in the first thread of the team to get here. No barrier. */
DP_API int dp_single(void);

/* Stops the program if the calling thread is directly in a team of another
 * OpenMP runtime, whose threads would each do all of a construct's work. Only a
 * shared library can find that another runtime was loaded first. */
DP_API void dp_refuse_foreign_team(void);
#if defined(__PIC__) && !defined(__PIE__)
#define DP_CHECK_TEAM()                                                        \
  (DP_UNLIKELY(dp_current->dp_team_size == 1) ? dp_refuse_foreign_team()       \
                                              : (void)0)
#else
#define DP_CHECK_TEAM() ((void)0)
#endif

DP_API int dp_foreign_thread_num(void);

/* The number that `masked` tests, as omp_get_thread_num gives it. Unlike
 * dp_thread_num, it also follows a team of another OpenMP runtime. */
DP_INLINE int dp_masked_thread_num(void) {
#if defined(__PIC__) && !defined(__PIE__)
  if (DP_UNLIKELY(dp_team_size() == 1))
    return dp_foreign_thread_num();
#endif
  return dp_thread_num();
}

/* One thread passes a list, the others null, and all get that list. They must
 * meet at a barrier before the list dies, and before the next broadcast. */
DP_API void *const *dp_broadcast(void *const *dp_addresses);

/* Leads to the lock of a critical section. A named one is a weak symbol, so
 * that equal names match across files and shared libraries. */
typedef struct __attribute__((__aligned__(64))) dp_critical {
  void *dp_state;
} dp_critical;

#define DP_DEFINE_CRITICAL(name)                                               \
  DP_BEGIN_C                                                                   \
  extern DP_EXPORT dp_critical dp_critical_lock_##name;                        \
  __attribute__((__weak__)) dp_critical dp_critical_lock_##name;               \
  DP_END_C                                                                     \
  struct dp_critical_end_##name
#define DP_CRITICAL(name) (&dp_critical_lock_##name)
#define DP_UNNAMED_CRITICAL (&dp_unnamed_critical)

extern DP_EXPORT dp_critical dp_unnamed_critical;
DP_API void dp_critical_enter(dp_critical *dp_lock);
DP_API void dp_critical_exit(dp_critical *dp_lock);

/* A full fence, out of line. */
DP_API void dp_fence(void);

DP_INLINE void dp_flush(int dp_order) {
  /* Programs spin on plain variables around a flush, so the compiler must keep
   * none in a register, whatever the order. */
  __asm__ __volatile__("" : : : "memory");
#ifdef __SANITIZE_THREAD__
  /* GCC warns of any fence that its ThreadSanitizer sees. */
  if (dp_order != DP_RELAXED)
    dp_fence();
#else
  __atomic_thread_fence(dp_order);
#endif
  __asm__ __volatile__("" : : : "memory");
}

DP_END_C

#endif
