//===- steal.c - Queues of ready tasks, and threads that look for one -----===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A thread that waits in a task may start only descendants of that task
// (OpenMP 5.2, section 12.9). Otherwise it could block on a lock that the
// waiting task holds, and its stack would have no bound.
//
// A queue's length and the announcements of sleep are sequentially consistent:
// a thread that pushes writes the length and reads the announcements, and a
// sleeper does the reverse.

#include "core/scheduler.h"

#include <stdlib.h>

enum {
  /// Stealing a task shorter than this costs its creator more than running it.
  SHORT_TASK_NS = 400,
  LONGEST_PAUSE = 256, ///< In steps of a spin loop.
  FIRST_CAPACITY = 16,
  /// A thief takes one task for each so many in the queue, up to a limit.
  QUEUED_PER_STOLEN = 4,
  MOST_STOLEN = 32
};

static dp_task_node **slot(const dp_scheduler *owner, unsigned position) {
  DP_ASSERT(dp_mutex_is_locked(&owner->lock) && position < owner->capacity);
  return &owner->ring[(owner->oldest + position) & (owner->capacity - 1)];
}

static void set_length(dp_scheduler *owner, int length) {
  __atomic_store_n(&owner->gate.dp_queued, length, __ATOMIC_SEQ_CST);
}

static void grow_queue(dp_scheduler *owner) {
  unsigned capacity = owner->capacity ? 2 * owner->capacity : FIRST_CAPACITY;
  dp_task_node **ring =
      (dp_task_node **)dp_allocate(capacity * sizeof(dp_task_node *));
  for (unsigned i = 0; i < owner->capacity; i++)
    ring[i] = *slot(owner, i);
  free((void *)owner->ring);
  owner->ring = ring;
  owner->capacity = capacity;
  owner->oldest = 0;
}

/// Queues nodes so that the owner takes the first of them first. Returns
/// whether a thief had emptied the queue.
static bool push_nodes(dp_scheduler *owner, dp_task_node *const *nodes,
                       unsigned count) {
  dp_mutex_lock(&owner->lock);
  unsigned length = (unsigned)dp_queued(owner);
  while (length + count > owner->capacity)
    grow_queue(owner);
  while (count > 0)
    *slot(owner, length++) = nodes[--count];
  set_length(owner, (int)length);
  bool drained = owner->drained;
  owner->drained = false;
  dp_mutex_unlock(&owner->lock);
  return drained;
}

/// Withdraws the announcement of a sleep on `word`. Returns false if another
/// thread has done so.
static bool withdraw(dp_scheduler *sleeper, _Atomic uint32_t *word) {
  if (!atomic_compare_exchange_strong(&sleeper->sleeps_on, &word, NULL))
    return false;
  DP_ASSERT(!sleeper->member || DP_PEEK(sleeper->member->team->sleepers) > 0);
  // Relaxed: a count that is too high does no harm. To acquire here would order
  // a thread that wakes late after the others' work, and hide their races from
  // ThreadSanitizer.
  if (sleeper->member)
    atomic_fetch_sub_explicit(&sleeper->member->team->sleepers, 1,
                              memory_order_relaxed);
  return true;
}

static void announce(dp_scheduler *self, _Atomic uint32_t *word) {
  if (self->member)
    atomic_fetch_add(&self->member->team->sleepers, 1);
  atomic_store(&self->sleeps_on, word);
}

/// Wakes the thread that sleeps on `word`. Changing the word also stops a
/// thread that is about to sleep.
static void wake(_Atomic uint32_t *word) {
  if (atomic_fetch_and(word, ~(uint32_t)DP_SIGNAL_ASLEEP) & DP_SIGNAL_ASLEEP)
    dp_futex_wake(word, 1);
}

void dp_wake_scheduler(dp_scheduler *waiter) {
  if (atomic_load(&waiter->sleeps_on) == &waiter->wake_word)
    wake(&waiter->wake_word);
}

/// The next member of a team of `size`, going round.
static dp_member *after(const dp_member *member, int size) {
  // Acquire: pairs with the store that adds a member.
  return member->number + 1 < size
             ? atomic_load_explicit(&member->next, memory_order_acquire)
             : member->team->primary;
}

static void wake_one(dp_member *from, int size) {
  if (atomic_load(&from->team->sleepers) == 0)
    return;
  dp_member *member = from;
  do {
    member = after(member, size);
    _Atomic uint32_t *word = atomic_load(&member->scheduler->sleeps_on);
    if (word && withdraw(member->scheduler, word)) {
      wake(word);
      return;
    }
  } while (member != from);
}

void dp_enqueue(dp_scheduler *self, dp_task_node *node) {
  DP_ASSERT(dp_is_ready(node));
  dp_scheduler *owner = self ? self : node->runner;
  dp_member *member = owner->member;
  if (member && atomic_load(&member->team->task_phase) != node->phase)
    atomic_store(&member->team->task_phase, node->phase);

  bool drained = push_nodes(owner, &node, 1);
  if (self && drained && self->wanted < DP_LONGEST_QUEUE / 2) {
    self->wanted *= 2;
    dp_set_limit(self, dp_nearest_node(self));
  }
  if (!self)
    dp_wake_scheduler(owner);
  if (member)
    wake_one(member, member->team->size);
}

/// The node is queued and its queue locked, so all its scopes are alive.
static bool descends(const dp_task_node *node, const dp_task_node *within) {
  if (!within || node->parent == within)
    return true;
  while (node->depth > within->depth)
    node = node->scope;
  return node == within;
}

static dp_task_node *take_own(dp_scheduler *self, const dp_task_node *within) {
  if (__atomic_load_n(&self->gate.dp_queued, __ATOMIC_SEQ_CST) == 0)
    return NULL;
  dp_task_node *node = NULL;
  dp_mutex_lock(&self->lock);
  unsigned length = (unsigned)dp_queued(self), end = length;
  while (end > 0 && !descends(*slot(self, end - 1), within))
    end--;
  if (end > 0) {
    node = *slot(self, end - 1);
    for (; end < length; end++)
      *slot(self, end - 1) = *slot(self, end);
    __atomic_store_n(&self->gate.dp_queued, (int)length - 1, __ATOMIC_RELAXED);
  }
  dp_mutex_unlock(&self->lock);
  // No thief took the task, so a shorter queue will do.
  if (node && self->wanted > self->fewest)
    self->wanted -= (self->wanted - self->fewest + 7) / 8;
  return node;
}

typedef struct stolen_tasks {
  dp_task_node *nodes[MOST_STOLEN];
  unsigned count;
  unsigned left; ///< In the victim's queue.
} stolen_tasks;

/// Takes the oldest task that the thief may run. From a long queue it takes up
/// to `most` tasks, which share the cost of taking the lock.
static void take_from(dp_scheduler *victim, uint64_t phase,
                      const dp_task_node *within, unsigned most,
                      stolen_tasks *out) {
  out->count = 0;
  dp_mutex_lock(&victim->lock);
  unsigned length = (unsigned)dp_queued(victim), at = 0;
  if (most > length / QUEUED_PER_STOLEN)
    most = length / QUEUED_PER_STOLEN;
  for (unsigned i = 0; i < most; i++)
    __builtin_prefetch(&(*slot(victim, i))->phase);
  while (at < length && !descends(*slot(victim, at), within))
    at++;
  for (unsigned i = at; i < length && (i == at || out->count < most); i++) {
    dp_task_node *node = *slot(victim, i);
    if (node->phase != phase || !descends(node, within))
      break;
    DP_ASSERT(out->count < MOST_STOLEN);
    out->nodes[out->count++] = node;
  }
  out->left = length - out->count;
  if (out->count > 0) {
    for (; at > 0; at--)
      *slot(victim, at - 1 + out->count) = *slot(victim, at - 1);
    victim->oldest += out->count;
    victim->drained = out->left == 0;
    __atomic_store_n(&victim->gate.dp_queued, (int)out->left, __ATOMIC_RELAXED);
  }
  dp_mutex_unlock(&victim->lock);
}

static void lengthen_pause(dp_scheduler *self) {
  if (self->pause < LONGEST_PAUSE)
    self->pause = 2 * self->pause + 1;
}

static dp_task_node *steal(dp_scheduler *self, const dp_task_node *within,
                           unsigned *left) {
  dp_member *own = self->member;
  if (!own || atomic_load(&own->team->task_phase) != own->phase)
    return NULL;
  int size = dp_team_size();
  for (dp_member *victim = after(own, size); victim != own;
       victim = after(victim, size)) {
    if (__atomic_load_n(&victim->scheduler->gate.dp_queued, __ATOMIC_SEQ_CST) ==
        0)
      continue;
    for (int i = 0; i < self->pause; i++)
      dp_cpu_relax();
    stolen_tasks taken;
    take_from(victim->scheduler, own->phase, within,
              self->pause == 0 ? MOST_STOLEN : 1, &taken);
    *left = taken.left;
    for (unsigned i = 0; i < taken.count; i++)
      dp_prefetch_node(taken.nodes[i]);
    if (taken.count > 1)
      push_nodes(self, taken.nodes + 1, taken.count - 1);
    if (taken.count > 0) {
      if (taken.left > 0)
        wake_one(own, size);
      return taken.nodes[0];
    }
    // A thief that keeps scanning tasks that it may not run slows their owner.
    if (*left > 0)
      lengthen_pause(self);
  }
  return NULL;
}

/// Runs a task, if there is one, after withdrawing from any sleep on `word`.
static bool run_one(dp_scheduler *self, const dp_task_node *within,
                    _Atomic uint32_t *word) {
  unsigned left = 0;
  dp_task_node *own = take_own(self, within);
  dp_task_node *node = own ? own : steal(self, within, &left);
  if (!node)
    return false;
  if (word)
    withdraw(self, word);
  // The task keeps its region alive, so it is safe to attach to that.
  dp_this_scheduler();
  int64_t started = own ? 0 : dp_nanoseconds();
  dp_run_node(self, node);
  if (own)
    return true;
  if (left > 0 && dp_nanoseconds() - started < SHORT_TASK_NS)
    lengthen_pause(self);
  else
    self->pause /= 4;
  return true;
}

bool dp_run_queued(dp_scheduler *self, const dp_task_node *within) {
  dp_task_node *node = take_own(self, within);
  if (node)
    dp_run_node(self, node);
  return node;
}

void dp_work_until(dp_scheduler *self, const dp_task_node *within,
                   _Atomic uint64_t *word, uint64_t mask, uint64_t most) {
  dp_spin_wait spin = {0};
  while ((atomic_load(word) & mask) > most) {
    bool ran = run_one(self, within, NULL);
    if (!ran && !dp_spin_once(&spin)) {
      atomic_store(&self->wake_word, DP_SIGNAL_ASLEEP);
      announce(self, &self->wake_word);
      ran = run_one(self, within, &self->wake_word);
      if (!ran && (atomic_load(word) & mask) > most)
        dp_sleep(&self->wake_word, DP_SIGNAL_ASLEEP);
      withdraw(self, &self->wake_word);
    }
    if (ran)
      spin = (dp_spin_wait){0};
  }
}

bool dp_help_team(void) {
  dp_member *member = dp_current->dp_member;
  // Relaxed: a thread that is late to see this looks again before it sleeps.
  return member &&
         atomic_load_explicit(&member->team->task_phase,
                              memory_order_relaxed) == member->phase &&
         run_one(member->scheduler, NULL, NULL);
}

bool dp_help_or_sleep(_Atomic uint32_t *word, uint32_t expected) {
  dp_member *member = dp_current->dp_member;
  if (!member) {
    dp_sleep(word, expected);
    return false;
  }
  announce(member->scheduler, word);
  if (atomic_load(&member->team->task_phase) == member->phase &&
      run_one(member->scheduler, NULL, word))
    return true;
  dp_sleep(word, expected);
  // If another thread has withdrawn the announcement, it has queued a task.
  return !withdraw(member->scheduler, word);
}
