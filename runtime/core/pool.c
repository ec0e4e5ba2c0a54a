//===- pool.c - Making and ending the threads of teams --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "core/team.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

_Thread_local DP_FAST_TLS dp_team *dp_root_team;

/// Set in each thread that has a root team, for the sake of its destructor.
static pthread_key_t root_key;

static void retire_at_thread_exit(void *unused) {
  (void)unused;
  // A thread that exits inside a region leaves workers that are not idle.
  if (dp_current == &dp_outside)
    dp_team_retire(&dp_root_team);
}

static void free_team(dp_team *team) {
  if (!team)
    return;
  for (int i = 0; i < team->member_count; i++) {
    dp_member *member = team->members[i];
    dp_partials_destroy(&member->partials);
    if (member->scheduler)
      dp_retire_scheduler(member->scheduler);
    if (member->fiber.stack)
      dp_unmap_stack(member->fiber.stack, member->fiber.stack_bytes);
    free(member);
  }
  dp_share_queue_clear(&team->loops);
  free((void *)team->members);
  free(team);
}

static void forget_team(dp_team **slot) {
  dp_team *team = *slot;
  for (int i = 0; team && i < team->member_count; i++)
    forget_team(&team->members[i]->inner);
  if (team)
    forget_team(&team->fibers);
  free_team(team);
  *slot = NULL;
}

/// The child of fork() has none of the workers, and makes new ones on demand.
/// Regions that were running around the call cannot end there.
static void forget_workers(void) {
  // Once for the lock, and again for the schedulers that the teams leave.
  dp_schedulers_after_fork();
  forget_team(dp_this_task()->inner);
  dp_schedulers_after_fork();
  dp_wait_after_fork();
  dp_locks_after_fork();
}

static void prepare_process(void) {
  dp_warm_allocator();
  if (pthread_key_create(&root_key, retire_at_thread_exit) != 0 ||
      pthread_atfork(NULL, NULL, forget_workers) != 0)
    dp_fatal("cannot register the handlers for thread exit and fork");
}

static void *worker_main(void *argument) {
  dp_member *self = argument;
  dp_count_worker(1);
  dp_serve(self);
  dp_count_worker(-1);
  dp_team_retire(&self->inner);
  return NULL;
}

static dp_member *new_member(dp_team *team) {
  dp_member *member = dp_allocate(sizeof *member);
  member->team = team;
  member->scheduler = dp_new_scheduler(member);
  member->phase = 1;
  member->number = team->member_count;
  member->counts = (dp_counts){DP_FIRST_COUNT, DP_FIRST_COUNT};
  atomic_init(&member->link.down.word, DP_FIRST_COUNT);
  atomic_init(&member->link.up.word, DP_FIRST_COUNT);
  return member;
}

/// Clears the lowest digit that is not zero.
static int parent_of(int number) {
  int place = 1;
  while (number % (place * DP_RADIX) == 0)
    place *= DP_RADIX;
  return number - number % (place * DP_RADIX);
}

/// Relaxed: it guards no data.
static atomic_size_t chosen_stack_size;

void dp_set_worker_stack_size(size_t bytes) {
  atomic_store_explicit(&chosen_stack_size, bytes, memory_order_relaxed);
}

size_t dp_worker_stack_size(void) {
  // Tasks nest as calls to a depth that counts on the usual size.
  size_t usual = dp_get_settings()->stack_size;
  size_t bytes = atomic_load_explicit(&chosen_stack_size, memory_order_relaxed);
  return bytes > usual ? bytes : usual;
}

/// Gives an errno value.
static int add_worker(dp_team *team) {
  if (team->member_count == DP_MAX_TEAM)
    return EAGAIN;
  dp_member *worker = new_member(team);
  int error = dp_thread_start(&worker->thread, dp_worker_stack_size(),
                              worker_main, worker);
  if (error) {
    dp_retire_scheduler(worker->scheduler);
    free(worker);
    return error;
  }
  // A kernel may start it on this core, and leave it for many milliseconds.
  if (worker->number < dp_get_settings()->cpus)
    dp_move_off(worker->thread, dp_this_cpu());
  dp_member *parent = team->members[parent_of(worker->number)];
  DP_ASSERT(parent->known_children < DP_MAX_CHILDREN);
  parent->children[parent->known_children++] =
      (dp_child){worker, {DP_FIRST_COUNT, DP_FIRST_COUNT}};
  // Release: a thief that follows the link finds the member set up.
  atomic_store_explicit(&team->members[team->member_count - 1]->next, worker,
                        memory_order_release);
  team->members[team->member_count++] = worker;
  return 0;
}

static void warn_once(int error, int wanted, int got) {
  static atomic_flag warned = ATOMIC_FLAG_INIT;
  // Relaxed: the flag guards no data.
  if (!atomic_flag_test_and_set_explicit(&warned, memory_order_relaxed))
    dp_warn("cannot create a thread (%s): a team of %d runs with %d",
            strerror(error), wanted, got);
}

int dp_team_grow(dp_team **slot, int wanted) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  int saved = errno;
  pthread_once(&once, prepare_process);
  if (!*slot) {
    *slot = dp_allocate(sizeof **slot);
    if (slot == &dp_root_team && pthread_setspecific(root_key, *slot) != 0)
      dp_fatal("cannot register the handler for thread exit");
  }
  dp_team *team = *slot;
  size_t capacity = (size_t)(wanted < DP_MAX_TEAM ? wanted : DP_MAX_TEAM);
  team->members = (dp_member **)dp_reallocate((void *)team->members,
                                              capacity * sizeof(dp_member *));
  if (team->member_count == 0) {
    team->primary = team->members[0] = new_member(team);
    team->member_count = 1;
  }
  int error = 0;
  while (team->member_count < wanted && !error)
    error = add_worker(team);
  if (error)
    warn_once(error, wanted, team->member_count);
  errno = saved;
  return team->member_count;
}

void dp_team_retire(dp_team **slot) {
  dp_team *team = *slot;
  if (!team)
    return;
  *slot = NULL;
  dp_dismiss(team);
  dp_team_retire(&team->members[0]->inner);
  for (int i = 1; i < team->member_count; i++)
    pthread_join(team->members[i]->thread, NULL);
  for (int i = 0; team->fibers && i < team->fibers->member_count; i++)
    dp_team_retire(&team->fibers->members[i]->inner);
  free_team(team->fibers);
  free_team(team);
}
