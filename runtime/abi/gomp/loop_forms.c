//===- loop_forms.c - A loop's entry points for each schedule -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// GCC has a set of functions for each schedule, once for `long` counters and
// once for `unsigned long long`. A `_start` function begins the loop and gives
// the first chunk, and a `_next` function gives each of the others.

#include "gomp/loop.h"

bool dp_gomp_next_signed(long *first, long *end) {
  dp_count from, to;
  if (!dp_gomp_next_chunk(&from, &to))
    return false;
  *first = (long)from;
  *end = (long)to;
  return true;
}

bool dp_gomp_next_unsigned(dp_count *first, dp_count *end) {
  return dp_gomp_next_chunk(first, end);
}

#define SIGNED_LOOP long start, long bound, long step
#define UNSIGNED_LOOP bool rises, dp_count start, dp_count bound, dp_count step
#define SIGNED_CHUNK long *first, long *end
#define UNSIGNED_CHUNK dp_count *first, dp_count *end
#define REGION dp_gomp_body *body, void *data, unsigned threads

#define SIGNED_PLAN(schedule, chunk)                                           \
  &(dp_gomp_plan){dp_gomp_signed_space(start, bound, step), schedule,          \
                  (chunk) > 0 ? (dp_count)(chunk) : 0}
#define UNSIGNED_PLAN(schedule, chunk)                                         \
  &(dp_gomp_plan){dp_gomp_unsigned_space(rises, start, bound, step), schedule, \
                  chunk}

// A null `first` means that GCC's code divides the loop itself, and starts it
// only for the sake of the extras.

static __attribute__((noinline)) bool start_signed(SIGNED_LOOP,
                                                   dp_schedule schedule,
                                                   long chunk, SIGNED_CHUNK,
                                                   dp_gomp_extras extras) {
  dp_gomp_begin_loop(SIGNED_PLAN(schedule, chunk), extras);
  return !first || dp_gomp_next_signed(first, end);
}

static __attribute__((noinline)) bool
start_unsigned(UNSIGNED_LOOP, dp_schedule schedule, dp_count chunk,
               UNSIGNED_CHUNK, dp_gomp_extras extras) {
  dp_gomp_begin_loop(UNSIGNED_PLAN(schedule, chunk), extras);
  return !first || dp_gomp_next_unsigned(first, end);
}

// The forms for `runtime` have no chunk size among their parameters.
#define CHUNKED_PARAMETER(type) , type chunk
#define CHUNKED_SIZE chunk
#define RUNTIME_PARAMETER(type)
#define RUNTIME_SIZE 0

// A `_next` function runs for each chunk, so it is an alias and not a jump.
#define LOOP(name, form, schedule)                                             \
  DP_EXPORT bool GOMP_loop_##name##_start(SIGNED_LOOP form##_PARAMETER(long),  \
                                          SIGNED_CHUNK) {                      \
    return start_signed(start, bound, step, schedule, form##_SIZE, first, end, \
                        (dp_gomp_extras){0});                                  \
  }                                                                            \
  DP_EXPORT bool GOMP_loop_ull_##name##_start(                                 \
      UNSIGNED_LOOP form##_PARAMETER(dp_count), UNSIGNED_CHUNK) {              \
    return start_unsigned(rises, start, bound, step, schedule, form##_SIZE,    \
                          first, end, (dp_gomp_extras){0});                    \
  }                                                                            \
  DP_EXPORT bool GOMP_loop_##name##_next(SIGNED_CHUNK)                         \
      __attribute__((alias("dp_gomp_next_signed")));                           \
  DP_EXPORT bool GOMP_loop_ull_##name##_next(UNSIGNED_CHUNK)                   \
      __attribute__((alias("dp_gomp_next_unsigned")));

// These loops can also be combined with their region.
#define COMBINED_LOOP(name, form, schedule)                                    \
  LOOP(name, form, schedule)                                                   \
  DP_EXPORT void GOMP_parallel_loop_##name(                                    \
      REGION, SIGNED_LOOP form##_PARAMETER(long), unsigned flags) {            \
    dp_gomp_parallel_loop(body, data, threads, flags,                          \
                          SIGNED_PLAN(schedule, form##_SIZE));                 \
  }

// The schedules of OpenMP 2.5 have a combined form from before GCC 4.9 too.
#define ORIGINAL_LOOP(name, form, schedule)                                    \
  LOOP(ordered_##name, form, (schedule) | DP_ORDERED)                          \
  COMBINED_LOOP(name, form, schedule)                                          \
  DP_EXPORT void GOMP_parallel_loop_##name##_start(                            \
      REGION, SIGNED_LOOP form##_PARAMETER(long)) {                            \
    dp_gomp_open_parallel_loop(body, data, threads,                            \
                               SIGNED_PLAN(schedule, form##_SIZE));            \
  }

ORIGINAL_LOOP(static, CHUNKED, DP_STATIC)
ORIGINAL_LOOP(dynamic, CHUNKED, DP_DYNAMIC)
ORIGINAL_LOOP(guided, CHUNKED, DP_GUIDED)
ORIGINAL_LOOP(runtime, RUNTIME, DP_RUNTIME)
COMBINED_LOOP(nonmonotonic_dynamic, CHUNKED, DP_DYNAMIC)
COMBINED_LOOP(nonmonotonic_guided, CHUNKED, DP_GUIDED)
COMBINED_LOOP(nonmonotonic_runtime, RUNTIME, DP_RUNTIME)
COMBINED_LOOP(maybe_nonmonotonic_runtime, RUNTIME, DP_RUNTIME)

// These take the schedule as an argument, and serve task reductions, scans and
// conditional lastprivate variables.
#define GENERAL_LOOP(name, modifier)                                           \
  DP_EXPORT bool GOMP_loop_##name(SIGNED_LOOP, long schedule, long chunk,      \
                                  SIGNED_CHUNK, uintptr_t *reductions,         \
                                  void **memory) {                             \
    return start_signed(start, bound, step,                                    \
                        dp_gomp_schedule(schedule) | (modifier), chunk, first, \
                        end, (dp_gomp_extras){reductions, memory});            \
  }                                                                            \
  DP_EXPORT bool GOMP_loop_ull_##name(UNSIGNED_LOOP, long schedule,            \
                                      dp_count chunk, UNSIGNED_CHUNK,          \
                                      uintptr_t *reductions, void **memory) {  \
    return start_unsigned(rises, start, bound, step,                           \
                          dp_gomp_schedule(schedule) | (modifier), chunk,      \
                          first, end, (dp_gomp_extras){reductions, memory});   \
  }

GENERAL_LOOP(start, 0)
GENERAL_LOOP(ordered_start, DP_ORDERED)
