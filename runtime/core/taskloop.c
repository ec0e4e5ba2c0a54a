//===- taskloop.c - A loop's iterations as tasks --------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Only one task for each thread is queued, called a runner. A runner starts
// with one of the loop's tasks, claims more, and runs them as calls. The tasks
// share one copy of the data, from which each makes its own private variables.
// The last runner to end frees that copy.

#include "core/scheduler.h"

#include <stdlib.h>

enum {
  TASKS_PER_THREAD = 8,
  /// The tasks of one runner count as ordered for ThreadSanitizer.
  RUNNERS_THAT_SEEK_RACES = 128,
  /// A runner claims as many tasks at once as take about this long.
  BATCH_NS = 4000
};

typedef struct shared_loop {
  void (*body)(void *);
  void (*destroy)(void *);
  void *data, *storage;
  dp_loop_split split;
  char apart[DP_OWN_LINES];
  /// Relaxed: these hand out numbers, and no data.
  _Atomic dp_count started, claimed;
  atomic_size_t users;
} shared_loop;

/// A task's iterations. A part of length 0 only finds the loop's length.
typedef struct dp_loop_part {
  shared_loop *loop;
  dp_count offset, length;
} part;

void dp_grainsize(dp_task_clauses *list, dp_index grain, int strict) {
  if (grain <= 0)
    dp_fatal("the value of a grainsize clause must be positive");
  list->dp_grain = grain;
  list->dp_strict = strict;
}

void dp_num_tasks(dp_task_clauses *list, dp_index parts) {
  if (parts <= 0)
    dp_fatal("the value of a num_tasks clause must be positive");
  list->dp_parts = parts;
}

dp_range dp_taskloop_range(dp_index begin, dp_index end) {
  const part *own = dp_this_scheduler()->part;
  dp_count total = dp_range_length(begin, end);
  if (own->length == 0)
    own->loop->split.total = total;
  else if (own->loop->split.total != total)
    dp_fatal("the bounds of a taskloop changed while its tasks were pending");
  return dp_range_at(begin, total, own->offset, own->length);
}

dp_loop dp_taskloop_work(dp_index begin, dp_index end) {
  dp_range mine = dp_taskloop_range(begin, end);
  dp_count total = dp_range_length(begin, end);
  dp_count length = dp_range_length(mine.begin, mine.end);
  return (dp_loop){.dp_method = DP_BY_STRIDE,
                   .dp_begin = begin,
                   .dp_total = total,
                   .dp_chunk = length,
                   .dp_offset =
                       length ? dp_range_length(begin, mine.begin) : total,
                   .dp_stride = total};
}

static void release_loop(void *data) {
  shared_loop *loop = data;
  // The last user sees that the others are done with the data.
  if (atomic_fetch_sub_explicit(&loop->users, 1, memory_order_acq_rel) != 1)
    return;
  if (loop->destroy)
    loop->destroy(loop->data);
  free(loop->storage);
  free(loop);
}

static void call_part(dp_scheduler *self, part what) {
  const part *outer = self->part;
  self->part = &what;
  uintptr_t caller = dp_before_call(&self->gate);
  what.loop->body(what.loop->data);
  dp_after_call(&self->gate, caller);
  self->part = outer;
}

/// Claims up to `most` tasks from `*first` on, but only a small share of what
/// is left, in case the remaining tasks take longer. Returns how many.
static dp_count claim_parts(shared_loop *loop, dp_count most, dp_count *first) {
  *first = atomic_load_explicit(&loop->claimed, memory_order_relaxed);
  while (*first < loop->split.parts) {
    dp_count share = 1 + (loop->split.parts - *first - 1) /
                             (TASKS_PER_THREAD * (dp_count)dp_team_size());
    dp_count count = most < share ? most : share;
    if (atomic_compare_exchange_weak_explicit(
            &loop->claimed, first, *first + count, memory_order_relaxed,
            memory_order_relaxed))
      return count;
  }
  return 0;
}

static void run_parts(void *data) {
  shared_loop *loop = data;
  dp_scheduler *self = dp_this_scheduler();
  int64_t before = dp_nanoseconds();
  dp_count next =
      atomic_fetch_add_explicit(&loop->started, 1, memory_order_relaxed);
  for (dp_count batch = 1; batch; batch = claim_parts(loop, batch, &next)) {
    for (dp_count end = next + batch; next < end; next++) {
      if (self->may_cancel && dp_is_cancelled(dp_nearest_node(self)))
        return;
      dp_count offset = dp_start_of_part(&loop->split, next);
      dp_count length = dp_start_of_part(&loop->split, next + 1) - offset;
      call_part(self, (part){loop, offset, length});
    }
    int64_t now = dp_nanoseconds();
    batch = now - before < BATCH_NS ? 2 * batch : (batch + 1) / 2;
    before = now;
  }
}

static void start_runner(dp_scheduler *self, shared_loop *loop,
                         dp_task_flags how) {
  // Relaxed: this thread is a user already.
  atomic_fetch_add_explicit(&loop->users, 1, memory_order_relaxed);
  dp_task_node *node = dp_new_node(self);
  node->data = loop;
  node->destroy = release_loop;
  dp_add_child(self, node, run_parts, how);
  if (DP_SEEKS_RACES)
    dp_race_create(node, how, NULL);
  if (how & DP_UNDEFERRED || self->limit == 0 ||
      dp_queued(self) >= DP_LONGEST_QUEUE + dp_team_size())
    dp_run_node(self, node);
  else
    dp_enqueue(self, node);
}

// OpenMP 5.2, sections 12.6.1 and 12.6.2.
static dp_count count_parts(dp_count total, const dp_task_clauses *list) {
  dp_count grain = list ? (dp_count)list->dp_grain : 0;
  dp_count parts = list ? (dp_count)list->dp_parts : 0;
  if (grain)
    parts =
        total / grain + (total < grain || (list->dp_strict && total % grain));
  else if (!parts)
    parts = dp_team_size() == 1 && !DP_SEEKS_RACES
                ? 1
                : TASKS_PER_THREAD * (dp_count)dp_team_size();
  return parts < total ? parts : total;
}

dp_loop_split dp_split_taskloop(dp_count total, const dp_task_clauses *list) {
  dp_loop_split split = {.total = total, .parts = count_parts(total, list)};
  if (list && list->dp_strict) {
    split.grain = (dp_count)list->dp_grain;
  } else if (split.parts > 0) {
    split.grain = total / split.parts;
    split.longer = total % split.parts;
  }
  return split;
}

void dp_taskloop(void (*body)(void *), void *data, dp_task_flags how,
                 dp_task_clauses *list) {
  dp_scheduler *self = dp_this_scheduler();
  shared_loop *loop = dp_reallocate(NULL, sizeof *loop);
  *loop = (shared_loop){
      .users = 1, .body = body, .destroy = list ? list->dp_destroy : NULL};
  loop->data = dp_copy_data(data, how, list, NULL, 0, &loop->storage);
  if (!(how & DP_NO_GROUP))
    dp_taskgroup_begin();
  call_part(self, (part){loop, 0, 0});

  loop->split = dp_split_taskloop(loop->split.total, list);
  dp_count runners = how & DP_UNDEFERRED ? 1
                     : DP_SEEKS_RACES    ? RUNNERS_THAT_SEEK_RACES
                                         : (dp_count)dp_team_size();
  runners = runners < loop->split.parts ? runners : loop->split.parts;
  atomic_init(&loop->claimed, runners);
  while (runners--)
    start_runner(self, loop, how);
  if (!(how & DP_NO_GROUP))
    dp_taskgroup_end();
  release_loop(loop);
  dp_clauses_end(list);
}
