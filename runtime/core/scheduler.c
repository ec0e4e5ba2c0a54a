//===- scheduler.c - The lives of schedulers and nodes --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "core/scheduler.h"

#include <limits.h>
#include <stdlib.h>

_Static_assert(offsetof(dp_task, scheduler) == sizeof(void *) &&
                   offsetof(dp_scheduler, gate) == 0,
               "dp_this_gate relies on it");

enum {
  NODES_AT_ONCE = 16,
  /// Beyond this depth a node's scope is its taskgroup, so that a long chain of
  /// tasks that each start the next does not keep all their nodes alive.
  LONGEST_CHAIN = 256,
  /// Implicit tasks and their children are often loops that feed a whole team.
  FEEDING_GENERATIONS = 2,
  /// Calls run in the serial order, but other runtimes take the newest task
  /// first, and a search that is tuned for them needs its first bound from that
  /// path. So a thread queues its first descent of a region, and this many
  /// finished tasks mark the end of it.
  OPENING_TASKS = 16
};

static dp_mutex pool_lock;
static dp_scheduler *pool;

dp_scheduler *dp_new_scheduler(dp_member *member) {
  dp_mutex_lock(&pool_lock);
  dp_scheduler *self = pool;
  if (self)
    pool = self->next_free;
  dp_mutex_unlock(&pool_lock);
  if (!self) {
    self = dp_allocate(sizeof *self);
    dp_task_node *root = &self->root;
    root->group = root->inner = root;
    root->runner = self;
    atomic_init(&root->count, DP_REFERENCE);
  }
  self->member = member;
  return self;
}

void dp_retire_scheduler(dp_scheduler *self) {
  dp_mutex_lock(&pool_lock);
  self->next_free = pool;
  pool = self;
  dp_mutex_unlock(&pool_lock);
}

void dp_schedulers_after_fork(void) {
  // Some of the schedulers were in use by threads that are gone.
  pool_lock = (dp_mutex){0};
  pool = NULL;
}

/// Set for the scheduler of a thread's initial task, so that its destructor
/// runs.
static pthread_key_t initial_key;

static void retire_initial_scheduler(void *task) {
  if (dp_current == &dp_outside)
    dp_end_lone_task(task);
}

static void make_initial_key(void) {
  if (pthread_key_create(&initial_key, retire_initial_scheduler) != 0)
    dp_fatal("cannot register the handler for thread exit");
}

/// Tasks nest as calls only in the first part of the stack.
static uintptr_t stack_floor(const dp_settings *settings) {
  static _Thread_local DP_FAST_TLS uintptr_t floor;
  if (!floor) {
    uintptr_t here = (uintptr_t)__builtin_frame_address(0);
    size_t usable = dp_main_stack_size() < settings->stack_size
                        ? dp_main_stack_size()
                        : settings->stack_size;
    floor = here > usable / 4 ? here - usable / 4 : 1;
  }
  return floor;
}

dp_scheduler *dp_attach_scheduler(dp_task *task) {
  const dp_settings *settings = dp_get_settings();
  dp_member *member = dp_current->dp_member;
  dp_scheduler *self = member ? member->scheduler : dp_new_scheduler(NULL);
  if (dp_current == &dp_outside) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_initial_key);
    pthread_setspecific(initial_key, task);
  }
  self->task = task;
  self->gate.dp_running = (uintptr_t)&self->root;
  self->gate.dp_stack_floor = stack_floor(settings);
  self->may_cancel = settings->cancellation;
  // One more for each doubling of the team.
  self->fewest = 33 - __builtin_clz((unsigned)task->team_size);
  self->wanted = self->fewest;
  self->opening = OPENING_TASKS;
  dp_set_limit(self, &self->root);
  return task->scheduler = self;
}

void dp_end_lone_task(dp_task *task) {
  if (!task->scheduler)
    return;
  dp_drain(task->scheduler);
  dp_retire_scheduler(task->scheduler);
  task->scheduler = NULL;
}

void dp_leave_alone(void) { dp_end_lone_task(dp_current->dp_task); }

void dp_set_limit(dp_scheduler *self, const dp_task_node *node) {
  if (!self->member || self->gate.dp_in_final)
    self->limit = 0;
  else if (node->generation < FEEDING_GENERATIONS || self->opening > 0)
    self->limit = DP_LONGEST_QUEUE;
  else
    self->limit = self->wanted;
  // A task of a cancelled taskgroup must come to the runtime to be dropped, and
  // any task to get a fiber.
  self->gate.dp_enough =
      self->may_cancel || DP_SEEKS_RACES ? INT_MAX : self->limit;
}

static dp_task_node *more_nodes(dp_scheduler *self) {
  // Acquire: pairs with the exchange in free_node.
  dp_task_node *nodes =
      atomic_exchange_explicit(&self->returned, NULL, memory_order_acquire);
  if (nodes)
    return nodes;
  nodes = dp_allocate(NODES_AT_ONCE * sizeof *nodes);
  for (int i = 0; i < NODES_AT_ONCE; i++) {
    nodes[i].home = self;
    nodes[i].next_free = i + 1 < NODES_AT_ONCE ? &nodes[i + 1] : NULL;
  }
  return nodes;
}

dp_task_node *dp_new_node(dp_scheduler *self) {
  dp_task_node *node = self->free_nodes ? self->free_nodes : more_nodes(self);
  DP_ASSERT(node->home == self && DP_PEEK(node->count) == 0);
  self->free_nodes = node->next_free;
  // The next free node may be in another thread's cache.
  if (self->free_nodes)
    dp_prefetch_node(self->free_nodes);
  // Relaxed: whatever hands the node to another thread publishes these.
  atomic_store_explicit(&node->count, DP_REFERENCE, memory_order_relaxed);
  atomic_store_explicit(&node->pending_ends, 0, memory_order_relaxed);
  atomic_store_explicit(&node->predecessors, 0, memory_order_relaxed);
  node->runner = self;
  node->parent = node->scope = NULL;
  node->inner = node;
  node->body = node->destroy = NULL;
  node->storage = NULL;
  return node;
}

static void free_node(dp_scheduler *self, dp_task_node *node) {
  DP_ASSERT(node->successor_count == 0 && !node->is_recorded);
  DP_ASSERT(!node->dependences);
  dp_scheduler *home = node->home;
  if (home == self) {
    node->next_free = self->free_nodes;
    self->free_nodes = node;
    return;
  }
  node->next_free = atomic_load_explicit(&home->returned, memory_order_relaxed);
  // Release: the node's next user comes after this one.
  while (!atomic_compare_exchange_weak_explicit(
      &home->returned, &node->next_free, node, memory_order_release,
      memory_order_relaxed))
    dp_cpu_relax();
}

void dp_discard_node(dp_scheduler *self, dp_task_node *node) {
  DP_ASSERT(DP_PEEK(node->count) == DP_REFERENCE && !node->scope);
  if (node->storage)
    free(node->storage);
  // Relaxed: no other thread knows of the node.
  atomic_store_explicit(&node->count, 0, memory_order_relaxed);
  free_node(self, node);
}

dp_task_node *dp_chain_node(dp_task_node *node, const dp_task_node *maker) {
  dp_task_node *scope = maker->inner;
  node->group = scope->group;
  node->generation = maker->generation + 1;
  if (node->parent && scope->depth - node->group->depth > LONGEST_CHAIN)
    scope = node->group;
  node->depth = scope->depth + 1;
  return node->scope = scope;
}

void dp_release_node(dp_scheduler *self, dp_task_node *node, uint64_t amount) {
  while (node) {
    DP_ASSERT(DP_PEEK(node->count) >= amount);
    DP_ASSERT((DP_PEEK(node->count) & DP_CHILDREN) >= (amount & DP_CHILDREN));
    dp_scheduler *runner = node->runner;
    // Sequentially consistent, for dp_wake_scheduler. That includes the release
    // and acquire between a task and whoever waits for it or frees its scope.
    if (atomic_fetch_sub(&node->count, amount) != amount) {
      if (runner != self)
        dp_wake_scheduler(runner);
      return;
    }
    dp_task_node *scope = node->scope;
    free_node(self, node);
    node = scope;
    amount = DP_REFERENCE;
  }
}

static dp_task_node *new_scoped_node(dp_scheduler *self) {
  dp_task_node *node = dp_new_node(self);
  // Relaxed: the scope is this thread's own, and alive.
  atomic_fetch_add_explicit(&dp_chain_node(node, dp_nearest_node(self))->count,
                            DP_REFERENCE, memory_order_relaxed);
  return node;
}

dp_task_node *dp_own_node(dp_scheduler *self) {
  if (dp_has_node(self))
    return dp_nearest_node(self);
  dp_task_node *node = new_scoped_node(self);
  node->controls = self->task->controls;
  self->gate.dp_running = (uintptr_t)node;
  dp_set_limit(self, node);
  return node;
}

void dp_task_leave(dp_task_gate *gate) {
  dp_scheduler *self = (dp_scheduler *)gate;
  dp_task_node *node = dp_nearest_node(self);
  self->task->controls = node->controls;
  dp_set_limit(self, node->scope);
  dp_forget_dependences(node);
  dp_release_node(self, node, DP_REFERENCE);
}

void dp_taskgroup_begin(void) {
  dp_scheduler *self = dp_this_scheduler();
  dp_task_node *task = dp_own_node(self);
  dp_task_node *group = new_scoped_node(self);
  group->group = group;
  group->generation = task->generation;
  atomic_store_explicit(&group->cancelled, false, memory_order_relaxed);
  task->inner = group;
}

void dp_taskgroup_end(void) {
  dp_scheduler *self = dp_this_scheduler();
  dp_task_node *task = dp_nearest_node(self);
  dp_task_node *group = task->inner;
  DP_ASSERT(group != task && group->group == group);
  dp_work_until(self, task, &group->count, ~DP_CHILDREN, DP_REFERENCE);
  DP_ASSERT(DP_PEEK(group->count) == DP_REFERENCE);
  if (DP_SEEKS_RACES)
    dp_race_after_group(group);
  dp_await_device_tasks();
  task->inner = group->scope;
  dp_release_node(self, group, DP_REFERENCE);
}

void dp_drain(dp_scheduler *self) {
  // Each open taskgroup has a reference to the scope around it.
  uint64_t references = DP_REFERENCE;
  for (dp_task_node *node = self->root.inner; node; node = node->scope) {
    dp_work_until(self, NULL, &node->count, UINT64_MAX, references);
    DP_ASSERT(DP_PEEK(node->count) == references);
    if (DP_SEEKS_RACES)
      dp_race_after_group(node);
    references = 2 * DP_REFERENCE;
  }
  dp_await_device_tasks();
}

void dp_drain_tasks(void) { dp_drain_frame(dp_current); }

dp_controls *dp_own_controls(void) {
  dp_task *task = dp_this_task();
  if (task->scheduler)
    dp_own_node(task->scheduler);
  return &task->controls;
}

const void *dp_task_identity(void) {
  dp_task *task = dp_this_task();
  dp_task_node *node = task->scheduler ? dp_own_node(task->scheduler) : NULL;
  return node && node != &task->scheduler->root ? (void *)node : task;
}

int omp_in_final(void) {
  const dp_scheduler *self = dp_this_task()->scheduler;
  return self && self->gate.dp_in_final;
}

int omp_in_explicit_task(void) {
  const dp_scheduler *self = dp_this_task()->scheduler;
  return self && self->gate.dp_running != (uintptr_t)&self->root;
}

int omp_get_max_task_priority(void) { return dp_get_settings()->max_priority; }
