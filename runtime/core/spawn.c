//===- spawn.c - Creating, running and completing tasks -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "core/scheduler.h"

#include <stdlib.h>
#include <string.h>

enum {
  /// A task with this many unfinished children runs tasks until half have
  /// finished. That bounds the number of tasks that wait for their dependences.
  MOST_CHILDREN = 4096,
  MORE_CHILDREN_PER_THREAD = 256,
  KEPT_ALIGNMENT = 64
};

/// Events that are yet to be fulfilled. Relaxed: it only guides a choice.
static _Alignas(DP_OWN_LINES) atomic_int open_events;

void (*_Atomic dp_device_task_waiter)(void);

void dp_clauses_grow(dp_task_clauses *list) {
  bool in_place = list->dp_items == list->dp_in_place;
  list->dp_capacity *= 2;
  list->dp_items = dp_reallocate(in_place ? NULL : list->dp_items,
                                 list->dp_capacity * sizeof(dp_clause_item));
  if (in_place)
    memcpy(list->dp_items, list->dp_in_place, sizeof list->dp_in_place);
}

void dp_clauses_end(dp_task_clauses *list) {
  if (list && list->dp_items != list->dp_in_place)
    free(list->dp_items);
}

static char *align_up(char *address, size_t alignment) {
  return address + (-(uintptr_t)address & (alignment - 1));
}

void *dp_copy_data(void *data, dp_task_flags how, const dp_task_clauses *list,
                   void *room, size_t room_bytes, void **storage) {
  size_t bytes = (size_t)(how >> DP_TASK_BYTES_SHIFT);
  size_t alignment = (size_t)(how >> DP_ALIGNMENT_SHIFT & UINT16_MAX);
  if (bytes == 0)
    return data;
  if (DP_UNLIKELY(alignment == 0)) {
    // An alignment of 2^16 or more overflows into the size, as its lowest bit.
    alignment = (bytes & -bytes) << (DP_TASK_BYTES_SHIFT - DP_ALIGNMENT_SHIFT);
    bytes &= bytes - 1;
  }
  size_t needed = bytes + (alignment > 16 ? alignment : 0);
  for (size_t i = 0; list && i < list->dp_used; i++)
    if (list->dp_items[i].dp_kind == DP_KEPT_BYTES)
      needed += list->dp_items[i].dp_bytes + KEPT_ALIGNMENT;
  // The next task in the same room would seem to race with this one.
  if (needed > room_bytes || DP_SEEKS_RACES)
    room = *storage = dp_reallocate(NULL, needed);
  char *copy = align_up(room, alignment);
  if (list && list->dp_build)
    list->dp_build(copy, data);
  else
    memcpy(copy, data, bytes);

  char *next = copy + bytes;
  for (size_t i = 0; list && i < list->dp_used; i++) {
    const dp_clause_item *item = &list->dp_items[i];
    if (item->dp_kind != DP_KEPT_BYTES)
      continue;
    void **field = (void **)(copy + ((char *)item->dp_at - (char *)data));
    next = align_up(next, KEPT_ALIGNMENT);
    *field = memcpy(next, *field, item->dp_bytes);
    next += item->dp_bytes;
  }
  return copy;
}

void dp_add_child(dp_scheduler *self, dp_task_node *node, void (*body)(void *),
                  dp_task_flags how) {
  dp_task_node *parent = node->parent = dp_own_node(self);
  dp_task_node *scope = dp_chain_node(node, parent);
  // Relaxed: both are alive for as long as this thread runs the parent.
  atomic_fetch_add_explicit(
      &parent->count, scope == parent ? DP_CHILD + DP_REFERENCE : DP_CHILD,
      memory_order_relaxed);
  if (scope != parent)
    atomic_fetch_add_explicit(&scope->count, DP_REFERENCE,
                              memory_order_relaxed);
  node->body = body;
  node->is_final = how & DP_FINAL || self->gate.dp_in_final;
  node->is_target = how & DP_TARGET_TASK;
  node->phase = self->member ? self->member->phase : 0;
  node->controls = self->task->controls;
  // The records without a partial result end with the task that made them.
  node->reductions = self->reductions;
  while (node->reductions && !node->reductions->dp_partial)
    node->reductions = node->reductions->dp_outer;
}

bool dp_is_cancelled(const dp_task_node *node) {
  // Relaxed: the flag guards no data.
  for (node = node->group; node->scope; node = node->scope->group)
    if (atomic_load_explicit(&node->cancelled, memory_order_relaxed))
      return true;
  return node->runner->member && dp_region_is_cancelled(node->runner->member);
}

static void complete(dp_scheduler *self, dp_task_node *node) {
  if (DP_SEEKS_RACES)
    dp_race_forget(node);
  dp_release_successors(self, node);
  dp_task_node *parent = node->parent;
  // Acquire: pairs with the releases of its descendants. If none is left, no
  // other thread can reach the node, and one update of the parent does for two.
  if (node->scope == parent &&
      atomic_load_explicit(&node->count, memory_order_acquire) ==
          DP_REFERENCE) {
    node->scope = NULL;
    dp_release_node(self, node, DP_REFERENCE);
    dp_release_node(self, parent, DP_CHILD + DP_REFERENCE);
  } else {
    dp_release_node(self, parent, DP_CHILD);
    dp_release_node(self, node, DP_REFERENCE);
  }
}

/// Records the end of a detached task's body or event. Returns whether both
/// have now ended.
static bool end_one(dp_task_node *node) {
  DP_ASSERT(DP_PEEK(node->pending_ends) > 0);
  // Acquire and release: the second thread sees what the first has done.
  return atomic_fetch_sub_explicit(&node->pending_ends, 1,
                                   memory_order_acq_rel) == 1;
}

static inline void run_task_body(dp_task_node *node) {
  if (node->is_recorded && !node->is_target)
    dp_await_device_tasks();
  // Only its body may know who is to fulfil a detached task's event. Relaxed:
  // the count of such a task is not 0 before its body has ended.
  if (!node->runner->may_cancel ||
      atomic_load_explicit(&node->pending_ends, memory_order_relaxed) ||
      !dp_is_cancelled(node))
    node->body(node->data);
  if (node->destroy)
    node->destroy(node->data);
  if (node->storage)
    free(node->storage);
  dp_forget_dependences(node);
}

void dp_run_node(dp_scheduler *self, dp_task_node *node) {
  DP_ASSERT(dp_is_ready(node));
  dp_task_gate *gate = &self->gate;
  uintptr_t outer = gate->dp_running;
  int outer_final = gate->dp_in_final;
  dp_task_reduction *outer_reductions = self->reductions;
  dp_controls outer_controls = self->task->controls;
  bool detached =
      atomic_load_explicit(&node->pending_ends, memory_order_relaxed);

  node->runner = self;
  gate->dp_running = (uintptr_t)node;
  gate->dp_in_final = node->is_final;
  self->reductions = node->reductions;
  self->task->controls = node->controls;
  dp_set_limit(self, node);
  if (DP_SEEKS_RACES)
    dp_race_run(node, run_task_body);
  else
    run_task_body(node);

  DP_ASSERT(gate->dp_running == (uintptr_t)node && node->inner == node);
  gate->dp_running = outer;
  gate->dp_in_final = outer_final;
  self->reductions = outer_reductions;
  self->task->controls = outer_controls;
  // A task that leaves descendants behind is still on the way down. Relaxed:
  // the count only guides a choice.
  if (self->opening > 0 &&
      atomic_load_explicit(&node->count, memory_order_relaxed) == DP_REFERENCE)
    self->opening--;
  dp_set_limit(self, dp_nearest_node(self));
  if (!detached || end_one(node))
    complete(self, node);
}

uintptr_t dp_detach_node(dp_task_node *node) {
  atomic_store_explicit(&node->pending_ends, 2, memory_order_relaxed);
  atomic_fetch_add_explicit(&open_events, 1, memory_order_relaxed);
  return (uintptr_t)node;
}

uintptr_t dp_task_event(dp_task_clauses *list) {
  return dp_detach_node(list->dp_detached = dp_new_node(dp_this_scheduler()));
}

void omp_fulfill_event(omp_event_handle_t event) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the handle's type is an integer.
  dp_task_node *node = (dp_task_node *)event;
  atomic_fetch_sub_explicit(&open_events, 1, memory_order_relaxed);
  if (DP_SEEKS_RACES)
    dp_race_publish(node);
  if (end_one(node))
    complete(NULL, node);
}

/// Runs a task as a call, on its creator's data.
static void call_task(dp_scheduler *self, void (*body)(void *), void *data,
                      dp_task_flags how) {
  dp_task_gate *gate = &self->gate;
  bool turns_final = how & DP_FINAL && !gate->dp_in_final;
  if (turns_final)
    dp_set_final(self, true);
  uintptr_t caller = dp_before_call(gate);
  body(data);
  dp_after_call(gate, caller);
  if (turns_final)
    dp_set_final(self, false);
}

static void throttle(dp_scheduler *self, dp_task_node *parent) {
  uint64_t most =
      MOST_CHILDREN + MORE_CHILDREN_PER_THREAD * (uint64_t)dp_team_size();
  if ((atomic_load_explicit(&parent->count, memory_order_relaxed) &
       DP_CHILDREN) < most)
    return;
  // The children may all be waiting for an event that this task is to fulfil.
  if (atomic_load_explicit(&open_events, memory_order_relaxed) > 0)
    while (dp_run_queued(self, parent))
      continue;
  else
    dp_work_until(self, parent, &parent->count, DP_CHILDREN, most / 2);
}

static void start_task(dp_scheduler *self, void (*body)(void *), void *data,
                       dp_task_flags how, const dp_task_clauses *list) {
  dp_task_node *node = list ? list->dp_detached : NULL;
  if (self->may_cancel && !node &&
      dp_is_cancelled(dp_nearest_node(self)->inner))
    return;
  bool depends = dp_has_dependences(list);
  bool undeferred = how & DP_UNDEFERRED || self->gate.dp_in_final;
  bool has_stack =
      (uintptr_t)__builtin_frame_address(0) > self->gate.dp_stack_floor;
  bool now = undeferred || (dp_queued(self) >= self->limit && has_stack);
  if (depends && undeferred)
    dp_wait_for_dependences(self, list);
  else if (depends && now)
    now = dp_dependences_are_met(self, list);
  // Only a task with a node has its `taskwait` call the runtime.
  if (how & DP_TARGET_TASK)
    dp_own_node(self);
  else if (depends && now)
    dp_await_device_tasks();
  if (DP_SEEKS_RACES && !node && !undeferred)
    node = dp_new_node(self);
  // A task that ends before its next sibling begins needs no dependences kept.
  if (now && !node && !(list && list->dp_build)) {
    call_task(self, body, data, how);
    return;
  }

  depends = depends && (node || !now);
  if (!node)
    node = dp_new_node(self);
  node->data = dp_copy_data(data, how, list, node->room, sizeof node->room,
                            &node->storage);
  node->destroy = list ? list->dp_destroy : NULL;
  dp_add_child(self, node, body, how);
  if (DP_SEEKS_RACES)
    dp_race_create(node, how, list);
  dp_task_node *parent = node->parent;
  if (depends && !dp_add_dependences(node, list))
    throttle(self, parent);
  else if (now)
    dp_run_node(self, node);
  else
    dp_enqueue(self, node);
}

void dp_spawn_with(void (*body)(void *), void *data, dp_task_flags how,
                   dp_task_clauses *list) {
  dp_scheduler *self = dp_this_scheduler();
  start_task(self, body, data, how, list);
  dp_clauses_end(list);
  // Outside any region there may be no barrier to come.
  if (!self->member && self->gate.dp_running == (uintptr_t)&self->root)
    while (dp_run_queued(self, &self->root))
      continue;
}

static void empty_task(void *data) { (void)data; }

void dp_spawn_empty(dp_task_clauses *list) {
  dp_spawn_with(empty_task, NULL, DP_DEFERRABLE, list);
}

void dp_await_children(void) {
  dp_scheduler *self = dp_this_task()->scheduler;
  if (!self || !dp_has_node(self))
    return;
  dp_task_node *node = dp_nearest_node(self);
  dp_work_until(self, node, &node->count, DP_CHILDREN, 0);
  if (DP_SEEKS_RACES)
    dp_race_after_children(node);
  dp_await_device_tasks();
}

void dp_await_dependences(dp_task_clauses *list) {
  dp_scheduler *self = dp_this_task()->scheduler;
  if (self)
    dp_wait_for_dependences(self, list);
  dp_await_device_tasks();
  dp_clauses_end(list);
}

void dp_taskyield(void) {
  dp_scheduler *self = dp_this_task()->scheduler;
  if (self && dp_has_node(self) && dp_run_queued(self, dp_nearest_node(self)))
    return;
  // Programs yield while they poll, perhaps for a thread that has no core.
  if (dp_team_size() > dp_get_settings()->cpus)
    dp_yield();
}
