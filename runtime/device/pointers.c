//===- pointers.c - Pointers that no clause names -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A lambda's captures, a reference member and the pointers in a template's
// argument have no names by which translated code could take their addresses.
// So the translator marks an object whose type may hold pointers, a holder, and
// gives its layout. Those that lead to present data are attached for one
// region.
//
// A pointer does not say how large an absent object is. So code that makes a
// lambda for a device also records what the lambda captures by reference.

#include "device/pointers.h"

#include "device/queue.h"

#include <stdlib.h>
#include <string.h>

/// Goes through the aligned words of a range.
#define EACH_WORD(at, begin, end)                                              \
  for (dp_address at = (begin) + -(begin) % sizeof(void *);                    \
       at + sizeof(void *) <= (end); at += sizeof(void *))

/// Nearly all numbers are too small or too large to be an address.
static bool may_be_address(dp_address value) {
  return value >= 4096 && !((uint64_t)value >> 57);
}

//--- Captured variables -------------------------------------------------------

typedef struct capture {
  dp_node node; ///< Its key is the variable's address.
  size_t bytes;
  unsigned kind;
  const char *layout;
} capture;

/// Taken after a device's lock.
static dp_mutex captures_lock;
static dp_tree captures;

void dp_note_capture(dp_address place, dp_size bytes, unsigned kind) {
  dp_note_captured(place, bytes, kind, NULL);
}

void dp_note_captured(dp_address place, dp_size bytes, unsigned kind,
                      const char *layout) {
  if (!dp_linked_accelerator() &&
      dp_get_device_settings()->device == &dp_host_device)
    return;
  dp_mutex_lock(&captures_lock);
  capture *noted = DP_OWNER(capture, node, dp_tree_at(&captures, place));
  if (!noted) {
    noted = dp_reallocate(NULL, sizeof *noted);
    dp_tree_insert(&captures, &noted->node, place);
  }
  noted->bytes = bytes;
  noted->kind = kind;
  noted->layout = layout;
  dp_mutex_unlock(&captures_lock);
}

/// The variable that was last captured at an address. Empty if there is none.
static dp_piece captured_at(dp_address place) {
  dp_mutex_lock(&captures_lock);
  const capture *noted = DP_OWNER(capture, node, dp_tree_at(&captures, place));
  dp_piece variable = {.name = "a captured variable",
                       .kind = noted ? noted->kind | DP_IMPLICIT : 0,
                       .begin = place,
                       .end = place + (noted ? noted->bytes : 0),
                       .base = place,
                       .alignment = DP_OWN_LINES};
  if (noted)
    variable.layout = (dp_object_layout){noted->layout, place, noted->bytes};
  dp_mutex_unlock(&captures_lock);
  return variable;
}

//--- Holders ------------------------------------------------------------------

/// Whether one of the region's maps, other than `own`, copies that address.
static bool is_being_copied(const dp_region *region, const dp_piece *own,
                            dp_address address) {
  DP_EACH_PIECE(piece, region) {
    if (piece != own && dp_piece_creates(piece) &&
        address - piece->begin < piece->end - piece->begin)
      return true;
  }
  return false;
}

static bool leads_to_copy(const dp_device *device, const dp_region *region,
                          const dp_piece *holder, int depth) {
  enum { DEEPEST = 8 };
  if (!(holder->kind & DP_HOLDS_POINTERS) || depth == DEEPEST)
    return false;
  EACH_WORD(at, holder->begin, holder->end) {
    dp_address value = dp_read_pointer(at);
    if (!may_be_address(value) ||
        value - holder->begin < holder->end - holder->begin)
      continue;
    if (dp_table_resolve(device, value, false) ||
        (region && is_being_copied(region, holder, value)))
      return true;
    dp_piece variable = captured_at(value);
    if (leads_to_copy(device, NULL, &variable, depth + 1))
      return true;
  }
  return false;
}

bool dp_leads_to_copy(const dp_device *device, const dp_region *region,
                      const dp_piece *holder) {
  return leads_to_copy(device, region, holder, 0);
}

static bool points_into(const dp_piece *holder, const dp_entry *entry) {
  EACH_WORD(at, holder->begin, holder->end) {
    if (dp_read_pointer(at) - entry->begin < entry->end - entry->begin)
      return true;
  }
  return false;
}

/// The word whose value says what the holder's word at `at` belongs to. It is 0
/// if that is no pointer, or is one that a clause has attached.
static dp_address deciding_word(const dp_region *region, const dp_piece *holder,
                                dp_address at) {
  DP_EACH_PIECE(piece, region) {
    if (piece->is_held)
      break;
    // Earlier releases described single words, and gave no layouts.
    if (piece->pointer == at ||
        (piece->kind & DP_NO_POINTER && piece->base == at))
      return 0;
    if (piece->kind & DP_RANGE && at - piece->base < 3 * sizeof(void *))
      return piece->base;
  }
  const unsigned roles = dp_word_roles(&holder->layout, at);
  return roles & DP_POINTER_WORD    ? at
         : roles & DP_END_WORD      ? at - sizeof(void *)
         : roles & DP_CAPACITY_WORD ? at - 2 * sizeof(void *)
                                    : 0;
}

static void attach_all(const dp_offload *on, dp_piece holder, dp_user user);

/// OpenMP 5.2, section 13.8: a region uses what its lambdas capture. A copy is
/// made only if the original would not do.
static void map_captured(const dp_offload *on, dp_piece variable,
                         dp_user user) {
  dp_device *device = on->dp_memory;
  if (dp_table_overlap(device, variable.begin, variable.end) ||
      ((user == DP_CPU_CODE || dp_is_shared(device, variable.begin)) &&
       !dp_leads_to_copy(device, NULL, &variable)))
    return;
  variable.is_held = true;
  dp_enter_late(on, &variable);
  if (variable.holds_pointers)
    attach_all(on, variable, user);
}

/// The entry that the holder's pointer at `at` leads to, or null.
static dp_entry *pointee_of(const dp_offload *on, const dp_piece *holder,
                            dp_address at, dp_user user) {
  const dp_device *device = on->dp_memory;
  dp_address value = dp_read_pointer(at);
  dp_entry *entry = dp_table_resolve(device, value, false);
  if (entry)
    return entry;
  dp_piece variable = captured_at(value);
  if (variable.begin != variable.end) {
    map_captured(on, variable, user);
    return dp_table_find(device, value, 0);
  }
  // What follows an array may be another object, unless this ends a range.
  entry = dp_table_resolve(device, value, true);
  return entry && points_into(holder, entry) ? entry : NULL;
}

/// The entry that the holder's word at `at` belongs with, or null.
static dp_entry *target_of(const dp_offload *on, const dp_piece *holder,
                           dp_address at, dp_user user) {
  const dp_address pointer = may_be_address(dp_read_pointer(at))
                                 ? deciding_word(on->dp_open, holder, at)
                                 : 0;
  if (!pointer)
    return NULL;
  dp_entry *target = pointee_of(on, holder, pointer, user);
  const unsigned roles = dp_word_roles(&holder->layout, at);
  if (target && roles & (roles - 1))
    dp_stop(on->dp_where,
            "cannot tell whether '%s' has a pointer at offset %zu: another "
            "instantiation of the same size, or another member of a union, "
            "keeps an address there in another way",
            holder->name, (size_t)(at - holder->layout.begin));
  return target;
}

static void add_held(const dp_offload *on, const dp_piece *holder,
                     dp_address at, dp_entry *target) {
  dp_address value = dp_read_pointer(at);
  dp_piece pointer = {.name = holder->name,
                      .kind = DP_ATTACH,
                      .begin = value,
                      .end = value,
                      .base = value,
                      .pointer = at,
                      .entry = target,
                      .shift = target ? target->shift : 0,
                      .has_shift = target,
                      .is_held = true,
                      .moves = holder->kind & DP_FROM};
  pointer.attached = target && dp_attach(on, &pointer);
  dp_region_append(on->dp_open, &pointer);
}

static void attach_all(const dp_offload *on, dp_piece holder, dp_user user) {
  const dp_device *device = on->dp_memory;
  bool has_any = false;
  EACH_WORD(at, holder.begin, holder.end) {
    dp_entry *target = target_of(on, &holder, at, user);
    if (target)
      add_held(on, &holder, at, target);
    has_any |= target != NULL;
  }
  if (!has_any || !(holder.kind & DP_FROM))
    return;
  // The region may swap one of those with a pointer to data that stays in
  // place.
  EACH_WORD(at, holder.begin, holder.end) {
    dp_address value = dp_read_pointer(at);
    if (may_be_address(value) && dp_is_shared(device, value) &&
        !dp_attachment_in(device, at, at + 1) &&
        deciding_word(on->dp_open, &holder, at))
      add_held(on, &holder, at, NULL);
  }
}

/// Whether other regions have the holder too, and one of its pointers is to be
/// attached anew. Their queues may still be detaching that pointer.
static bool may_race(const dp_device *device, const dp_piece *holder) {
  const dp_entry *entry = dp_table_find(device, holder->begin, 0);
  if (!entry || entry->structured + entry->dynamic == 1)
    return false;
  EACH_WORD(at, holder->begin, holder->end) {
    dp_address value = dp_read_pointer(at);
    if (may_be_address(value) && !dp_attachment_in(device, at, at + 1) &&
        dp_table_resolve(device, value, false))
      return true;
  }
  return false;
}

void dp_attach_held(const dp_offload *on, dp_address host, dp_user user) {
  dp_region *region = on->dp_open;
  for (size_t i = 0; region && i < region->count; i++) {
    dp_piece *piece = &region->pieces[i];
    if (!piece->holds_pointers || piece->is_held ||
        (piece->base != host && piece->owner != host))
      continue;
    piece->holds_pointers = false;
    dp_mutex_lock(&on->dp_memory->lock);
    if (may_race(on->dp_memory, piece)) {
      dp_mutex_unlock(&on->dp_memory->lock);
      dp_queue_wait(DP_SYNC, DP_EVERY_QUEUE);
      dp_mutex_lock(&on->dp_memory->lock);
    }
    dp_set_location(on->dp_where);
    attach_all(on, *piece, user);
    dp_mutex_unlock(&on->dp_memory->lock);
  }
}

/// The object at `host`, as a map or a lambda's note describes it.
static dp_piece holder_at(const dp_region *region, dp_address host,
                          size_t bytes) {
  dp_piece holder = captured_at(host);
  DP_EACH_PIECE(piece, region) {
    if (piece->kind & DP_HOLDS_POINTERS && piece->begin == host &&
        piece->end == host + bytes)
      return *piece;
  }
  if (holder.end != host + bytes)
    holder.layout.text = NULL;
  holder.end = host + bytes;
  return holder;
}

bool dp_adapt_copy(const dp_offload *on, dp_address host, size_t bytes,
                   dp_address copy, dp_user user) {
  dp_device *device = on->dp_memory;
  bool has_changed = false;
  if (!device || !on->dp_open)
    return false;
  const dp_piece holder = holder_at(on->dp_open, host, bytes);
  EACH_WORD(at, holder.begin, holder.end) {
    dp_address value = dp_read_pointer(at);
    if (!may_be_address(value))
      continue;
    dp_mutex_lock(&device->lock);
    const dp_entry *target = target_of(on, &holder, at, user);
    dp_address anchor = target ? target->begin + target->shift : 0;
    value += target ? target->shift : 0;
    dp_mutex_unlock(&device->lock);
    if (!target)
      continue;
    if (user == DP_CPU_CODE && device->caps.mirror)
      value = device->caps.mirror->address(device, value, anchor);
    dp_write_pointer(copy + (at - host), value);
    has_changed = true;
  }
  return has_changed;
}

//--- References and declared variables ----------------------------------------

void dp_expand_reference(dp_region *region, dp_piece referent) {
  if (referent.base - referent.owner < referent.owner_end - referent.owner) {
    dp_region_append(region, &referent);
    return;
  }
  dp_piece member = {.name = referent.name,
                     .kind = DP_TO | (referent.kind & DP_FINALIZE),
                     .owner = referent.owner,
                     .owner_end = referent.owner_end,
                     .map = referent.map};
  referent.owner = referent.owner_end = 0;
  dp_region_append(region, &referent);
  // Further pieces only attach, so they have no data.
  referent.begin = referent.end = referent.base;
  referent.shape = NULL;
  referent.kind = DP_ATTACH | (referent.kind & DP_FINALIZE);
  EACH_WORD(at, member.owner, member.owner_end) {
    if (dp_read_pointer(at) != referent.base)
      continue;
    referent.pointer = member.base = member.begin = at;
    member.end = at + sizeof(void *);
    dp_region_append(region, &member);
    dp_region_append(region, &referent);
  }
}

void dp_relocate(dp_device *device, const dp_piece *variable) {
  const dp_entry *copy = dp_table_find(device, variable->begin, 0);
  if (!copy || !variable->first_value)
    return;
  EACH_WORD(at, variable->begin, variable->end) {
    dp_address value = dp_read_pointer((dp_address)variable->first_value + at -
                                       variable->begin);
    const dp_entry *target =
        may_be_address(value)
            ? dp_table_find(device, value - !!(variable->kind & DP_PAST_END), 0)
            : NULL;
    if (!target || !target->permanent)
      continue;
    value += target->shift;
    device->driver->copy(device, DP_TO_DEVICE, at + copy->shift,
                         (dp_address)&value, sizeof value);
  }
}
