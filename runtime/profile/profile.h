//===- profile.h - The profiler inside a program --------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// - region.c: the start and end of regions, in both runs.
// - kernel.c: CUDA kernels, timed with events.
// - cache.c: the model of the caches.
// - log.c: settings, counters, and the log that is written at exit.
// - swap.c: a library of its own, which starts twins in place of programs.
//
// A thread adds only to its own tallies, so regions share no line for this.

#ifndef DP_PROFILE_PROFILE_H
#define DP_PROFILE_PROFILE_H

#include "profile/counting.h"

#include <time.h>

/// Where a line may come from: three levels of cache, and memory.
enum { DP_SOURCES = 4, DP_FROM_MEMORY = DP_SOURCES - 1 };

typedef struct dp_profiled {
  struct dp_profiled *next;
  char *place; ///< The compiler's folder, a tab, and FILE:LINE.
  size_t index;
  /// The cache model samples one line in 2^thinning.
  atomic_uint thinning;
} dp_profiled;

/// Distinct bytes that a call has touched, read before it wrote, and written.
typedef struct dp_footprint {
  uint64_t touched, read, written;
} dp_footprint;

/// What one thread has seen of one region. Times are in ticks.
typedef struct dp_tally {
  dp_profiled *region;

  // Of the calls that this thread started.
  uint64_t calls, ticks, threads;
  uint64_t longest; ///< The sum of each call's longest span.
  uint64_t busy;    ///< The sum of each call's mean busy time.
  uint64_t task_calls, kernel_calls;
  uint64_t page_faults; ///< Of the calls that were expected to be long.
  dp_footprint footprint, largest;

  // Of its own work in any call.
  uint64_t kernel_nanoseconds;
  uint64_t probes, fetched[DP_SOURCES];
  uint64_t resupplied; ///< By the last-level cache, within a call.
  uint64_t *counters;
} dp_tally;

enum { DP_KNOWN_PLACES = 256, DP_PENDING_PLACES = 16 };

typedef struct dp_profiler {
  // Its part in the call that is named `stamp`, which that call's starter reads
  // after the join.
  _Alignas(DP_OWN_LINES) _Atomic uint64_t stamp;
  uint64_t span, waited;
  dp_footprint footprint;

  _Alignas(DP_OWN_LINES) struct dp_profiler *next;

  _Alignas(DP_OWN_LINES) dp_tally *current; ///< Null outside regions.
  dp_tally **tallies;                       ///< By the region's index.
  size_t tally_count;
  struct dp_cache_set
      *own_sets; ///< Of its core's cache, once it has used that.
  /// A stack, since a region's clauses may call a function that has another.
  const char *pending[DP_PENDING_PLACES];
  unsigned pending_count;
  struct {
    const char *place;
    dp_profiled *region;
  } known[DP_KNOWN_PLACES];
} dp_profiler;

typedef enum dp_profile_mode {
  DP_IDLE,
  DP_TIMING,
  DP_COUNTING
} dp_profile_mode;

//--- log.c --------------------------------------------------------------------

/// Constant once the library is loaded.
extern dp_profile_mode dp_profiling;
/// Both lists only grow, at their heads.
extern _Atomic(dp_profiled *) dp_all_profiled;
extern _Atomic(dp_profiler *) dp_all_profilers;

/// Zeroed pages that take no memory until they are written. The program may
/// have a `malloc` of its own, or one that looks for leaks.
void *dp_profile_reserve(size_t bytes);
void *dp_profile_checked(void *memory);
/// Makes the calling thread count for `tally`, or for nothing.
void dp_count_for(dp_tally *tally);

static inline uint64_t dp_profile_nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

/// The cheapest clock. The log has its rate.
static inline uint64_t dp_ticks(void) {
#ifdef __x86_64__
  return __builtin_ia32_rdtsc();
#else
  return dp_profile_nanoseconds();
#endif
}

//--- region.c -----------------------------------------------------------------

dp_profiler *dp_this_profiler(void);
dp_tally *dp_tally_of(dp_profiler *self, dp_profiled *region);
/// The region that dp_profile_at named last.
dp_profiled *dp_take_region(dp_profiler *self);

//--- cache.c ------------------------------------------------------------------

/// `sizes` has the bytes of each level, with commas between.
void dp_cache_start(const char *sizes);
/// Sets what the calling thread samples.
void dp_cache_follow(const dp_tally *tally);
/// A name for a new call. The difference between two is about the number of
/// bytes that the calls in between have touched.
uint64_t dp_cache_stamp(void);
void dp_cache_advance(uint64_t bytes);

#endif
