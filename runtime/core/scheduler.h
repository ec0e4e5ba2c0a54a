//===- scheduler.h - Records of tasks, and a thread's state for them ------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Most tasks are plain calls and have no record. A deferred task has a node. So
// has a taskgroup, and so has any task that creates one of the two.
//
// Each node has a counted reference to its `scope`: the taskgroup or task that
// it was made in. A taskgroup is thus complete when no other node refers to it,
// and the chain of scopes tells what a task descends from.
//
// Nodes and schedulers are reused but never freed, so reading a stale one is
// safe.
//
// Invariants of a node:
//
//   count = unfinished children * DP_CHILD + references * DP_REFERENCE
//   references = the nodes whose scope it is, plus 1 until it completes
//   queued or running:  references >= 1 and predecessors == 0
//   free:               count == 0, with no successors and no dependence table
//   a task's successors are its siblings, or stand for its waiting parent

#ifndef DP_CORE_SCHEDULER_H
#define DP_CORE_SCHEDULER_H

#include "core/races.h"
#include "core/team.h"
#include "depragma/rt/task.h"

/// A node's `count` has its unfinished children in the low half, and its
/// references in the high half.
#define DP_CHILD UINT64_C(1)
#define DP_REFERENCE (UINT64_C(1) << 32)
#define DP_CHILDREN (DP_REFERENCE - 1)

enum {
  DP_DATA_IN_NODE = 144,
  /// A thread queues new tasks only while it has fewer than this.
  DP_LONGEST_QUEUE = 256
};

typedef struct dp_task_node {
  _Alignas(64) _Atomic uint64_t count;
  /// Rises when the task completes, which outdates all references to it.
  _Atomic uint64_t serial;
  _Atomic uint64_t predecessors; ///< Those yet to complete.
  struct dp_scheduler *runner;   ///< Waits for either count to fall.
  struct dp_task_node **successors;
  uint32_t successor_count, successor_capacity;
  dp_mutex lock; ///< Guards the successors, and the rise of `serial`.
  /// For a detached task, how many of its body and its event are yet to end.
  atomic_int pending_ends;
  atomic_bool cancelled; ///< For a taskgroup.
  bool is_final, is_target;
  bool is_recorded; ///< Whether later siblings may depend on it.

  struct dp_task_node *parent; ///< Null except in a deferred task.
  struct dp_task_node *scope;
  /// The nearest taskgroup, or else the implicit task.
  struct dp_task_node *group;
  /// The scope of the task's new children: itself, or its open taskgroup.
  struct dp_task_node *inner;
  void (*body)(void *); ///< Null if the node stands for a waiting thread.
  void *data;
  uint64_t phase; ///< The team's phase when the task was created.
  uint32_t depth; ///< The length of its chain of scopes.
  uint32_t generation;

  void (*destroy)(void *);
  void *storage; ///< For data that does not fit the node.
  dp_task_reduction *reductions;
  struct dp_dependences *dependences; ///< Among its children.
  struct dp_scheduler *home;
  struct dp_task_node *next_free;
  /// A deferred task's control variables. A task that runs as a call saves its
  /// caller's here.
  dp_controls controls;
  _Alignas(16) char room[DP_DATA_IN_NODE];
#ifdef DP_SANITIZED
  struct dp_race_record *race_record;
  uint32_t race_number; ///< Tells the tasks apart that have had this node.
#endif
} dp_task_node;

typedef struct dp_scheduler {
  dp_task_gate gate;
  /// The queue, a ring buffer. Its owner works at the new end and thieves at
  /// the old.
  _Alignas(DP_OWN_LINES) dp_mutex lock;
  dp_task_node **ring;
  unsigned oldest, capacity;
  bool drained; ///< Whether a thief has taken the last task.

  /// The futex that the thread sleeps on, or null.
  _Alignas(DP_OWN_LINES) _Atomic(_Atomic uint32_t *) sleeps_on;
  _Atomic uint32_t wake_word;
  dp_member *member; ///< Null in a team of one.
  _Alignas(DP_OWN_LINES) _Atomic(dp_task_node *) returned; ///< Freed by others.

  // Only the scheduler's own thread uses the remaining fields.
  _Alignas(DP_OWN_LINES) dp_task *task;
  dp_task_node *free_nodes;
  dp_task_reduction *reductions;
  const struct dp_loop_part *part; ///< The latest task of a taskloop to begin.
  int limit;  ///< The current task queues no more than this.
  int wanted; ///< The limit for nested tasks; stealing raises it.
  int fewest; ///< The lowest that `wanted` may fall to.
  /// Until this many more queued tasks have finished, nested tasks have the
  /// limit of the top level.
  int opening;
  int pause; ///< Spins before the next attempt to steal.
  bool may_cancel;
  bool is_gate_exempt; ///< Whether ThreadSanitizer has been told to ignore it.
  struct dp_scheduler *next_free;
  dp_task_node root; ///< The implicit task.
} dp_scheduler;

// scheduler.c

dp_scheduler *dp_attach_scheduler(dp_task *task);

static inline dp_scheduler *dp_this_scheduler(void) {
  dp_task *task = dp_this_task();
  return DP_LIKELY(task->scheduler) ? task->scheduler
                                    : dp_attach_scheduler(task);
}

/// The current task's node, or its nearest ancestor's.
static inline dp_task_node *dp_nearest_node(const dp_scheduler *self) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the low bit is a flag.
  return (dp_task_node *)(self->gate.dp_running & ~(uintptr_t)1);
}

static inline bool dp_has_node(const dp_scheduler *self) {
  return !(self->gate.dp_running & 1);
}

/// For assertions: whether a task may be queued or run.
static inline bool dp_is_ready(const dp_task_node *node) {
  return node->body && DP_PEEK(node->predecessors) == 0 &&
         DP_PEEK(node->count) >= DP_REFERENCE;
}

/// Fetches the lines that a task with little data uses.
static inline void dp_prefetch_node(dp_task_node *node) {
  for (size_t at = 0; at <= offsetof(dp_task_node, room); at += 64)
    dp_prefetch_for_write((char *)node + at);
}

/// The current task's node, which is created if the task had none.
dp_task_node *dp_own_node(dp_scheduler *self);
/// A node with one reference, its own, and no scope yet.
dp_task_node *dp_new_node(dp_scheduler *self);
/// Frees a new node that only the caller has known of, and its `storage`.
void dp_discard_node(dp_scheduler *self, dp_task_node *node);
/// Sets the scope of a node that `maker` creates, and returns that scope. The
/// caller adds the reference to it.
dp_task_node *dp_chain_node(dp_task_node *node, const dp_task_node *maker);
/// Takes `amount` off a node's count, and frees the nodes that lose their last
/// reference. `self` is null for a thread that may be outside the node's team.
void dp_release_node(dp_scheduler *self, dp_task_node *node, uint64_t amount);
/// Sets the queue's limit for the time that `node` is the current task.
void dp_set_limit(dp_scheduler *self, const dp_task_node *node);

/// For a final task that runs as a call, before and after its body.
static inline void dp_set_final(dp_scheduler *self, bool is_final) {
  self->gate.dp_in_final = is_final;
  dp_set_limit(self, dp_nearest_node(self));
}

// spawn.c

/// Makes a new node's task wait for an event, and returns the event.
uintptr_t dp_detach_node(dp_task_node *node);
/// A copy of a task's data, in `room` if it fits. `*storage` is for free().
void *dp_copy_data(void *data, dp_task_flags how, const dp_task_clauses *list,
                   void *room, size_t room_bytes, void **storage);
/// Makes `node` a child of the current task.
void dp_add_child(dp_scheduler *self, dp_task_node *node, void (*body)(void *),
                  dp_task_flags how);
void dp_run_node(dp_scheduler *self, dp_task_node *node);
bool dp_is_cancelled(const dp_task_node *node);
void dp_clauses_end(dp_task_clauses *list);

// taskloop.c

/// How a taskloop's iterations are divided among its tasks.
typedef struct dp_loop_split {
  dp_count total, parts;
  /// Each task has `grain` iterations, and the first `longer` have one more.
  dp_count grain, longer;
} dp_loop_split;

dp_loop_split dp_split_taskloop(dp_count total, const dp_task_clauses *list);

/// The first iteration of a task; for `split->parts`, the end of the loop.
static inline dp_count dp_start_of_part(const dp_loop_split *split,
                                        dp_count number) {
  if (number == split->parts)
    return split->total;
  return number * split->grain +
         (number < split->longer ? number : split->longer);
}

// steal.c

static inline int dp_queued(const dp_scheduler *scheduler) {
  // Relaxed: outside the queue's lock it only guides a choice.
  return __atomic_load_n(&scheduler->gate.dp_queued, __ATOMIC_RELAXED);
}

/// Queues a task that is ready. `self` is as for dp_release_node.
void dp_enqueue(dp_scheduler *self, dp_task_node *node);
/// Runs one task of the thread's own queue that descends from `within`.
bool dp_run_queued(dp_scheduler *self, const dp_task_node *within);
/// Runs tasks until `(*word & mask) <= most`. They descend from `within`, if
/// that is not null.
void dp_work_until(dp_scheduler *self, const dp_task_node *within,
                   _Atomic uint64_t *word, uint64_t mask, uint64_t most);
/// Wakes a thread that may sleep in dp_work_until.
void dp_wake_scheduler(dp_scheduler *waiter);

// depend.c

bool dp_has_dependences(const dp_task_clauses *list);
bool dp_dependences_are_met(const dp_scheduler *self,
                            const dp_task_clauses *list);
/// Makes `node` wait for its siblings, and later ones for it. Returns whether
/// it is ready.
bool dp_add_dependences(dp_task_node *node, const dp_task_clauses *list);
void dp_wait_for_dependences(dp_scheduler *self, const dp_task_clauses *list);
/// Releases the tasks that depend on `node`, which has completed.
void dp_release_successors(dp_scheduler *self, dp_task_node *node);
void dp_forget_dependences(dp_task_node *parent);

#endif
