//===- barrier.c - Barriers, single and copyprivate -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Arrivals go up the tree and the release comes down. The root and its last
// child save one message: the root releases that child as soon as everyone else
// is in, without waiting for it. In a team of two that is the whole barrier.
// With partial results to apply, the child waits for a second release.

#include "core/races.h"
#include "core/tree.h"

/// Releases the first `count` children, the largest subtrees first.
static void release_team(dp_member *self, int count) {
  dp_prefetch_children(self, count);
  for (int i = count - 1; i >= 0; i--)
    dp_send_down(self, &self->children[i]);
}

static void barrier_at_root(dp_member *self) {
  int others = self->child_count - 1;
  DP_ASSERT(others >= 0);
  dp_child *last = &self->children[others];
  dp_gather(self, others);
  // A child that starts late would take an early release for its start too, and
  // ThreadSanitizer would see no race with what the root has done meanwhile.
  if (self->partials.count == 0 && !DP_SEEKS_RACES)
    dp_signal_post(&last->member->link.down,
                   last->counts.down + DP_HALF_MESSAGE, self->words);
  dp_gather_child(self, last);
  if (self->partials.count == 0 && !DP_SEEKS_RACES) {
    last->counts.down += DP_MESSAGE;
    release_team(self, others);
  } else {
    dp_partials_apply(&self->partials);
    release_team(self, others + 1);
  }
}

void dp_barrier(void) {
  dp_member *self = dp_current->dp_member;
  // Each thread finishes its own tasks first, and steals while it waits.
  dp_drain_frame(dp_current);
  if (!self) {
    dp_refuse_foreign_team();
    // Outside any region, no frame leads to the thread's tasks.
    dp_await_device_tasks();
    if (DP_SEEKS_RACES && dp_this_task()->scheduler)
      dp_drain(dp_this_task()->scheduler);
    return;
  }
  DP_ASSERT(self->number == dp_thread_num() &&
            self->team->size == dp_team_size());
  if (DP_UNLIKELY(self->fiber.carrier)) {
    dp_fiber_barrier(self);
  } else if (self->number == 0) {
    barrier_at_root(self);
  } else {
    dp_gather(self, self->child_count);
    dp_arrive(self);
    release_team(self, self->child_count);
  }
  DP_ASSERT(self->partials.count == 0);
  self->phase++;
  if (DP_SEEKS_RACES)
    dp_race_stagger();
}

int dp_single(void) {
  dp_member *self = dp_current->dp_member;
  if (!self) {
    dp_refuse_foreign_team();
    return 1;
  }
  // From the last thread down, since the first has the masked regions.
  if (DP_SEEKS_RACES)
    return self->singles++ % (uint64_t)dp_team_size() ==
           (uint64_t)(dp_team_size() - 1 - self->number);
  _Atomic uint64_t *claimed = &self->team->members[1]->link.singles;
  uint64_t before = self->singles++;
  DP_ASSERT(before <= DP_PEEK(*claimed));
  // Relaxed: entering a single construct implies no flush. The load keeps the
  // threads that lose from each taking the cache line.
  return atomic_load_explicit(claimed, memory_order_relaxed) == before &&
         atomic_compare_exchange_strong_explicit(claimed, &before, before + 1,
                                                 memory_order_relaxed,
                                                 memory_order_relaxed);
}

void *const *dp_broadcast(void *const *addresses) {
  dp_member *self = dp_current->dp_member;
  if (!self)
    return addresses;
  if (addresses)
    self->team->broadcast = addresses;
  dp_barrier();
  return self->team->broadcast;
}
