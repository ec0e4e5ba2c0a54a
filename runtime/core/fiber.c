//===- fiber.c - Teams whose members take turns on a few threads ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "core/team.h"

#include <stdlib.h>

typedef struct fiber_region {
  dp_team *team;
  void (*body)(void *);
  void *data;
} fiber_region;

/// One thread's part of a region. Only that thread uses it.
typedef struct dp_carrier {
  fiber_region of;
  dp_frame *frame; ///< In the team of carriers.
  /// Its members are those from `first` up to `end`.
  int first, unstarted, end;
  int waiting, finished;
  uint64_t barriers;
  dp_fiber *running;
  dp_partials results; ///< Of the members that are waiting or finished.
} carrier;

static void run_on_new_stack(void *argument);

/// Puts a stack for the next member in the ring, after the running one.
static void add_stack(carrier *self) {
  dp_fiber *added = &self->of.team->members[self->unstarted]->fiber;
  if (!added->stack) {
    added->stack_bytes = dp_worker_stack_size() & -dp_page_size();
    added->stack = dp_map_stack(added->stack_bytes);
    if (!added->stack)
      dp_fatal(
          "there is no room for the stacks of a team; lower OMP_STACKSIZE");
  }
  // Stacks that ended at the same place in a page would evict each other.
  size_t stagger = (size_t)self->unstarted * 320 % 4096;
  added->place = dp_prepare_stack(added->stack + added->stack_bytes - stagger,
                                  run_on_new_stack, self);
  added->has_ended = false;
  added->next = self->running->next;
  self->running->next = added;
}

static void pass_turn(carrier *self) {
  dp_fiber *from = self->running;
  if (self->unstarted < self->end)
    add_stack(self);
  // The carrier's own stack never leaves the ring.
  while (from->next->has_ended)
    from->next = from->next->next;
  self->running = from->next;
  dp_frame *own = dp_current;
  if (self->running != from)
    dp_switch_stack(&from->place, self->running->place);
  dp_current = own;
}

static void collect_results(carrier *self, dp_member *member) {
  if (member->partials.count == 0)
    return;
  dp_partials_merge(&self->results, &member->partials);
  dp_partials_clear(&member->partials);
}

/// The carriers' next barrier, or their join, completes the reductions.
static void hand_results_on(carrier *self) {
  if (self->results.count == 0)
    return;
  if (self->frame->dp_member)
    dp_partials_merge(&self->frame->dp_member->partials, &self->results);
  else
    dp_partials_apply(&self->results);
  dp_partials_clear(&self->results);
}

/// Runs members on the present stack, until all have started.
static void run_members(carrier *self) {
  const dp_team *team = self->of.team;
  dp_frame frame;
  frame.dp_team_size = team->size;
  frame.dp_outer = self->frame;
  while (self->unstarted < self->end) {
    dp_member *member = team->members[self->unstarted];
    member->fiber.carrier = self;
    member->singles = 0;
    if (member->shape != team->shape) {
      member->shape = team->shape;
      member->loops = (dp_share_cursor){0};
    }
    frame.dp_number = self->unstarted++;
    frame.dp_member = member;
    frame.dp_task = NULL;
    dp_current = &frame;
    self->of.body(self->of.data);
    collect_results(self, member);
    self->finished++;
  }
  dp_current = self->frame;
}

static void run_on_new_stack(void *argument) {
  carrier *self = argument;
  run_members(self);
  self->running->has_ended = true;
  pass_turn(self);
}

static void carry(void *argument) {
  const fiber_region *whole = argument;
  dp_range mine = dp_static_range(0, whole->team->size);
  dp_fiber own = {.next = &own};
  carrier self = {.of = *whole,
                  .frame = dp_current,
                  .first = (int)mine.begin,
                  .unstarted = (int)mine.begin,
                  .end = (int)mine.end,
                  .running = &own};
  run_members(&self);
  while (self.finished < self.end - self.first)
    pass_turn(&self);
  hand_results_on(&self);
  dp_partials_destroy(&self.results);
}

void dp_fiber_barrier(dp_member *member) {
  carrier *self = member->fiber.carrier;
  collect_results(self, member);
  self->waiting++;
  for (uint64_t before = self->barriers; self->barriers == before;) {
    // As on a GPU, a barrier does not wait for members that have ended.
    if (self->waiting + self->finished == self->end - self->first) {
      hand_results_on(self);
      if (self->frame->dp_member) {
        dp_frame *own = dp_current;
        dp_current = self->frame;
        dp_barrier();
        dp_current = own;
      }
      self->waiting = 0;
      self->barriers++;
    }
    pass_turn(self);
  }
}

void dp_fiber_yield(dp_member *member) {
  carrier *self = member->fiber.carrier;
  // What it waits for may be on a carrier that has no core.
  if (self->frame->dp_member && self->running->next == self->running)
    dp_yield();
  pass_turn(self);
}

/// The team of fibers that goes with a task's team of threads.
static dp_team *team_of_fibers(const dp_task *task, int size) {
  if (!*task->inner)
    dp_team_grow(task->inner, 1);
  dp_team **slot = &(*task->inner)->fibers;
  if (!*slot)
    *slot = dp_allocate(sizeof **slot);
  dp_team *team = *slot;
  if (team->member_count < size)
    team->members = (dp_member **)dp_reallocate(
        (void *)team->members, (size_t)size * sizeof(dp_member *));
  while (team->member_count < size) {
    dp_member *member = dp_allocate(sizeof *member);
    member->team = team;
    member->number = team->member_count;
    team->members[team->member_count++] = member;
  }
  if (team->size != size)
    dp_team_resize(team, size);
  team->parent = task;
  // Relaxed: the fork of the carriers publishes it.
  atomic_store_explicit(&team->members[1]->link.singles, 0,
                        memory_order_relaxed);
  return team;
}

bool dp_fork_fibers(const dp_task *task, void (*body)(void *), void *data,
                    dp_launch how) {
  int carriers = ((const dp_gang_cores *)task->gang)->carriers;
  const dp_controls *controls = &task->controls;
  int size = (int)(how & DP_THREADS_MASK);
  size = size ? size : controls->threads;
  size = size < controls->thread_limit ? size : controls->thread_limit;
  if (carriers == 0 || size <= carriers || size > DP_MAX_TEAM ||
      task->active_level > 0 || controls->max_active_levels == 0 ||
      controls->dynamic || !dp_can_switch_stacks())
    return false;
  fiber_region whole = {team_of_fibers(task, size), body, data};
  dp_parallel(carry, &whole, (dp_launch)carriers);
  return true;
}
