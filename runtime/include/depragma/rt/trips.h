/* trips.h - Trip counts and collapsed loop nests
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */

#ifndef DP_RT_TRIPS_H
#define DP_RT_TRIPS_H

#include "base.h"
#include "loop.h"

/* A comparison operator as the set of outcomes for which it holds. */
enum { DP_IF_LESS = 1, DP_IF_EQUAL = 2, DP_IF_GREATER = 4 };
#define DP_RELATION(op)                                                        \
  ((0 op 1 ? DP_IF_LESS : 0) | (1 op 1 ? DP_IF_EQUAL : 0) |                    \
   (1 op 0 ? DP_IF_GREATER : 0))

/* The trip count of a loop whose first test has passed. `dp_gap` is
 * bound - first modulo 2^64. The counter has `dp_width` bytes; `dp_wraps` says
 * that it may legally run past the end of its type. */
DP_INLINE dp_index dp_count_trips(int dp_relation, dp_count dp_gap,
                                  dp_index dp_step, dp_size dp_width,
                                  int dp_wraps) {
  dp_count dp_mask =
      dp_width >= 8 ? ~(dp_count)0 : ((dp_count)1 << 8 * dp_width) - 1;
  dp_count dp_stride = (dp_count)dp_step, dp_after_first;
  int dp_up = dp_relation & DP_IF_LESS;
  if (dp_up && (dp_relation & DP_IF_GREATER)) {
    dp_up = dp_wraps ? (dp_stride & dp_mask) <= dp_mask / 2 : dp_step > 0;
    if (dp_wraps)
      dp_gap = dp_up ? dp_gap & dp_mask : -(-dp_gap & dp_mask);
  }
  if (!dp_up) {
    dp_gap = -dp_gap;
    dp_stride = -dp_stride;
  }
  /* A step against the direction of the test is one that wraps: u += -1u. */
  if (dp_up ? dp_step < 0 : dp_step > 0)
    dp_stride &= dp_mask;
  if (dp_stride == 0)
    dp_fatal("the step of a parallel loop is zero");
  dp_after_first = (dp_gap - !(dp_relation & DP_IF_EQUAL)) / dp_stride;
  if (dp_after_first >= ~(dp_count)0 / 2)
    dp_fatal("a parallel loop has 2^63 iterations or more");
  return (dp_index)dp_after_first + 1;
}

#ifndef __cplusplus /* cxx_trips.h has the C++ forms. */

/* The type of an expression's value: no qualifiers, and arrays decay. */
#define DP_VALUE_TYPE(value) __typeof__(((void)0, (value)))
#define DP_IS_POINTER(value) (__builtin_classify_type(value) == 5)
#define DP_UNLESS_POINTER(test, value)                                         \
  __builtin_choose_expr(DP_IS_POINTER(test), 0, value)

/* The trip count of `for (v = first; v op bound; v += step)`, for integers.
 * `|` finds the type of the comparison, and refuses a floating-point bound. */
#define DP_TRIPS(first, op, bound, step)                                       \
  __extension__({                                                              \
    typedef __typeof__(+(first) | +(bound)) dp_compared;                       \
    dp_compared dp_trips_from = (dp_compared)(first);                          \
    dp_compared dp_trips_to = (dp_compared)(bound);                            \
    dp_trips_from op dp_trips_to                                               \
        ? dp_count_trips(DP_RELATION(op),                                      \
                         (dp_count)dp_trips_to - (dp_count)dp_trips_from,      \
                         (dp_index)(step), sizeof(DP_VALUE_TYPE(first)),       \
                         sizeof(DP_VALUE_TYPE(first)) < sizeof(int) ||         \
                             (DP_VALUE_TYPE(first))(-1) > 0)                   \
        : (dp_index)0;                                                         \
  })

/* Offsets are signed for a pointer, and wrap for an integer. */
#define DP_OFFSET_TYPE(first)                                                  \
  __typeof__(__builtin_choose_expr(DP_IS_POINTER(first), (dp_index)0,          \
                                   DP_UNLESS_POINTER(first, (first)) +         \
                                       (dp_count)0))

/* The counter's value in iteration `k`, for integers and pointers. */
#define DP_ADVANCE(first, k, step)                                             \
  ((DP_VALUE_TYPE(first))(                                                     \
      __builtin_choose_expr(                                                   \
          DP_IS_POINTER(first), (first),                                       \
          (DP_OFFSET_TYPE(first))DP_UNLESS_POINTER(first, (first))) +          \
      (DP_OFFSET_TYPE(first))(dp_index)(k) *                                   \
          (DP_OFFSET_TYPE(first))(dp_index)(step)))

#endif

/* Cuts a range of a collapsed rectangular nest into rows, so that the innermost
 * loop stays an ordinary counted one. */
typedef struct {
  dp_index index;      /* The flat number of the outer iteration. */
  dp_index begin, end; /* The part of that row to run. */
  dp_index dp_length, dp_next_begin, dp_left;
} dp_rows;

DP_INLINE dp_rows dp_rows_of(dp_range dp_flat, dp_index dp_length) {
  dp_rows dp_made = {-1, 0, 0, 0, 0, 0};
  if (dp_flat.begin < dp_flat.end && dp_length > 0) {
    dp_made.index = dp_flat.begin / dp_length - 1;
    dp_made.dp_length = dp_length;
    dp_made.dp_next_begin = dp_flat.begin % dp_length;
    dp_made.dp_left = dp_flat.end - dp_flat.begin;
  }
  return dp_made;
}

DP_INLINE int dp_next_row(dp_rows *dp_self) {
  dp_index dp_taken = dp_self->dp_length - dp_self->dp_next_begin;
  if (dp_self->dp_left == 0)
    return 0;
  if (dp_taken > dp_self->dp_left)
    dp_taken = dp_self->dp_left;
  dp_self->index++;
  dp_self->begin = dp_self->dp_next_begin;
  dp_self->end = dp_self->begin + dp_taken;
  dp_self->dp_next_begin = 0;
  dp_self->dp_left -= dp_taken;
  return 1;
}

/* Shares out a collapsed nest whose rows differ in length. Every thread names
 * all the rows in order, and gets the parts of each that its chunks cover. */
typedef struct {
  dp_loop *dp_source; /* Monotonic; null once it has no more for this thread. */
  dp_range dp_chunk;  /* What is left of the latest chunk. */
  dp_index dp_row_begin, dp_row_end; /* The row, in flat numbers. */
} dp_walk;

DP_INLINE dp_walk dp_walk_start(dp_loop *dp_source) {
  dp_walk dp_made = {DP_NULL, {0, 0, 0}, 0, 0};
  dp_made.dp_source = dp_source;
  return dp_made;
}

DP_INLINE void dp_walk_row(dp_walk *dp_self, dp_index dp_length) {
  dp_self->dp_row_begin = dp_self->dp_row_end;
  dp_self->dp_row_end += dp_length;
}

/* Whether this thread has iterations to come. It asks for a chunk only when the
 * one before has been run, which is what passes on an ordered loop's turn. */
DP_INLINE int dp_walk_has_work(dp_walk *dp_self) {
  dp_range dp_fresh;
  if (dp_self->dp_chunk.begin < dp_self->dp_chunk.end)
    return 1;
  if (dp_self->dp_source && dp_loop_next(dp_self->dp_source, &dp_fresh)) {
    dp_self->dp_chunk = dp_fresh;
    return 1;
  }
  dp_self->dp_source = DP_NULL;
  return 0;
}

DP_INLINE int dp_walk_next(dp_walk *dp_self, dp_range *dp_part) {
  dp_range *dp_chunk = &dp_self->dp_chunk;
  dp_index dp_stop = dp_self->dp_row_end;
  if (!dp_walk_has_work(dp_self) || dp_chunk->begin >= dp_stop)
    return 0;
  if (dp_stop > dp_chunk->end)
    dp_stop = dp_chunk->end;
  dp_part->begin = dp_chunk->begin - dp_self->dp_row_begin;
  dp_part->end = dp_stop - dp_self->dp_row_begin;
  dp_part->last = dp_chunk->last && dp_stop == dp_chunk->end;
  dp_chunk->begin = dp_stop;
  return 1;
}

/* Ends this thread's part of the loop; nonzero if it ran the last iteration. */
DP_INLINE int dp_walk_finish(dp_walk *dp_self) {
  if (dp_walk_has_work(dp_self))
    dp_fatal("the bounds of a collapsed loop changed while it ran");
  return dp_self->dp_chunk.last;
}

#endif
