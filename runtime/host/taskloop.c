//===- taskloop.c - A loop's iterations as tasks --------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The tasks share one copy of the data, from which each makes its own private
// variables. The last one to end frees it.

#include "host/tasker.h"

#include <stdlib.h>

enum { TASKS_PER_THREAD = 8 };

typedef struct shared_loop {
  atomic_size_t users;
  void (*body)(void *);
  void (*destroy)(void *);
  void *data, *storage;
  dp_count total;
} shared_loop;

/// A task's data. One with no iterations is to find the loop's length.
typedef struct part {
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
  const part *own = dp_nearest_node(dp_this_tasker())->data;
  dp_count total = dp_range_length(begin, end);
  if (own->length == 0)
    own->loop->total = total;
  else if (own->loop->total != total)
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

static void let_go(shared_loop *loop) {
  // The last user sees that the others are done with the data.
  if (atomic_fetch_sub_explicit(&loop->users, 1, memory_order_acq_rel) != 1)
    return;
  if (loop->destroy)
    loop->destroy(loop->data);
  free(loop->storage);
  free(loop);
}

static void run_part(void *data) {
  const shared_loop *loop = ((part *)data)->loop;
  loop->body(loop->data);
}

static void end_part(void *data) { let_go(((part *)data)->loop); }

static void start_part(dp_tasker *self, part what, dp_task_flags how) {
  // Relaxed: this thread is a user already.
  atomic_fetch_add_explicit(&what.loop->users, 1, memory_order_relaxed);
  dp_task_node *node = dp_new_node(self);
  node->data = node->room;
  *(part *)node->data = what;
  node->destroy = end_part;
  dp_adopt(self, node, run_part, how);
  if (how & DP_UNDEFERRED || self->limit == 0 ||
      dp_queued(self) >= DP_LONGEST_QUEUE)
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
    parts =
        dp_team_size() == 1 ? 1 : TASKS_PER_THREAD * (dp_count)dp_team_size();
  return parts < total ? parts : total;
}

void dp_taskloop(void (*body)(void *), void *data, dp_task_flags how,
                 dp_task_clauses *list) {
  dp_tasker *self = dp_this_tasker();
  shared_loop *loop = dp_reallocate(NULL, sizeof *loop);
  *loop = (shared_loop){
      .users = 1, .body = body, .destroy = list ? list->dp_destroy : NULL};
  loop->data = dp_copy_data(data, how, list, NULL, 0, &loop->storage);
  if (!(how & DP_NO_GROUP))
    dp_taskgroup_begin();
  start_part(self, (part){loop, 0, 0}, how | DP_UNDEFERRED);

  dp_count total = loop->total, parts = count_parts(total, list), offset = 0;
  for (dp_count i = 0; i < parts; i++) {
    dp_count length = list && list->dp_strict
                          ? (dp_count)list->dp_grain
                          : total / parts + (i < total % parts);
    if (length > total - offset)
      length = total - offset;
    start_part(self, (part){loop, offset, length}, how);
    offset += length;
  }
  if (!(how & DP_NO_GROUP))
    dp_taskgroup_end();
  let_go(loop);
  dp_clauses_end(list);
}
