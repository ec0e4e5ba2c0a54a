//===- counting.h - What a twin's code expects of the runtime -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// tools/count writes the other side of this. A profiled object may outlive the
// depragma that built it, so add to it and change nothing.

#ifndef DP_PROFILE_COUNTING_H
#define DP_PROFILE_COUNTING_H

#include "depragma/rt/base.h"
#include "platform/platform.h"

enum { DP_LINE_BITS = 6, DP_LINE_BYTES = 1 << DP_LINE_BITS };

typedef struct dp_counting_state {
  /// This thread's, for the region that it is in.
  uint64_t *counters;
  /// A cache line is sampled if its number times `spread` is under `limit`.
  uint64_t spread, limit;
  /// A caller counts each call as unseen, and the callee takes that back if it
  /// finds itself here.
  void *callee;
  uint64_t *unseen;
  /// A bit for each argument of that call that points to a variable.
  uint64_t variables;
} dp_counting_state;

extern DP_EXPORT _Thread_local DP_FAST_TLS dp_counting_state dp_counting;

/// Gives the index of a module's first counter. `meanings` has a line of JSON
/// for each, with what one step of it stands for.
DP_API uint64_t dp_count_module(const char *meanings, uint64_t counters);

/// Shows the cache model an access to a sampled line, or to any range.
DP_API void dp_count_line(uintptr_t address, bool writes);
DP_API void dp_count_range(uintptr_t address, uint64_t bytes, bool writes);

#endif
