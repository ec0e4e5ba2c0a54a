//===- loop.c - The start and end of loops and sections -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "gomp/loop.h"

#include <stdlib.h>

_Thread_local DP_FAST_TLS dp_gomp_loop *dp_gomp_current_loop;
/// The bottom of the stack. Only a nested region puts more on top.
static _Thread_local DP_FAST_TLS dp_gomp_loop outermost;

dp_schedule dp_gomp_schedule(long encoded) {
  enum { KIND_MASK = 7 };
  // 4 is `nonmonotonic: runtime`. GCC turns `auto` into `static`.
  dp_schedule kind = (dp_schedule)encoded & KIND_MASK;
  if (kind != DP_STATIC && kind != DP_DYNAMIC && kind != DP_GUIDED)
    kind = DP_RUNTIME;
  return kind;
}

static void push(dp_gomp_loop *loop, const dp_gomp_plan *plan) {
  // libgomp keeps a thread's chunks in order even where GCC's call allows
  // otherwise, and programs that were only ever run on it rely on that.
  loop->chunks = dp_loop_start(
      DP_GOMP_FIRST_INDEX,
      (dp_index)((dp_count)DP_GOMP_FIRST_INDEX + plan->space.count),
      plan->schedule | DP_MONOTONIC,
      plan->chunk < INT64_MAX ? (dp_index)plan->chunk : INT64_MAX);
  loop->space = plan->space;
  loop->outer = dp_gomp_current_loop;
  loop->is_allocated = false;
  loop->section = loop->sections_end = 0;
  loop->memory = NULL;
  loop->nest.dp_loops = NULL;
  dp_gomp_current_loop = loop;
}

dp_gomp_loop *dp_gomp_begin_loop(const dp_gomp_plan *plan,
                                 dp_gomp_extras extras) {
  // Each extra takes a dp_share. They come first, since the loop's share must
  // be the last one that the thread takes.
  if (extras.reductions)
    dp_gomp_begin_team_reductions(extras.reductions);
  if (extras.memory)
    *extras.memory = dp_gomp_team_memory((uintptr_t)*extras.memory);
  dp_gomp_loop *loop =
      dp_gomp_current_loop ? dp_reallocate(NULL, sizeof *loop) : &outermost;
  push(loop, plan);
  loop->is_allocated = loop != &outermost;
  loop->memory = extras.memory ? *extras.memory : NULL;
  return loop;
}

static void pop(void) {
  dp_gomp_loop *loop = dp_gomp_current_loop;
  dp_gomp_current_loop = loop->outer;
  if (loop->memory)
    dp_gomp_release_team_memory(loop->memory);
  if (loop->nest.dp_loops) {
    dp_doacross_end(&loop->nest);
    free((void *)loop->nest.dp_loops);
  }
  if (loop->is_allocated)
    free(loop);
}

void dp_gomp_end_loops_within(const dp_gomp_loop *outer) {
  while (dp_gomp_current_loop != outer)
    pop();
}

DP_EXPORT void GOMP_loop_end_nowait(void) { pop(); }

DP_EXPORT void GOMP_loop_end(void) {
  pop();
  dp_barrier();
}

DP_EXPORT bool GOMP_loop_end_cancel(void) {
  pop();
  return dp_cancellable_barrier();
}

DP_EXPORT void GOMP_ordered_start(void) { dp_ordered_enter(); }
DP_EXPORT void GOMP_ordered_end(void) { dp_ordered_exit(); }

typedef struct loop_region {
  dp_gomp_body *body;
  void *data;
  dp_gomp_plan plan;
} loop_region;

static void run_loop_region(void *argument) {
  const loop_region *region = argument;
  const dp_gomp_loop *outer = dp_gomp_current_loop;
  dp_gomp_loop loop;
  push(&loop, &region->plan);
  region->body(region->data);
  // A body that divides the loop itself, as for `auto`, does not end it.
  dp_gomp_end_loops_within(outer);
}

void dp_gomp_parallel_loop(dp_gomp_body *body, void *data, unsigned threads,
                           unsigned flags, const dp_gomp_plan *plan) {
  dp_gomp_parallel(run_loop_region, &(loop_region){body, data, *plan}, threads,
                   flags);
}

void dp_gomp_open_parallel_loop(dp_gomp_body *body, void *data,
                                unsigned threads, const dp_gomp_plan *plan) {
  dp_gomp_open_region(run_loop_region, &(loop_region){body, data, *plan},
                      sizeof(loop_region), threads);
  dp_gomp_begin_loop(plan, (dp_gomp_extras){0});
}

// Sections are a loop over their numbers, which start at 1.

static dp_gomp_plan sections(unsigned count) {
  return (dp_gomp_plan){{1, (dp_count)count + 1, 1, count}, DP_DYNAMIC, 1};
}

/// The number of the section to run, or 0.
DP_EXPORT unsigned GOMP_sections_next(void) {
  dp_gomp_loop *loop = dp_gomp_current_loop;
  // A team of one gets them all as one chunk.
  if (loop->section == loop->sections_end) {
    dp_count first, end;
    if (!dp_gomp_next_unsigned(&first, &end))
      return 0;
    loop->section = (unsigned)first;
    loop->sections_end = (unsigned)end;
  }
  return loop->section++;
}

DP_EXPORT unsigned GOMP_sections2_start(unsigned count, uintptr_t *reductions,
                                        void **memory) {
  dp_gomp_plan plan = sections(count);
  dp_gomp_begin_loop(&plan, (dp_gomp_extras){reductions, memory});
  return GOMP_sections_next();
}

DP_EXPORT unsigned GOMP_sections_start(unsigned count) {
  return GOMP_sections2_start(count, NULL, NULL);
}

DP_EXPORT void GOMP_sections_end(void) { GOMP_loop_end(); }
DP_EXPORT void GOMP_sections_end_nowait(void) { GOMP_loop_end_nowait(); }
DP_EXPORT bool GOMP_sections_end_cancel(void) { return GOMP_loop_end_cancel(); }

DP_EXPORT void GOMP_parallel_sections(dp_gomp_body *body, void *data,
                                      unsigned threads, unsigned count,
                                      unsigned flags) {
  dp_gomp_plan plan = sections(count);
  dp_gomp_parallel_loop(body, data, threads, flags, &plan);
}

DP_EXPORT void GOMP_parallel_sections_start(dp_gomp_body *body, void *data,
                                            unsigned threads, unsigned count) {
  dp_gomp_plan plan = sections(count);
  dp_gomp_open_parallel_loop(body, data, threads, &plan);
}
