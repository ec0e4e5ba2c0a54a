//===- doacross.c - Loops with `ordered(n)` -------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// GCC numbers each loop's iterations from 0, and has collapsed the loops that
// threads share into the first of the nest. It gets chunks after the first from
// the `_next` functions of loop_forms.c.

#include "gomp/loop.h"

#include <stdarg.h>

static void begin_nest(unsigned depth, const dp_index *trips,
                       dp_schedule schedule, dp_count chunk,
                       dp_gomp_extras extras) {
  dp_doacross_loop *loops = dp_reallocate(NULL, depth * sizeof *loops);
  // Once a loop is empty, GCC leaves the other counts unset.
  bool is_empty = false;
  for (unsigned i = 0; i < depth; i++) {
    loops[i] = (dp_doacross_loop){0, 1, is_empty ? 0 : trips[i]};
    is_empty = loops[i].dp_trips == 0;
  }
  dp_doacross nest = dp_doacross_start(loops, (int)depth, 1);
  dp_count count = (dp_count)trips[0];
  dp_gomp_plan plan = {{0, count, 1, count}, schedule, chunk};
  dp_gomp_begin_loop(&plan, extras)->nest = nest;
}

static void widen_counters(dp_index *to, const long *from, unsigned count) {
  for (unsigned i = 0; i < count; i++)
    to[i] = from[i];
}

DP_EXPORT bool GOMP_loop_doacross_start(unsigned depth, const long *trips,
                                        long schedule, long chunk, long *first,
                                        long *end, uintptr_t *reductions,
                                        void **memory) {
  dp_index wide[depth];
  widen_counters(wide, trips, depth);
  begin_nest(depth, wide, dp_gomp_schedule(schedule),
             chunk > 0 ? (dp_count)chunk : 0,
             (dp_gomp_extras){reductions, memory});
  return dp_gomp_next_signed(first, end);
}

DP_EXPORT bool GOMP_loop_ull_doacross_start(
    unsigned depth, const dp_count *trips, long schedule, dp_count chunk,
    dp_count *first, dp_count *end, uintptr_t *reductions, void **memory) {
  begin_nest(depth, (const dp_index *)trips, dp_gomp_schedule(schedule), chunk,
             (dp_gomp_extras){reductions, memory});
  return dp_gomp_next_unsigned(first, end);
}

#define CHUNKED_NEST(prefix, type, name, schedule)                             \
  DP_EXPORT bool prefix##_##name##_start(unsigned depth, const type *trips,    \
                                         type chunk, type *first, type *end) { \
    return prefix##_start(depth, trips, schedule, chunk, first, end, NULL,     \
                          NULL);                                               \
  }

#define NESTS(prefix, type)                                                    \
  CHUNKED_NEST(prefix, type, static, DP_STATIC)                                \
  CHUNKED_NEST(prefix, type, dynamic, DP_DYNAMIC)                              \
  CHUNKED_NEST(prefix, type, guided, DP_GUIDED)                                \
  DP_EXPORT bool prefix##_runtime_start(unsigned depth, const type *trips,     \
                                        type *first, type *end) {              \
    return prefix##_start(depth, trips, DP_RUNTIME, 0, first, end, NULL,       \
                          NULL);                                               \
  }

NESTS(GOMP_loop_doacross, long)
NESTS(GOMP_loop_ull_doacross, dp_count)

DP_EXPORT void GOMP_doacross_post(const long *counters) {
  const dp_doacross *nest = &dp_gomp_current_loop->nest;
  dp_index wide[nest->dp_depth];
  widen_counters(wide, counters, (unsigned)nest->dp_depth);
  dp_doacross_post(nest, wide);
}

DP_EXPORT void GOMP_doacross_ull_post(const dp_count *counters) {
  dp_doacross_post(&dp_gomp_current_loop->nest, (const dp_index *)counters);
}

/// Takes one counter for each loop of the nest.
#define WAIT(name, type)                                                       \
  DP_EXPORT void name(type first, ...) {                                       \
    const dp_doacross *nest = &dp_gomp_current_loop->nest;                     \
    dp_index counters[nest->dp_depth];                                         \
    counters[0] = (dp_index)first;                                             \
    va_list others;                                                            \
    va_start(others, first);                                                   \
    for (int i = 1; i < nest->dp_depth; i++)                                   \
      counters[i] = (dp_index)va_arg(others, type);                            \
    va_end(others);                                                            \
    dp_doacross_wait(nest, counters);                                          \
  }

WAIT(GOMP_doacross_wait, long)
WAIT(GOMP_doacross_ull_wait, dp_count)
