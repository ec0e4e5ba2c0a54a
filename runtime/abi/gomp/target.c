//===- target.c - Target regions and teams, on the host -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A target region runs the host version of its body, as a new initial task in
// the host's memory, and on the initial device whichever device it names. Data
// directives therefore move nothing, and are only tasks that take part in
// dependences.

#include "device/gang.h"
#include "gomp/gomp.h"

#include <limits.h>
#include <string.h>

static const char where[] = "code that GCC has built";

enum { NOWAIT = 1 };

void dp_gomp_warn_of_device(void) {
  static atomic_flag warned = ATOMIC_FLAG_INIT;
  const dp_device *device = dp_get_device_settings()->device;
  // Relaxed: the flag guards no data.
  if (device != &dp_host_device &&
      !atomic_flag_test_and_set_explicit(&warned, memory_order_relaxed))
    dp_warn("%s runs its device directives on the host, so they do not see "
            "the data on '%s'",
            where, device->name);
}

/// The body gets an array with an address or a value for each variable.
typedef struct target_region {
  dp_gomp_body *body;
  int thread_limit; ///< 0 if not given.
  size_t count;
  void **addresses;
  const size_t *sizes;
  /// The low byte has the kind, and the high one the alignment's logarithm.
  const unsigned short *kinds;
} target_region;

enum { MAP_KIND_MASK = 0xff, FIRSTPRIVATE = 12, ATTACH = 80 };

static bool needs_copy(const target_region *from, size_t i) {
  return (from->kinds[i] & MAP_KIND_MASK) == FIRSTPRIVATE && from->addresses[i];
}

static size_t alignment_of(const target_region *from, size_t i) {
  return (size_t)1 << (from->kinds[i] >> CHAR_BIT);
}

/// A task's data is the region, its array, and its firstprivate variables.
static size_t task_bytes(const target_region *from) {
  size_t bytes = sizeof *from + from->count * sizeof(void *);
  for (size_t i = 0; i < from->count; i++)
    if (needs_copy(from, i))
      bytes += alignment_of(from, i) + from->sizes[i];
  return bytes;
}

static void build_task(void *room, void *argument) {
  const target_region *from = argument;
  target_region *own = room;
  *own = (target_region){.body = from->body,
                         .thread_limit = from->thread_limit,
                         .addresses = (void **)(own + 1)};
  char *next = (char *)(own->addresses + from->count);
  for (size_t i = 0; i < from->count; i++) {
    own->addresses[i] = from->addresses[i];
    if (needs_copy(from, i)) {
      next += -(uintptr_t)next & (alignment_of(from, i) - 1);
      own->addresses[i] = memcpy(next, from->addresses[i], from->sizes[i]);
      next += from->sizes[i];
    } else if ((from->kinds[i] & MAP_KIND_MASK) == ATTACH && i > 0 &&
               needs_copy(from, i - 1)) {
      // The copy of a Fortran descriptor must lead to the copy of its array.
      // The entry has the address of the descriptor's entry.
      size_t descriptor =
          ((uintptr_t)from->addresses[i] - (uintptr_t)from->addresses) /
          sizeof(void *);
      if (descriptor < i)
        ((void **)own->addresses[descriptor])[from->sizes[i]] =
            own->addresses[i - 1];
    }
  }
}

static void run_target(void *argument) {
  const target_region *own = argument;
  dp_offload on = dp_this_device(where);
  // The region starts from the initial settings, not from its caller's.
  if (!(on.dp_traits & DP_ON_DEVICE))
    on.dp_traits &= ~(unsigned)DP_IN_PLACE;
  dp_run(&on, own->body, (void *)own->addresses, 0,
         dp_teams(1, own->thread_limit));
}

/// Each argument is a word with a device, a meaning and a value, unless it says
/// that the value is the next word. A null word ends them.
static int thread_limit_in(void *const *arguments) {
  enum { VALUE_FOLLOWS = 1 << 7, THREAD_LIMIT = 2 << 8, VALUE_SHIFT = 16 };
  while (arguments && *arguments) {
    intptr_t word = (intptr_t)*arguments++;
    intptr_t value =
        word & VALUE_FOLLOWS ? (intptr_t)*arguments++ : word >> VALUE_SHIFT;
    if ((word & UINT16_MAX & ~VALUE_FOLLOWS) == THREAD_LIMIT && value > 0)
      return value < INT_MAX ? (int)value : INT_MAX;
  }
  return 0;
}

DP_EXPORT void GOMP_target_ext(int device DP_UNUSED, dp_gomp_body *body,
                               size_t count, void **addresses,
                               const size_t *sizes, const unsigned short *kinds,
                               unsigned flags, void *const *depend,
                               void *const *arguments) {
  dp_gomp_warn_of_device();
  target_region from = {
      body, thread_limit_in(arguments), count, addresses, sizes, kinds};
  dp_task_clauses list;
  dp_clauses_begin(&list);
  dp_gomp_add_dependences(&list, depend);
  list.dp_build = build_task;
  dp_spawn_with(
      run_target, &from,
      (flags & NOWAIT ? DP_DEFERRABLE : DP_UNDEFERRED) |
          dp_gomp_task_data(task_bytes(&from), _Alignof(target_region)),
      &list);
}

void dp_gomp_empty_target_task(unsigned flags, void *const *depend) {
  if (depend)
    dp_gomp_empty_task(depend, flags & NOWAIT);
}

// Host execution ignores most arguments of the functions in this part.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters)

#define MAPS                                                                   \
  size_t count, void **addresses, const size_t *sizes, const void *kinds

DP_EXPORT void GOMP_target_data_ext(int device, MAPS) {
  dp_gomp_warn_of_device();
}

DP_EXPORT void GOMP_target_end_data(void) {}

DP_EXPORT void GOMP_target_update_ext(int device, MAPS, unsigned flags,
                                      void *const *depend) {
  dp_gomp_warn_of_device();
  dp_gomp_empty_target_task(flags, depend);
}

DP_EXPORT void GOMP_target_enter_exit_data(int device, MAPS, unsigned flags,
                                           void *const *depend) {
  dp_gomp_warn_of_device();
  dp_gomp_empty_target_task(flags, depend);
}

DP_EXPORT void *GOMP_target_map_indirect_ptr(void *function) {
  return function;
}

// A program offers its code for accelerators as it loads. None of it is used.

DP_EXPORT void GOMP_offload_register_ver(unsigned version, const void *table,
                                         int type, const void *image) {}
DP_EXPORT void GOMP_offload_unregister_ver(unsigned version, const void *table,
                                           int type, const void *image) {}
DP_EXPORT void GOMP_offload_register(const void *table, int type,
                                     const void *image) {}
DP_EXPORT void GOMP_offload_unregister(const void *table, int type,
                                       const void *image) {}

// The forms of GCC 4.9 and 5, which had no firstprivate variables.

DP_EXPORT void GOMP_target(int device, dp_gomp_body *body, const void *unused,
                           MAPS) {
  dp_gomp_warn_of_device();
  run_target(&(target_region){.body = body, .addresses = addresses});
}

DP_EXPORT void GOMP_target_data(int device, const void *unused, MAPS) {
  dp_gomp_warn_of_device();
}

DP_EXPORT void GOMP_target_update(int device, const void *unused, MAPS) {
  dp_gomp_warn_of_device();
}

// NOLINTEND(misc-unused-parameters)
#pragma GCC diagnostic pop

/// A teams construct outside any target region. Either number may be 0.
DP_EXPORT void GOMP_teams_reg(dp_gomp_body *body, void *data, unsigned teams,
                              unsigned thread_limit, unsigned flags DP_UNUSED) {
  dp_offload on = dp_this_device(where);
  dp_run(&on, body, data, 0, dp_teams(teams, thread_limit));
}

/// Before GCC 12, a teams construct in a target region ran its block once.
DP_EXPORT void GOMP_teams(unsigned teams DP_UNUSED, unsigned thread_limit) {
  if (thread_limit)
    dp_own_controls()->thread_limit =
        thread_limit < INT_MAX ? (int)thread_limit : INT_MAX;
}

/// The condition of a loop around a teams construct's block, in a target
/// region. The region's one gang becomes each team in turn.
DP_EXPORT bool GOMP_teams4(unsigned fewest, unsigned most DP_UNUSED,
                           unsigned thread_limit, bool is_first) {
  dp_gang *self = (dp_gang *)dp_this_task()->gang;
  if (!is_first)
    return ++self->dp_place[0] < self->dp_extent[0];
  GOMP_teams(fewest, thread_limit);
  unsigned teams = fewest ? fewest : (unsigned)omp_get_max_teams();
  self->dp_extent[0] = teams ? teams : 1;
  return true;
}
