//===- parallel.c - The fork and the join ---------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A worker waits on its link. The cache line that starts the worker also brings
// the body and the data, and takes its arrival and its reductions back.

#include "core/foreign.h"
#include "core/races.h"
#include "core/tree.h"

#include <errno.h>
#include <limits.h>
#include <string.h>

/// A region's data, as it is passed from link to link.
typedef struct payload {
  _Alignas(16) uint64_t words[DP_NEAR_WORDS + DP_FAR_WORDS];
} payload;

_Static_assert(offsetof(dp_link, far) <= 64, "a start is one cache line");
_Static_assert(DP_NEAR_WORDS + DP_FAR_WORDS <= DP_TAG_MAX,
               "a tag holds the number of words");

#define ALWAYS_INLINE inline __attribute__((always_inline))

/// A phase has the team's `shape` in its high bits and a count in these.
enum { PHASE_BITS = 40 };

static size_t far_bytes(unsigned words) {
  return (words - DP_NEAR_WORDS) * sizeof(uint64_t);
}

/// Passes a region on to the children. The first `self->words` of the payload
/// are a copy of the data; if that is 0, the payload holds the data's address.
static inline void start_children(dp_member *self, void (*body)(void *),
                                  const payload *data) {
  dp_prefetch_children(self, self->child_count);
  for (int i = self->child_count - 1; i >= 0; i--) {
    dp_link *link = &self->children[i].member->link;
    // Rewriting equal bytes would take these lines from the child's cache.
    const uint64_t *far = data->words + DP_NEAR_WORDS;
    if (self->words > DP_NEAR_WORDS &&
        memcmp(link->far, far, far_bytes(self->words)) != 0)
      memcpy(link->far, far, far_bytes(self->words));
    link->body = body;
    memcpy(link->near, data->words, sizeof link->near);
    dp_send_down(self, &self->children[i]);
  }
}

/// Updates a member after its team's size has changed.
static __attribute__((noinline)) void reshape(dp_member *self) {
  const dp_team *team = self->team;
  self->shape = team->shape;
  self->phase = team->shape << PHASE_BITS;
  self->loops = (dp_share_cursor){0};
  self->child_count = 0;
  while (self->child_count < self->known_children &&
         self->children[self->child_count].member->number < team->size)
    self->child_count++;
}

static inline void begin_region(dp_member *self, unsigned words) {
  if (DP_UNLIKELY(self->shape != self->team->shape))
    reshape(self);
  DP_ASSERT(self->number < self->team->size &&
            self->team->size <= self->team->member_count);
  DP_ASSERT(self->team->members[self->number] == self);
  DP_ASSERT(self->partials.count == 0);
  self->words = words;
  self->phase++;
  self->singles = 0;
}

void dp_adopt_float_mode(dp_member *self, uint64_t mode) {
  DP_ASSERT(self->number != 0 && !self->has_other_float_mode);
  self->own_float_mode = dp_float_mode();
  self->has_other_float_mode = true;
  dp_set_float_mode(mode);
}

void dp_serve(dp_member *self) {
  dp_link *link = &self->link;
  const dp_team *team = self->team;
  dp_frame frame = {.dp_number = self->number, .dp_member = self};
  dp_current = &frame;
  // The link carries other messages while the body runs, so the body gets a
  // copy of the data.
  payload data;
  self->counts.down += DP_MESSAGE;
  for (uint32_t word = dp_signal_await(&link->down, self->counts.down);;
       word = dp_arrive(self)) {
    void (*body)(void *) = link->body;
    unsigned words = dp_signal_tag(word);
    void *argument = words ? &data : link->pointer;
    memcpy(data.words, link->near, sizeof link->near);
    if (words > DP_NEAR_WORDS)
      memcpy(data.words + DP_NEAR_WORDS, link->far, far_bytes(words));
    begin_region(self, words);
    start_children(self, body, &data);
    if (!body)
      break;

    frame.dp_team_size = team->size;
    frame.dp_task = NULL;
    if (DP_UNLIKELY(team->bind != omp_proc_bind_false))
      dp_move_to(dp_task_of(&frame)->placement.place);
    if (DP_UNLIKELY(self->has_other_float_mode)) {
      self->has_other_float_mode = false;
      dp_set_float_mode(self->own_float_mode);
    }
    if (DP_SEEKS_RACES)
      dp_race_stagger();
    body(argument);
    DP_ASSERT(dp_current == &frame);
    dp_drain_frame(&frame);
    dp_gather(self, self->child_count);
  }
  dp_current = &dp_outside;
}

void dp_team_resize(dp_team *team, int size) {
  team->size = size;
  team->shape++;
  dp_share_queue_clear(&team->loops);
}

void dp_dismiss(dp_team *team) {
  dp_team_resize(team, team->member_count);
  begin_region(team->members[0], 0);
  start_children(team->members[0], NULL, &(payload){0});
}

/// Returns the number of words, or 0 if the payload has the address instead.
static inline unsigned load_payload(payload *out, void *data, size_t bytes) {
  memset(out->words, 0, DP_NEAR_WORDS * sizeof(uint64_t));
  if (bytes == 0 || bytes > sizeof out->words) {
    memcpy(out->words, (void *)&data, sizeof data);
    return 0;
  }
  size_t words = (bytes + sizeof(uint64_t) - 1) / sizeof(uint64_t);
  out->words[words - 1] = 0;
  memcpy(out->words, data, bytes);
  return (unsigned)words;
}

/// Starts the workers, and makes `frame` the caller's as thread 0.
static ALWAYS_INLINE void start_team(dp_team *team, dp_frame *frame,
                                     void (*body)(void *), void *data,
                                     size_t bytes) {
  dp_member *self = team->members[0];
  payload copy;
  begin_region(self, load_payload(&copy, data, bytes));
  // Relaxed: the posts that start the workers publish it.
  atomic_store_explicit(&self->children[0].member->link.singles, 0,
                        memory_order_relaxed);
  start_children(self, body, &copy);

  frame->dp_number = 0;
  frame->dp_team_size = team->size;
  frame->dp_outer = dp_current;
  frame->dp_member = self;
  frame->dp_task = NULL;
  dp_current = frame;
}

static ALWAYS_INLINE void join_team(dp_team *team, const dp_frame *frame) {
  dp_member *self = frame->dp_member;
  DP_ASSERT(dp_current == frame);
  dp_drain_frame(frame);
  dp_gather(self, self->child_count);
  if (self->partials.count)
    dp_partials_apply(&self->partials);
  // Some threads may have skipped loops, so all must start afresh.
  if (DP_UNLIKELY(dp_region_is_cancelled(self))) {
    atomic_store_explicit(&team->region_cancelled, 0, memory_order_relaxed);
    dp_team_resize(team, team->size);
  }
  dp_current = frame->dp_outer;
}

/// How many threads the task's contention group may have at once.
static int group_limit(const dp_settings *settings, const dp_task *task) {
  int limit = task->controls.thread_limit;
  return task->controls.dynamic && settings->usable_cpus < limit
             ? settings->usable_cpus
             : limit;
}

/// Takes up to `wanted` workers from what the limit leaves to nested regions.
static int reserve_workers(dp_team *outermost, int limit, int wanted) {
  // Relaxed, here and where the workers are given back: the count guards no
  // data.
  int busy =
      atomic_load_explicit(&outermost->nested_workers, memory_order_relaxed);
  for (;;) {
    int left = limit - outermost->size - busy;
    int granted = wanted < left ? wanted : left;
    if (granted <= 0)
      return 0;
    if (atomic_compare_exchange_weak_explicit(
            &outermost->nested_workers, &busy, busy + granted,
            memory_order_relaxed, memory_order_relaxed))
      return granted;
  }
}

static omp_proc_bind_t choose_binding(const dp_settings *settings,
                                      const dp_task *task, dp_launch how) {
  // Where binding is off, proc_bind clauses have no effect (section 21.1.7).
  if (DP_LIKELY(task->placement.place < 0))
    return omp_proc_bind_false;
  omp_proc_bind_t clause = (omp_proc_bind_t)(how >> DP_BIND_SHIFT & 7);
  return clause ? clause : dp_bind_at(settings, task->level);
}

typedef struct as_caller_region {
  void (*body)(void *);
  void *data;
  uint64_t float_mode;
  /// The highest number of a thread that set errno, above the value it set.
  _Atomic uint64_t latest;
} as_caller_region;

static void run_as_caller(void *argument) {
  as_caller_region *region = argument;
  uint64_t own_mode = dp_float_mode();
  if (own_mode != region->float_mode)
    dp_set_float_mode(region->float_mode);
  errno = 0;
  region->body(region->data);
  if (own_mode != region->float_mode)
    dp_set_float_mode(own_mode);
  if (errno == 0)
    return;
  uint64_t mine = (uint64_t)dp_thread_num() << 32 | (uint32_t)errno;
  // Relaxed: the join orders this before the caller's load.
  uint64_t seen = atomic_load_explicit(&region->latest, memory_order_relaxed);
  while (seen < mine && !atomic_compare_exchange_weak_explicit(
                            &region->latest, &seen, mine, memory_order_relaxed,
                            memory_order_relaxed)) {
  }
}

/// Runs the region inside the next wrapper that the settings call for. Returns
/// false if the body has all its wrappers already.
static __attribute__((noinline)) bool fork_wrapped(void (*body)(void *),
                                                   void *data, dp_launch how) {
  const dp_settings *settings = dp_get_settings();
  how &= ((dp_launch)1 << DP_BYTES_SHIFT) - 1;
  if (body == dp_display_and_run)
    return false;
  if (settings->has_foreign_runtime && body != dp_run_beside_foreign)
    dp_fork_beside_foreign(body, data, how);
  else if (settings->display_affinity)
    dp_fork(dp_display_and_run,
            &(dp_displayed_region){.body = body, .data = data}, how);
  else
    return false;
  return true;
}

static void fork_as_caller(void (*body)(void *), void *data, dp_launch how) {
  int before = errno;
  as_caller_region region = {
      .body = body, .data = data, .float_mode = dp_float_mode()};
  dp_fork(run_as_caller, &region, how & (DP_AS_CALLER - 1));
  uint64_t latest = atomic_load_explicit(&region.latest, memory_order_relaxed);
  errno = latest ? (int)(uint32_t)latest : before;
}

/// The team for a region, or null for a team of one. Its size follows OpenMP
/// 5.2, section 10.1.1. `*reserved` starts as 0, and is for release_workers.
static ALWAYS_INLINE dp_team *prepare_team(const dp_settings *settings,
                                           const dp_task *task, dp_launch how,
                                           int *reserved) {
  int size = (int)(how & DP_THREADS_MASK);
  if (size == 0)
    size = task->controls.threads;
  if (task->active_level >= task->controls.max_active_levels)
    size = 1;

  int limit = group_limit(settings, task);
  if (DP_UNLIKELY(limit != INT_MAX) && task->outermost) {
    *reserved = reserve_workers(task->outermost, limit, size - 1);
    size = *reserved + 1;
  } else if (size > limit) {
    size = limit;
  }
  if (size > 1 && (!*task->inner || (*task->inner)->member_count < size))
    size = dp_team_grow(task->inner, size);

  if (size == 1)
    return NULL;
  dp_team *team = *task->inner;
  omp_proc_bind_t bind = choose_binding(settings, task, how);
  if (team->size != size)
    dp_team_resize(team, size);
  if (team->parent != task)
    team->parent = task;
  if (team->bind != bind)
    team->bind = bind;
  if (bind != omp_proc_bind_false)
    dp_move_to(task->placement.place);
  return team;
}

static void release_workers(const dp_task *task, int reserved) {
  DP_ASSERT(!reserved || DP_PEEK(task->outermost->nested_workers) >= reserved);
  if (reserved)
    atomic_fetch_sub_explicit(&task->outermost->nested_workers, reserved,
                              memory_order_relaxed);
}

void dp_fork(void (*body)(void *), void *data, dp_launch how) {
  if (DP_UNLIKELY(how & DP_AS_CALLER)) {
    fork_as_caller(body, data, how);
    return;
  }
  const dp_task *task = dp_this_task();
  const dp_settings *settings = dp_get_settings();
  if (DP_UNLIKELY(settings->wraps_regions) && fork_wrapped(body, data, how))
    return;
  if (DP_UNLIKELY(task->gang) && dp_fork_fibers(task, body, data, how))
    return;
  int reserved = 0;
  dp_team *team = prepare_team(settings, task, how, &reserved);
  if (team) {
    dp_frame frame;
    start_team(team, &frame, body, data, (size_t)(how >> DP_BYTES_SHIFT));
    body(data);
    join_team(team, &frame);
  } else {
    dp_run_alone(body, data);
  }
  release_workers(task, reserved);
}

void dp_open_region(dp_split_region *region, void (*body)(void *), void *data,
                    dp_launch how) {
  region->reserved = 0;
  dp_team *team =
      prepare_team(dp_get_settings(), dp_this_task(), how, &region->reserved);
  if (team) {
    start_team(team, &region->frame, body, data, 0);
  } else {
    region->frame = (dp_frame){.dp_team_size = 1, .dp_outer = dp_current};
    dp_current = &region->frame;
  }
}

void dp_close_region(dp_split_region *region) {
  const dp_frame *frame = &region->frame;
  if (frame->dp_member) {
    join_team(frame->dp_member->team, frame);
  } else {
    if (frame->dp_task)
      dp_leave_alone();
    dp_current = frame->dp_outer;
  }
  release_workers(dp_this_task(), region->reserved);
}
