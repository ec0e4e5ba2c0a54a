//===- tasks.c - Tells the sanitizer how OpenMP orders tasks --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A task runs on a fiber, so the scheduler's own synchronisation does not order
// it. Each order that OpenMP promises is a release and an acquire of a token,
// which is any address. Where two orders share a token by chance, a race may be
// missed, but none is made up. This file is not instrumented.

#include "sanitizer/fibers.h"
#include "sanitizer/interface.h"

#include <stdlib.h>

/// Its address is the token of the task's creation.
typedef struct dp_race_record {
  void (*run)(dp_task_node *);
  bool is_ordered; ///< Whether it is a part of its creator's own sequence.
  size_t count;
  dp_clause_item items[];
} race_record;

enum { DEPENDENCE_TOKENS = 1 << 14 };

/// Whether the thread's latest task has started a device region.
static _Thread_local bool has_launched;

// Any three fields of a node serve as its tokens.
static void *children_token(dp_task_node *parent) { return &parent->depth; }
static void *group_token(dp_task_node *group) { return &group->generation; }
static void *all_memory_token(dp_task_node *parent) { return &parent->phase; }

/// Stands for the children that name one address with one dependence type.
static void *item_token(const dp_task_node *parent, const void *address,
                        int kind) {
  static uint64_t tokens[DEPENDENCE_TOKENS][DP_DEPEND_OUT];
  uint32_t hash =
      dp_hash_address((uintptr_t)address +
                      dp_hash_address((uintptr_t)parent + parent->race_number));
  return &tokens[hash % DEPENDENCE_TOKENS][kind - DP_DEPEND_IN];
}

static void acquire_items(dp_task_node *parent, const dp_clause_item *items,
                          size_t count) {
  for (const dp_clause_item *item = items; item < items + count; item++) {
    if (item->dp_kind == DP_KEPT_BYTES)
      continue;
    __tsan_acquire(all_memory_token(parent));
    if (item->dp_kind == DP_DEPEND_ON_ALL)
      dp_race_after_children(parent);
    else
      for (int kind = DP_DEPEND_IN; kind <= DP_DEPEND_OUT; kind++)
        if (kind != item->dp_kind || kind == DP_DEPEND_OUT)
          __tsan_acquire(item_token(parent, item->dp_at, kind));
  }
}

void dp_race_create(dp_task_node *node, dp_task_flags how,
                    const dp_task_clauses *list) {
  size_t count = list ? list->dp_used : 0;
  dp_race_hide();
  race_record *record =
      dp_reallocate(NULL, sizeof *record + count * sizeof(dp_clause_item));
  record->is_ordered = how & DP_UNDEFERRED || node->runner->gate.dp_in_final;
  record->count = count;
  for (size_t i = 0; i < count; i++)
    record->items[i] = list->dp_items[i];
  dp_race_show();
  node->race_record = record;
  node->race_number++;
  __tsan_release(record);
}

static void run_in_order(void *data) {
  dp_task_node *node = data;
  race_record *record = node->race_record;
  __tsan_acquire(record);
  acquire_items(node->parent, record->items, record->count);
  record->run(node);
  dp_race_publish(node);
}

void dp_race_run(dp_task_node *node, void (*run)(dp_task_node *)) {
  dp_scheduler *self = node->runner;
  // The inline code of each task on this thread writes the gate.
  if (!self->is_gate_exempt)
    AnnotateBenignRaceSized(__FILE__, __LINE__, &self->gate, sizeof self->gate,
                            "the thread's gate");
  self->is_gate_exempt = true;
  node->race_record->run = run;
  has_launched = false;
  if (node->home != self)
    dp_race_stagger();
  if (node->race_record->is_ordered)
    run_in_order(node);
  else
    dp_run_unordered(&self->gate, run_in_order, node);
  // Programs call a function with tasks outside any region to run it serially.
  if (dp_current == &dp_outside && !has_launched)
    dp_race_after_children(node->parent);
}

void dp_race_note_launch(void) { has_launched = true; }

void dp_race_publish(dp_task_node *node) {
  const race_record *record = node->race_record;
  for (size_t i = 0; i < record->count; i++) {
    const dp_clause_item *item = &record->items[i];
    if (item->dp_kind == DP_DEPEND_ON_ALL)
      __tsan_release(all_memory_token(node->parent));
    else if (item->dp_kind != DP_KEPT_BYTES)
      __tsan_release(item_token(node->parent, item->dp_at, item->dp_kind));
  }
  __tsan_release(children_token(node->parent));
  __tsan_release(group_token(node->group));
}

void dp_race_forget(dp_task_node *node) {
  dp_race_hide();
  free(node->race_record);
  dp_race_show();
}

void dp_race_after_children(dp_task_node *parent) {
  __tsan_acquire(children_token(parent));
}

void dp_race_after_group(dp_task_node *group) {
  __tsan_acquire(group_token(group));
}

void dp_race_after_dependences(dp_task_node *parent,
                               const dp_task_clauses *list) {
  acquire_items(parent, list->dp_items, list->dp_used);
}
