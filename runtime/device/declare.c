//===- declare.c - Variables that are present for the whole run -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Constructors declare them, at a time when an accelerator may not be started.
// So each declaration is saved with the variable's value, and replayed on each
// device that has started or that starts later.

#include "device/pointers.h"

#include <stdlib.h>
#include <string.h>

typedef struct dp_declaration {
  struct dp_declaration *next;
  const char *where;
  dp_region *region; ///< Null once no device can need it.
} declaration;

typedef struct dp_unset_variable {
  struct dp_unset_variable *next;
  const char *where;
  dp_map variable;
} unset_variable;

unset_variable *_Atomic dp_unset_variables;

static dp_mutex lock;
static declaration *first, **end = &first;
static dp_device *started;
/// Whether the host is all that there is, and whether more devices may start.
static bool has_only_host, may_start_more = true;

static bool is_zero(const char *bytes, size_t count) {
  return count == 0 || (!bytes[0] && memcmp(bytes, bytes + 1, count - 1) == 0);
}

static void *copy_of_piece(const dp_piece *piece) {
  const char *bytes = (const char *)piece->begin;
  size_t count = piece->end - piece->begin;
  if (!(piece->kind & DP_TO) || is_zero(bytes, count))
    return NULL;
  return memcpy(dp_reallocate(NULL, count), bytes, count);
}

static void save(const char *where, const dp_map *variable) {
  declaration *made = dp_allocate(sizeof *made);
  *made = (declaration){NULL, where, dp_region_make(where, variable, 1)};
  DP_EACH_PIECE(piece, made->region) {
    if (piece->kind & DP_PAST_END && piece->begin)
      piece->end += sizeof(void *);
    piece->is_declared = true;
    piece->first_value = copy_of_piece(piece);
  }
  *end = made;
  end = &made->next;
}

static bool has_kind(const declaration *variable, unsigned kind) {
  return variable->region && variable->region->pieces->kind & kind;
}

static void forget(declaration *variable) {
  DP_EACH_PIECE(piece, variable->region) { free((void *)piece->first_value); }
  dp_region_free(variable->region);
  variable->region = NULL;
}

/// Replays the declarations that the device has not had yet.
static void catch_up(dp_device *device) {
  declaration *each =
      device->last_declared ? device->last_declared->next : first;
  dp_mutex_lock(&device->lock);
  // Until code has run, a pointer's target may be declared after the pointer.
  // Relaxed: the flag guards no data.
  declaration *unsettled =
      atomic_load_explicit(&device->has_run, memory_order_relaxed) ? each
                                                                   : first;
  for (; each; each = each->next) {
    dp_offload on = {
        .dp_where = each->where, .dp_memory = device, .dp_queue = DP_SYNC};
    dp_set_location(each->where);
    if (!has_kind(each, DP_PAST_END))
      dp_declare_region(&on, each->region);
    device->last_declared = each;
    if (!may_start_more && !has_kind(each, DP_HOLDS_POINTERS | DP_PAST_END))
      forget(each);
  }
  for (each = unsettled; each; each = each->next)
    if (has_kind(each, DP_HOLDS_POINTERS))
      dp_relocate(device, each->region->pieces);
  // The end of one variable may be the start of another.
  for (each = unsettled; each; each = each->next)
    if (has_kind(each, DP_PAST_END))
      dp_relocate(device, each->region->pieces);
  dp_mutex_unlock(&device->lock);
}

void dp_replay_declarations(dp_device *device) {
  dp_mutex_lock(&lock);
  may_start_more = dp_get_device_settings()->count > 1;
  has_only_host = device == &dp_host_device;
  if (has_only_host) {
    for (declaration *each = first; each; each = each->next)
      forget(each);
  } else {
    device->next_started = started;
    started = device;
    catch_up(device);
  }
  dp_mutex_unlock(&lock);
}

static void add_declared(const char *where, const dp_map *variable) {
  save(where, variable);
  for (dp_device *device = started; device; device = device->next_started)
    if (!dp_is_shut_down(device))
      catch_up(device);
}

/// Whether the variable's initialiser may be yet to run.
static bool may_be_unset(const dp_map *variable) {
  return variable->dp_kind & DP_UNORDERED &&
         (!(variable->dp_kind & DP_SCALAR) ||
          is_zero((const char *)variable->dp_start, variable->dp_element));
}

int dp_declare(const char *where, const dp_map *variable, int *done) {
  if (!dp_linked_accelerator())
    dp_get_device_settings();
  dp_mutex_lock(&lock);
  if (!has_only_host && !(done && *done)) {
    add_declared(where, variable);
    if (may_be_unset(variable)) {
      unset_variable *made = dp_allocate(sizeof *made);
      *made = (unset_variable){dp_unset_variables, where, *variable};
      dp_unset_variables = made;
    }
  }
  // Release: a thread that skips the call sees the variable declared.
  if (done)
    __atomic_store_n(done, 1, __ATOMIC_RELEASE);
  dp_mutex_unlock(&lock);
  return 0;
}

void dp_redeclare_unset(void) {
  dp_mutex_lock(&lock);
  for (unset_variable *each = dp_unset_variables, *next; each; each = next) {
    next = each->next;
    if (!has_only_host)
      add_declared(each->where, &each->variable);
    free(each);
  }
  dp_unset_variables = NULL;
  dp_mutex_unlock(&lock);
}
