//===- depend.c - Dependences among sibling tasks -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A task has a table of the addresses that its children have named, which no
// other task touches. For each address, the table has the latest set of tasks
// that may run together, and the set before that. When the table fills it drops
// the entries whose tasks have all completed, so its size follows the number of
// unfinished tasks.

#include "core/scheduler.h"

#include <stdlib.h>
#include <string.h>

enum { TASKS_IN_PLACE = 2, SMALLEST_TABLE = 16 };

/// A weak reference to a task, which goes stale when the task completes.
typedef struct reference {
  dp_task_node *node;
  uint64_t serial;
} reference;

typedef struct task_set {
  uint32_t count, capacity; ///< The capacity is 0 while they are in place.
  union {
    reference in_place[TASKS_IN_PLACE];
    reference *elsewhere;
  };
} task_set;

typedef struct address_entry {
  const void *address;
  int kind; ///< The dependence type of `latest`; 0 in an empty slot.
  task_set latest, earlier;
} address_entry;

typedef struct dp_dependences {
  size_t used, capacity;
  address_entry *entries;
  reference on_all; ///< The last task that depends on all memory.
} dp_dependences;

static bool is_pending(reference task) {
  // Acquire: a task that has completed did so before what this thread does now.
  return task.node && atomic_load_explicit(&task.node->serial,
                                           memory_order_acquire) == task.serial;
}

static reference *members(task_set *set) {
  return set->capacity ? set->elsewhere : set->in_place;
}

static void drop_completed(task_set *set) {
  reference *tasks = members(set);
  uint32_t kept = 0;
  for (uint32_t i = 0; i < set->count; i++)
    if (is_pending(tasks[i]))
      tasks[kept++] = tasks[i];
  set->count = kept;
}

static void add_task(task_set *set, reference task) {
  uint32_t capacity = set->capacity ? set->capacity : TASKS_IN_PLACE;
  if (set->count == capacity) {
    drop_completed(set);
    if (set->count > capacity / 2) {
      reference *more = dp_reallocate(NULL, 4 * sizeof(reference) * capacity);
      memcpy(more, members(set), set->count * sizeof(reference));
      if (set->capacity)
        free(set->elsewhere);
      set->elsewhere = more;
      set->capacity = 4 * capacity;
    }
  }
  members(set)[set->count++] = task;
}

static void destroy_entry(address_entry *each) {
  if (each->latest.capacity)
    free(each->latest.elsewhere);
  if (each->earlier.capacity)
    free(each->earlier.elsewhere);
}

static void clear(dp_dependences *table) {
  for (size_t i = 0; i < table->capacity; i++)
    destroy_entry(&table->entries[i]);
  free(table->entries);
  *table = (dp_dependences){0};
}

void dp_forget_dependences(dp_task_node *parent) {
  if (!parent->dependences)
    return;
  clear(parent->dependences);
  free(parent->dependences);
  parent->dependences = NULL;
}

/// The address's entry, or the empty slot for it. The table must have one.
static address_entry *find_entry(const dp_dependences *table,
                                 const void *address) {
  size_t mask = table->capacity - 1;
  DP_ASSERT(table->used < table->capacity && (table->capacity & mask) == 0);
  size_t at = dp_hash_address((uintptr_t)address) & mask;
  while (table->entries[at].kind && table->entries[at].address != address)
    at = (at + 1) & mask;
  return &table->entries[at];
}

static void grow_table(dp_dependences *table) {
  address_entry *old = table->entries;
  size_t old_capacity = table->capacity;
  table->used = 0;
  for (size_t i = 0; i < old_capacity; i++) {
    // The earlier tasks complete before any of the latest.
    drop_completed(&old[i].latest);
    table->used += old[i].latest.count != 0;
  }
  table->capacity = SMALLEST_TABLE;
  while (table->capacity < 3 * table->used ||
         table->capacity < old_capacity / 2)
    table->capacity *= 2;
  table->entries = dp_allocate(table->capacity * sizeof(address_entry));
  for (size_t i = 0; i < old_capacity; i++)
    if (old[i].latest.count)
      *find_entry(table, old[i].address) = old[i];
    else
      destroy_entry(&old[i]);
  free(old);
}

static bool joins_latest(const address_entry *each, int kind) {
  return kind == each->kind && kind != DP_DEPEND_OUT;
}

/// Makes `node` wait for `task`. If `node` is null, only returns whether a new
/// task would have to wait.
static bool follow(dp_task_node *node, reference task) {
  if (task.node == node || !is_pending(task))
    return false;
  if (!node)
    return true;
  dp_task_node *before = task.node;
  dp_mutex_lock(&before->lock);
  uint32_t count = is_pending(task) ? before->successor_count : UINT32_MAX;
  if (count != UINT32_MAX &&
      (count == 0 || before->successors[count - 1] != node)) {
    if (count == before->successor_capacity) {
      before->successor_capacity = 2 * count + 4;
      before->successors = (dp_task_node **)dp_reallocate(
          (void *)before->successors,
          before->successor_capacity * sizeof(dp_task_node *));
    }
    DP_ASSERT(!node->body || node->parent == before->parent);
    before->successors[before->successor_count++] = node;
    // Relaxed: the lock orders it before the decrement.
    atomic_fetch_add_explicit(&node->predecessors, 1, memory_order_relaxed);
  }
  dp_mutex_unlock(&before->lock);
  return false;
}

static bool follow_set(dp_task_node *node, task_set *set) {
  for (uint32_t i = 0; i < set->count; i++)
    if (follow(node, members(set)[i]))
      return true;
  return false;
}

/// Calls `follow` for each task that one item of a depend clause must follow.
static bool follow_item(dp_task_node *node, const dp_dependences *table,
                        const dp_clause_item *item) {
  if (item->dp_kind == DP_KEPT_BYTES)
    return false;
  if (follow(node, table->on_all))
    return true;
  if (item->dp_kind == DP_DEPEND_ON_ALL) {
    for (size_t i = 0; i < table->capacity; i++)
      if (follow_set(node, &table->entries[i].latest))
        return true;
    return false;
  }
  address_entry *each = table->capacity ? find_entry(table, item->dp_at) : NULL;
  return each &&
         follow_set(node, joins_latest(each, item->dp_kind) ? &each->earlier
                                                            : &each->latest);
}

static void record_dependence(dp_dependences *table, const dp_clause_item *item,
                              reference task) {
  if (item->dp_kind == DP_DEPEND_ON_ALL) {
    clear(table);
    table->on_all = task;
    return;
  }
  if (3 * table->used >= 2 * table->capacity)
    grow_table(table);
  address_entry *each = find_entry(table, item->dp_at);
  table->used += each->kind == 0;
  if (!joins_latest(each, item->dp_kind)) {
    task_set spare = each->earlier;
    each->earlier = each->latest;
    each->latest = spare;
    each->latest.count = 0;
    each->address = item->dp_at;
    each->kind = item->dp_kind;
  }
  add_task(&each->latest, task);
}

bool dp_has_dependences(const dp_task_clauses *list) {
  for (size_t i = 0; list && i < list->dp_used; i++) {
    if (list->dp_items[i].dp_kind == 0)
      dp_fatal("a depend clause names a depobj that is not initialised");
    if (list->dp_items[i].dp_kind != DP_KEPT_BYTES)
      return true;
  }
  return false;
}

static const dp_dependences *own_table(const dp_scheduler *self) {
  return dp_has_node(self) ? dp_nearest_node(self)->dependences : NULL;
}

bool dp_dependences_are_met(const dp_scheduler *self,
                            const dp_task_clauses *list) {
  const dp_dependences *table = own_table(self);
  for (size_t i = 0; table && i < list->dp_used; i++)
    if (follow_item(NULL, table, &list->dp_items[i]))
      return false;
  return true;
}

/// Counts off one predecessor of `node`. Returns whether it was the last.
static bool unblock(dp_task_node *node) {
  DP_ASSERT(DP_PEEK(node->predecessors) > 0);
  // Sequentially consistent, for dp_wake_scheduler. The last thread sees what
  // all the predecessors have done.
  return atomic_fetch_sub(&node->predecessors, 1) == 1;
}

bool dp_add_dependences(dp_task_node *node, const dp_task_clauses *list) {
  dp_task_node *parent = node->parent;
  DP_ASSERT(!node->is_recorded && node->successor_count == 0);
  if (!parent->dependences)
    parent->dependences = dp_allocate(sizeof(dp_dependences));
  // Relaxed: no other thread knows of the node yet.
  atomic_store_explicit(&node->predecessors, 1, memory_order_relaxed);
  reference task = {node,
                    atomic_load_explicit(&node->serial, memory_order_relaxed)};
  for (size_t i = 0; i < list->dp_used; i++) {
    const dp_clause_item *item = &list->dp_items[i];
    follow_item(node, parent->dependences, item);
    if (item->dp_kind != DP_KEPT_BYTES)
      record_dependence(parent->dependences, item, task);
  }
  node->is_recorded = true;
  return unblock(node);
}

static void await_siblings(dp_scheduler *self, const dp_task_clauses *list) {
  dp_task_node *waiter = dp_new_node(self);
  for (size_t i = 0; i < list->dp_used; i++)
    follow_item(waiter, own_table(self), &list->dp_items[i]);
  dp_work_until(self, dp_nearest_node(self), &waiter->predecessors, UINT64_MAX,
                0);
  dp_release_node(self, waiter, DP_REFERENCE);
}

void dp_wait_for_dependences(dp_scheduler *self, const dp_task_clauses *list) {
  if (!dp_dependences_are_met(self, list))
    await_siblings(self, list);
  if (DP_SEEKS_RACES && dp_has_node(self))
    dp_race_after_dependences(dp_nearest_node(self), list);
}

void dp_release_successors(dp_scheduler *self, dp_task_node *node) {
  if (!node->is_recorded)
    return;
  node->is_recorded = false;
  dp_mutex_lock(&node->lock);
  // Release: pairs with is_pending. From here on the list does not change.
  atomic_store_explicit(
      &node->serial,
      atomic_load_explicit(&node->serial, memory_order_relaxed) + 1,
      memory_order_release);
  dp_mutex_unlock(&node->lock);
  // The first successor is queued last, and so is the next that this thread
  // runs.
  while (node->successor_count > 0) {
    dp_task_node *next = node->successors[--node->successor_count];
    dp_scheduler *waiter = next->body ? NULL : next->runner;
    if (!unblock(next))
      continue;
    if (waiter)
      dp_wake_scheduler(waiter);
    else
      dp_enqueue(self, next);
  }
}
