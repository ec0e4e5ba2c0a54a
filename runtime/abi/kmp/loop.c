//===- loop.c - Worksharing loops, distribute and doacross ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A loop runs from `lower` to `upper` inclusive, in one of four integer types.
// The code here counts iterations from 0, and works on the bounds as 64-bit
// words that wrap; each entry point converts to and from its own type.

#include "kmp/kmp.h"

#include "core/task.h"
#include "depragma/rt/gang.h"
#include "depragma/rt/order.h"

#include <stdlib.h>

/// A schedule is one of these, perhaps with the flags below.
enum {
  STATIC_CHUNKED = 1,
  STATIC = 2,
  DYNAMIC = 3,
  GUIDED = 4,
  RUNTIME = 5,
  AUTO = 6,
  STATIC_SIMD = 13,
  GUIDED_SIMD = 14,
  RUNTIME_SIMD = 15,
  DISTRIBUTE_CHUNKED = 27,
  DISTRIBUTE = 28,
  SCHEDULE_MASK = 31
};
enum { ORDERED = 1 << 6, NONMONOTONIC = 1 << 30 };

/// A loop's first value, its step and its number of iterations.
typedef struct space {
  dp_count lower, step, total;
} space;

static dp_count value_at(space loop, dp_count number) {
  return loop.lower + number * loop.step;
}

/// A thread's state for the loops of one frame. Regions nest, so the thread has
/// a record for each depth of its frames.
typedef struct loop_state {
  const dp_frame *frame;
  struct loop_state *deeper;
  space space;
  dp_loop loop;
  dp_doacross nest;
  dp_doacross_loop *nest_loops;
  int nest_depth;
} loop_state;

static _Thread_local DP_FAST_TLS loop_state *outermost_state, *latest;
/// A doacross nest has been described, and its loop is yet to start.
static _Thread_local DP_FAST_TLS bool nest_is_pending;

static void free_states(void) {
  while (outermost_state) {
    loop_state *state = outermost_state;
    outermost_state = state->deeper;
    free(state);
  }
  latest = NULL;
}

static __attribute__((noinline)) loop_state *find_state(void) {
  static _Thread_local kmp_exit_hook hook;
  loop_state *state = NULL, **link = &outermost_state;
  for (const dp_frame *frame = dp_current; frame; frame = frame->dp_outer) {
    if (!*link) {
      dp_kmp_at_thread_exit(&hook, free_states);
      *link = dp_allocate(sizeof **link);
    }
    state = *link;
    link = &state->deeper;
  }
  state->frame = dp_current;
  return latest = state;
}

/// The state of a loop that has started. A frame at another depth may have had
/// this one's address earlier, so whatever starts a loop calls find_state.
static inline loop_state *current_state(void) {
  return DP_LIKELY(latest->frame == dp_current) ? latest : find_state();
}

/// Starts the pending nest. The compiler does not say how many of its loops are
/// collapsed, but their lengths multiply to that of the worksharing loop.
static void start_nest(dp_count total) {
  loop_state *state = current_state();
  int divided = 0;
  dp_count rows = 1;
  do
    rows *= (dp_count)state->nest_loops[divided++].dp_trips;
  while (rows != total && divided < state->nest_depth);
  state->nest =
      dp_doacross_start(state->nest_loops, state->nest_depth, divided);
  nest_is_pending = false;
}

/// A thread's first chunk of a static schedule, and the distance to its next.
typedef struct static_share {
  dp_count first, length, stride;
  bool has_last;
} static_share;

/// A chunk size of 0 asks for one block for each part. A stride never leads
/// further than it must, since compiled code adds it in the loop's own type.
static inline static_share deal(dp_count total, dp_count chunk, dp_count part,
                                dp_count parts) {
  static_share share = {.length = chunk};
  if (chunk == 0) {
    dp_count extra = total % parts;
    share.length = total / parts + (part < extra);
    share.first = part * (total / parts) + (part < extra ? part : extra);
    share.stride = total - share.first;
    share.has_last = share.length != 0 && share.length == share.stride;
    return share;
  }
  share.first = dp_product_within(part, chunk, total);
  dp_count left = total - share.first;
  share.length = chunk < left ? chunk : left;
  share.stride = dp_product_within(parts, chunk, left);
  share.has_last = total != 0 && (total - 1) / chunk % parts == part;
  return share;
}

/// Compiled code adds the stride to its last chunk's start before it stops.
/// `room` is how far the loop's type goes beyond the first iteration.
static inline void check_last_stride(static_share share, dp_count total,
                                     dp_count room) {
  dp_count left = total - share.first;
  if (DP_LIKELY(share.stride >= left || share.stride <= room - (total - 1)))
    return;
  dp_count start = share.first + (left - 1) / share.stride * share.stride;
  if (share.stride > room - start)
    dp_fatal(
        "Clang's code for a static schedule with a chunk size would overflow "
        "the loop's type: give the loop a wider variable, or another schedule");
}

static static_share deal_to_teams(dp_count total, dp_count chunk) {
  const dp_gang *team = dp_this_gang();
  return deal(total, chunk, team->dp_place[0], team->dp_extent[0]);
}

static inline static_share start_static(int32_t schedule, dp_count total,
                                        int64_t chunk) {
  int kind = schedule & SCHEDULE_MASK;
  bool has_chunk = kind != STATIC && kind != DISTRIBUTE;
  dp_count size = !has_chunk ? 0 : chunk > 0 ? (dp_count)chunk : 1;
  if (kind == DISTRIBUTE || kind == DISTRIBUTE_CHUNKED)
    return deal_to_teams(total, size);
  if (DP_UNLIKELY(nest_is_pending))
    start_nest(total);
  return deal(total, size, (dp_count)dp_thread_num(), (dp_count)dp_team_size());
}

static dp_schedule schedule_of(int32_t schedule) {
  switch (schedule & SCHEDULE_MASK) {
  case STATIC_CHUNKED:
  case STATIC:
  case STATIC_SIMD:
    return DP_STATIC;
  case DYNAMIC:
    return DP_DYNAMIC;
  case GUIDED:
  case GUIDED_SIMD:
    return DP_GUIDED;
  case RUNTIME:
  case RUNTIME_SIMD:
    return DP_RUNTIME;
  case AUTO:
    return DP_AUTO;
  default:
    dp_fatal("a loop has a schedule that Clang and Flang do not emit");
  }
}

static void start_dispatch(int32_t schedule, space loop, int64_t chunk) {
  dp_schedule how = schedule_of(schedule);
  if ((schedule & SCHEDULE_MASK) == STATIC || how == DP_AUTO || chunk < 0)
    chunk = 0;
  if (schedule & ORDERED)
    how |= DP_ORDERED;
  // Clang calls a doacross loop nonmonotonic, but a thread that took its chunks
  // out of order could wait for one that it holds itself.
  if (!(schedule & NONMONOTONIC) || nest_is_pending)
    how |= DP_MONOTONIC;
  if (nest_is_pending)
    start_nest(loop.total);
  loop_state *state = find_state();
  state->space = loop;
  // From the lowest index, so that 2^63 iterations or more fit.
  state->loop =
      dp_loop_start(INT64_MIN, (dp_index)(loop.total + INT64_MIN), how, chunk);
}

static dp_count number_of(dp_index index) {
  return (dp_count)index - INT64_MIN;
}

/// Flang gives an empty loop the bounds 0 and -1, unsigned. Its length must
/// therefore wrap in the loop's own type.
#define DEFINE_LOOPS(suffix, type, unsigned_type, signed_type, largest)        \
  static inline space space_##suffix(type lower, type upper,                   \
                                     signed_type step) {                       \
    unsigned_type distance = (unsigned_type)upper - (unsigned_type)lower;      \
    if (step != 1)                                                             \
      distance = step > 0 ? distance / (unsigned_type)step                     \
                          : -distance / -(unsigned_type)step;                  \
    bool is_empty = step > 0 ? upper < lower : lower < upper;                  \
    return (space){(dp_count)lower, (dp_count)step,                            \
                   is_empty ? 0 : (unsigned_type)(distance + 1)};              \
  }                                                                            \
                                                                               \
  DP_EXPORT void __kmpc_for_static_init_##suffix(                              \
      KMP_CALLER, int32_t schedule, int32_t *last, type *lower, type *upper,   \
      signed_type *stride, signed_type step, signed_type chunk) {              \
    space loop = space_##suffix(*lower, *upper, step);                         \
    static_share share = start_static(schedule, loop.total, chunk);            \
    *last = share.has_last;                                                    \
    *stride = (signed_type)((share.stride ? share.stride : 1) * loop.step);    \
    if (loop.total == 0)                                                       \
      return;                                                                  \
    if (step == 1)                                                             \
      check_last_stride(share, loop.total, (dp_count)(largest) - loop.lower);  \
    *lower = (type)value_at(loop, share.first);                                \
    *upper = (type)value_at(loop, share.first + share.length - 1);             \
  }                                                                            \
                                                                               \
  /* Divides the loop among teams, and this team's block among its threads. */ \
  DP_EXPORT void __kmpc_dist_for_static_init_##suffix(                         \
      KMP_CALLER, int32_t schedule, int32_t *last, type *lower, type *upper,   \
      type *team_upper, signed_type *stride, signed_type step,                 \
      signed_type chunk) {                                                     \
    space loop = space_##suffix(*lower, *upper, step);                         \
    static_share block = deal_to_teams(loop.total, 0);                         \
    if (loop.total != 0) {                                                     \
      *lower = (type)value_at(loop, block.first);                              \
      *upper = (type)value_at(loop, block.first + block.length - 1);           \
    }                                                                          \
    *team_upper = *upper;                                                      \
    __kmpc_for_static_init_##suffix(where, thread, schedule, last, lower,      \
                                    upper, stride, step, chunk);               \
    *last = *last && block.has_last;                                           \
  }                                                                            \
                                                                               \
  DP_EXPORT void __kmpc_dispatch_init_##suffix(                                \
      KMP_CALLER, int32_t schedule, type lower, type upper, signed_type step,  \
      signed_type chunk) {                                                     \
    start_dispatch(schedule, space_##suffix(lower, upper, step), chunk);       \
  }                                                                            \
                                                                               \
  DP_EXPORT int32_t __kmpc_dispatch_next_##suffix(KMP_CALLER, int32_t *last,   \
                                                  type *lower, type *upper,    \
                                                  signed_type *stride) {       \
    loop_state *state = current_state();                                       \
    dp_range range;                                                            \
    if (!dp_loop_next(&state->loop, &range))                                   \
      return 0;                                                                \
    space loop = state->space;                                                 \
    *last = range.last;                                                        \
    *lower = (type)value_at(loop, number_of(range.begin));                     \
    *upper = (type)value_at(loop, number_of(range.end) - 1);                   \
    *stride = (signed_type)loop.step;                                          \
    return 1;                                                                  \
  }                                                                            \
                                                                               \
  /* Ends an iteration of an ordered loop. The next chunk's turn comes with    \
   * this chunk's last ordered region, or else with the request for more. */   \
  DP_EXPORT void __kmpc_dispatch_fini_##suffix(KMP_CALLER) {}

DEFINE_LOOPS(4, int32_t, uint32_t, int32_t, INT32_MAX)
DEFINE_LOOPS(4u, uint32_t, uint32_t, int32_t, UINT32_MAX)
DEFINE_LOOPS(8, int64_t, uint64_t, int64_t, INT64_MAX)
DEFINE_LOOPS(8u, uint64_t, uint64_t, int64_t, UINT64_MAX)

// A loop leaves nothing to release.
DP_EXPORT void __kmpc_for_static_fini(KMP_CALLER) {}
DP_EXPORT void __kmpc_dispatch_deinit(KMP_CALLER) {}

/// One loop of a doacross nest. Clang numbers the iterations from 0, and gives
/// their count as `end`.
typedef struct dimension {
  int64_t first, end, step;
} dimension;

DP_EXPORT void __kmpc_doacross_init(KMP_CALLER, int32_t depth,
                                    const dimension *dimensions) {
  loop_state *state = find_state();
  state->nest_loops =
      dp_reallocate(NULL, (size_t)depth * sizeof(dp_doacross_loop));
  state->nest_depth = depth;
  for (int i = 0; i < depth; i++) {
    dimension each = dimensions[i];
    int64_t trips = (each.end - each.first) / each.step;
    state->nest_loops[i] =
        (dp_doacross_loop){each.first, each.step, trips > 0 ? trips : 0};
  }
  nest_is_pending = true;
}

DP_EXPORT void __kmpc_doacross_wait(KMP_CALLER, const dp_index *iteration) {
  dp_doacross_wait(&current_state()->nest, iteration);
}

DP_EXPORT void __kmpc_doacross_post(KMP_CALLER, const dp_index *iteration) {
  dp_doacross_post(&current_state()->nest, iteration);
}

DP_EXPORT void __kmpc_doacross_fini(KMP_CALLER) {
  loop_state *state = current_state();
  dp_doacross_end(&state->nest);
  free(state->nest_loops);
}
