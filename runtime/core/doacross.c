//===- doacross.c - Iterations that wait for, or follow, others -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A row is one iteration of the loops that threads share. One thread runs it in
// order, so a single count tells how far it has come.
//
// The counts and the eventcount are sequentially consistent, as those of
// ordered.c.

#include "core/team.h"
#include "depragma/rt/order.h"

#include <stdlib.h>

/// A nest with more rows than this does not give each a cache line.
enum { MOST_SPACED_ROWS = 1 << 14, COUNTS_PER_LINE = 8 };

typedef struct dp_progress {
  atomic_int users;
  dp_count spacing;
  _Atomic uint32_t eventcount; ///< Odd while threads sleep.
  _Alignas(DP_OWN_LINES) _Atomic dp_count counts[];
} dp_progress;

dp_doacross dp_doacross_start(const dp_doacross_loop *loops, int depth,
                              int divided) {
  dp_doacross nest = {NULL, loops, depth, divided};
  dp_member *self = dp_current->dp_member;
  if (!self)
    return nest;
  dp_count rows = 1;
  for (int i = 0; i < divided; i++)
    rows *= (dp_count)loops[i].dp_trips;
  dp_share *share =
      dp_next_share(&self->team->loops, &self->loops, dp_team_size());
  dp_mutex_lock(&share->lock);
  if (!share->progress) {
    dp_count spacing = rows <= MOST_SPACED_ROWS ? COUNTS_PER_LINE : 1;
    share->progress =
        dp_allocate(sizeof(dp_progress) + rows * spacing * sizeof(dp_count));
    share->progress->spacing = spacing;
    atomic_init(&share->progress->users, dp_team_size());
  }
  nest.dp_shared = share->progress;
  dp_mutex_unlock(&share->lock);
  return nest;
}

void dp_doacross_end(const dp_doacross *nest) {
  if (nest->dp_shared && atomic_fetch_sub(&nest->dp_shared->users, 1) == 1)
    free(nest->dp_shared);
}

/// An iteration, by its row and its number within the row.
typedef struct position {
  dp_count row, column, columns;
} position;

static bool locate(const dp_doacross *nest, const dp_index *counters,
                   position *found) {
  *found = (position){0, 0, 1};
  for (int i = 0; i < nest->dp_depth; i++) {
    const dp_doacross_loop *loop = &nest->dp_loops[i];
    dp_index number =
        (dp_index)((dp_count)counters[i] - (dp_count)loop->dp_first);
    if (loop->dp_step != 1) {
      if (number % loop->dp_step != 0)
        return false;
      number /= loop->dp_step;
    }
    if (number < 0 || number >= loop->dp_trips)
      return false;
    dp_count *index = i < nest->dp_divided ? &found->row : &found->column;
    *index = *index * (dp_count)loop->dp_trips + (dp_count)number;
    if (i >= nest->dp_divided)
      found->columns *= (dp_count)loop->dp_trips;
  }
  return true;
}

static void await_position(dp_progress *shared, position at) {
  _Atomic dp_count *count = &shared->counts[at.row * shared->spacing];
  dp_spin_wait spin = {0};
  while (atomic_load(count) <= at.column) {
    if (dp_spin_once(&spin))
      continue;
    uint32_t eventcount = dp_eventcount_prepare(&shared->eventcount);
    if (atomic_load(count) <= at.column)
      dp_sleep(&shared->eventcount, eventcount);
  }
}

void dp_doacross_wait(const dp_doacross *nest, const dp_index *counters) {
  position at;
  if (nest->dp_shared && locate(nest, counters, &at))
    await_position(nest->dp_shared, at);
}

void dp_doacross_wait_previous(const dp_doacross *nest,
                               const dp_index *counters) {
  position at;
  // Unless an iteration is first in its row, this thread ran the one before.
  if (nest->dp_shared && locate(nest, counters, &at) && at.column == 0 &&
      at.row > 0)
    await_position(nest->dp_shared,
                   (position){at.row - 1, at.columns - 1, at.columns});
}

void dp_doacross_post(const dp_doacross *nest, const dp_index *counters) {
  dp_progress *shared = nest->dp_shared;
  position at;
  if (!shared || !locate(nest, counters, &at))
    return;
  atomic_store(&shared->counts[at.row * shared->spacing], at.column + 1);
  dp_eventcount_notify(&shared->eventcount);
}

void dp_show(void *mine) {
  dp_member *self = dp_current->dp_member;
  if (self)
    self->handoff.shown = mine;
  dp_barrier();
}

void *dp_shown_by(int thread) {
  return dp_current->dp_member->team->members[thread]->handoff.shown;
}

int dp_assigned_last(dp_assignment latest) {
  dp_show(&latest);
  bool last = latest.dp_made;
  for (int i = 0; last && i < dp_team_size(); i++) {
    const dp_assignment *other = i == dp_thread_num() ? NULL : dp_shown_by(i);
    last = !other || !other->dp_made || other->dp_chunk < latest.dp_chunk;
  }
  dp_barrier();
  return last;
}
