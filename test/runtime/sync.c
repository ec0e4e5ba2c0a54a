//===- sync.c - Barriers, single, critical sections and locks -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The data here is plain, so ThreadSanitizer checks each construct's ordering.

#include "check.h"

static void pass_notes(void *argument) {
  int (*notes)[MOST_THREADS] = argument;
  int size = dp_team_size();
  for (int round = 1; round <= repeats(size) * 4; round++) {
    notes[round % 2][dp_thread_num()] = round;
    dp_barrier();
    for (int i = 0; i < size; i++)
      CHECK(notes[round % 2][i] == round);
  }
}

/// One thread is so late that the others have gone to sleep.
static void wake_sleepers(void *argument) {
  int *flags = argument;
  int late[] = {0, dp_team_size() / 2, dp_team_size() - 1};
  for (int i = 0; i < LENGTH(late); i++) {
    if (dp_thread_num() == late[i]) {
      nap(15000);
      flags[i] = 1;
    }
    dp_barrier();
    CHECK(flags[i]);
  }
}

static void barriers(int size) {
  int notes[2][MOST_THREADS] = {0}, flags[3] = {0};
  in_team(size, pass_notes, notes);
  in_team(size, wake_sleepers, flags);
}

enum { SINGLES = 1000 };
typedef struct singles {
  int held_up;
  atomic_int finished;
  int runs[SINGLES];
} singles;

static void run_singles(void *argument) {
  singles *state = argument;
  bool held_up = dp_thread_num() == state->held_up;
  if (held_up)
    await_count(&state->finished, dp_team_size() - 1);
  for (int i = 0; i < SINGLES; i++)
    if (dp_single()) {
      CHECK(!held_up || dp_team_size() == 1);
      state->runs[i]++;
    }
  state->finished++;
}

static void copy_private(void *unused) {
  (void)unused;
  for (int round = 0; round < repeats(dp_team_size()); round++) {
    int value = -1;
    void *addresses[] = {&value};
    bool chosen = dp_single();
    if (chosen)
      value = round;
    void *const *from = dp_broadcast(chosen ? addresses : NULL);
    DP_ASSIGN(value, from[0]);
    dp_barrier();
    CHECK(value == round);
  }
}

static void single(int size) {
  for (int held_up = -1; held_up < 2; held_up++) {
    singles state = {.held_up = held_up};
    in_team(size, run_singles, &state);
    for (int i = 0; i < SINGLES; i++)
      CHECK(state.runs[i] == 1);
  }
  in_team(size, copy_private, NULL);
}

// The name must not be expanded.
#define tally 1 +
DP_DEFINE_CRITICAL(tally);

typedef struct guarded {
  omp_lock_t lock;
  omp_nest_lock_t nest;
  int counts[6];
} guarded;

static void contend(void *argument) {
  guarded *state = argument;
  for (int i = 0; i < 500; i++) {
    dp_critical_enter(DP_UNNAMED_CRITICAL);
    state->counts[0]++;
    if (i == 0 && dp_thread_num() == 0)
      nap(15000); // Long enough for the waiters to sleep.
    dp_critical_exit(DP_UNNAMED_CRITICAL);

    dp_critical_enter(DP_CRITICAL(tally));
    state->counts[1]++;
    dp_critical_exit(DP_CRITICAL(tally));

    if (!omp_test_lock(&state->lock))
      omp_set_lock(&state->lock);
    CHECK(!omp_test_lock(&state->lock));
    state->counts[2]++;
    omp_unset_lock(&state->lock);

    omp_set_nest_lock(&state->nest);
    CHECK(omp_test_nest_lock(&state->nest) == 2);
    omp_unset_nest_lock(&state->nest);
    state->counts[3]++;
    omp_unset_nest_lock(&state->nest);

    dp_atomic_lock_at(&state->counts[4]);
    state->counts[4]++;
    dp_atomic_unlock_at(&state->counts[4]);

    dp_atomic_lock();
    dp_atomic_lock();
    dp_atomic_unlock();
    state->counts[5]++;
    dp_atomic_unlock();
  }
}

static void try_nest_lock(void *lock) { CHECK(!omp_test_nest_lock(lock)); }

static void locks(int size) {
  guarded state = {0};
  omp_init_lock_with_hint(&state.lock, omp_sync_hint_contended);
  omp_init_nest_lock_with_hint(&state.nest, omp_sync_hint_none);
  in_team(size, contend, &state);
  for (int i = 0; i < LENGTH(state.counts); i++)
    CHECK(state.counts[i] == 500 * size);

  // A task owns a nestable lock, so even thread 0 of a new region does not.
  omp_set_nest_lock(&state.nest);
  in_team(size, try_nest_lock, &state.nest);
  omp_unset_nest_lock(&state.nest);
  omp_destroy_lock(&state.lock);
  omp_destroy_nest_lock(&state.nest);
}

int main(void) {
  dp_barrier();
  CHECK(dp_single());
  for_each_size(barriers);
  for_each_size(single);
  for_each_size(locks);
}
