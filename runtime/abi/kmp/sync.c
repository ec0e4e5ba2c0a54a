//===- sync.c - Barriers, single threads, reductions and cancellation -----===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "kmp/kmp.h"

#include "core/team.h"
#include "depragma/rt/gang.h"
#include "depragma/rt/task.h"

DP_EXPORT void __kmpc_barrier(KMP_CALLER) { dp_barrier(); }
DP_EXPORT void __kmpc_flush(KMP_WHERE) { dp_fence(); }

DP_EXPORT int32_t __kmpc_single(KMP_CALLER) { return dp_single(); }
DP_EXPORT int32_t __kmpc_master(KMP_CALLER) { return dp_thread_num() == 0; }

DP_EXPORT int32_t __kmpc_masked(KMP_CALLER, int32_t filter) {
  return dp_thread_num() == filter;
}

// These constructs hold nothing, and their barriers are separate calls.
DP_EXPORT void __kmpc_end_single(KMP_CALLER) {}
DP_EXPORT void __kmpc_end_master(KMP_CALLER) {}
DP_EXPORT void __kmpc_end_masked(KMP_CALLER) {}

DP_EXPORT void __kmpc_ordered(KMP_CALLER) { dp_ordered_enter(); }
DP_EXPORT void __kmpc_end_ordered(KMP_CALLER) { dp_ordered_exit(); }

/// Includes the barrier that ends the `single` construct.
DP_EXPORT void __kmpc_copyprivate(KMP_CALLER, size_t bytes DP_UNUSED,
                                  void *mine, void (*copy)(void *, void *),
                                  int32_t ran_single) {
  void *source = (void *)dp_broadcast(ran_single ? (void *const *)mine : NULL);
  if (!ran_single)
    copy(mine, source);
  dp_barrier();
}

// Each thread passes the addresses of its private copies, and a function that
// combines two such lists. A thread that is told to update the originals does
// so, and then calls the matching __kmpc_end_ function.
//
// The threads update as they arrive, under a lock. Under `nowait` no thread may
// wait for another that has not arrived, and the end of a region makes the same
// call as `nowait` does. Only before a barrier do the copies of a large team
// merge up a tree into thread 0's.

enum { NOTHING_TO_DO, UPDATE_ORIGINALS };

_Thread_local DP_FAST_TLS bool dp_kmp_tasks_update_originals;

enum { LOCKED_LEVELS = 32 };

/// A bit for each level whose lock the thread holds in a reduction.
static _Thread_local DP_FAST_TLS uint32_t held_locks;

static int lock_level(void) { return dp_this_task()->level % LOCKED_LEVELS; }

dp_mutex *dp_kmp_reduction_lock(void) {
  static struct {
    _Alignas(DP_OWN_LINES) dp_mutex mutex;
  } locks[LOCKED_LEVELS];
  return &locks[lock_level()].mutex;
}

#define REDUCTION                                                              \
  int32_t count DP_UNUSED, size_t bytes DP_UNUSED, void *mine DP_UNUSED,       \
      void (*combine)(void *, void *) DP_UNUSED, void *lock DP_UNUSED

DP_EXPORT int32_t __kmpc_reduce_nowait(KMP_CALLER, REDUCTION) {
  // The teams of a league may reduce into the same variables.
  if (dp_team_size() > 1 || dp_kmp_tasks_update_originals ||
      dp_this_gang()->dp_extent[0] > 1) {
    dp_mutex_lock(dp_kmp_reduction_lock());
    held_locks |= 1U << lock_level();
  }
  dp_kmp_tasks_update_originals = false;
  return UPDATE_ORIGINALS;
}

DP_EXPORT void __kmpc_end_reduce_nowait(KMP_CALLER, void *lock DP_UNUSED) {
  if (held_locks && held_locks & 1U << lock_level()) {
    held_locks &= ~(1U << lock_level());
    dp_mutex_unlock(dp_kmp_reduction_lock());
  }
}

/// Clang and Flang end the construct with a barrier of their own.
DP_EXPORT int32_t __kmpc_reduce(KMP_CALLER, REDUCTION) {
  enum { LARGEST_SMALL_TEAM = 4 };
  // A cancelled thread skips the reduction, so no thread may wait for it.
  if (dp_team_size() > LARGEST_SMALL_TEAM && !dp_get_settings()->cancellation) {
    dp_reduce_objects(combine, NULL, mine, 1, 0);
    if (dp_thread_num() != 0) {
      dp_kmp_tasks_update_originals = false;
      return NOTHING_TO_DO;
    }
  }
  return __kmpc_reduce_nowait(where, thread, count, bytes, mine, combine, lock);
}

DP_EXPORT void __kmpc_end_reduce(KMP_CALLER, void *lock) {
  __kmpc_end_reduce_nowait(where, thread, lock);
}

static dp_cancellable cancel_kind(int32_t kind) {
  enum { PARALLEL = 1, LOOP, SECTIONS, TASKGROUP };
  if (kind == PARALLEL)
    return DP_CANCEL_PARALLEL;
  return kind == TASKGROUP ? DP_CANCEL_TASKGROUP : DP_CANCEL_WORKSHARING;
}

DP_EXPORT int32_t __kmpc_cancel(KMP_CALLER, int32_t kind) {
  return dp_cancel(cancel_kind(kind), true);
}

DP_EXPORT int32_t __kmpc_cancellationpoint(KMP_CALLER, int32_t kind) {
  return dp_cancellation_point(cancel_kind(kind));
}

DP_EXPORT int32_t __kmpc_cancel_barrier(KMP_CALLER) {
  return dp_cancellable_barrier();
}
