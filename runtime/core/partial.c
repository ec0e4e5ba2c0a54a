//===- partial.c - Reductions of scalars, which wait for nobody -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A thread keeps its values until the next barrier or the join, which carries
// them up its tree. So a reduction adds no synchronisation of its own.

#include "core/partial.h"

#include "core/team.h"

#include <stdlib.h>
#include <string.h>

/// Lists up to this long are searched from the start.
enum { SHORT_LIST = 8 };

static bool matches(const dp_partial_value *entry, const void *original,
                    unsigned op, unsigned type) {
  return entry->original == original && entry->op == op && entry->type == type;
}

/// The slot that holds this entry, or the empty one where it belongs.
static uint32_t *partial_slot(const dp_partials *list, const void *original,
                              unsigned op, unsigned type) {
  uint32_t mask = 2 * list->capacity - 1;
  for (uint32_t at = dp_hash_address((uintptr_t)original);; at++) {
    uint32_t *slot = &list->index[at & mask];
    if (!*slot || matches(&list->entries[*slot - 1], original, op, type))
      return slot;
  }
}

static dp_partial_value *find_partial(const dp_partials *list,
                                      const void *original, unsigned op,
                                      unsigned type) {
  if (list->index) {
    uint32_t found = *partial_slot(list, original, op, type);
    return found ? &list->entries[found - 1] : NULL;
  }
  for (uint32_t i = 0; i < list->count; i++)
    if (matches(&list->entries[i], original, op, type))
      return &list->entries[i];
  return NULL;
}

static void index_entry(dp_partials *list, uint32_t number) {
  const dp_partial_value *entry = &list->entries[number];
  *partial_slot(list, entry->original, entry->op, entry->type) = number + 1;
}

static __attribute__((noinline)) void grow_partials(dp_partials *list) {
  if (list->capacity > UINT32_MAX / 8)
    dp_fatal("too many reduction variables between two barriers");
  dp_partials old = *list;
  list->capacity = old.capacity ? 2 * old.capacity : SHORT_LIST;
  list->entries = dp_allocate(list->capacity * sizeof(dp_partial_value));
  if (old.count) {
    memcpy(list->entries, old.entries, old.count * sizeof(dp_partial_value));
    list->index = dp_allocate(2 * sizeof(uint32_t) * list->capacity);
    for (uint32_t i = 0; i < list->count; i++)
      index_entry(list, i);
  }
  dp_partials_destroy(&old);
}

static inline void add_partial(dp_partials *list, void *original, unsigned op,
                               unsigned type, const void *value) {
  dp_partial_value *entry = find_partial(list, original, op, type);
  if (entry) {
    dp_combine_values(op, type, entry->value, value, 1);
    return;
  }
  if (list->count == list->capacity)
    grow_partials(list);
  entry = &list->entries[list->count++];
  entry->original = original;
  entry->op = (uint8_t)op;
  entry->type = (uint8_t)type;
  // A copy of a constant size needs no call.
  if (dp_type_sizes[type] == 8)
    memcpy(entry->value, value, 8);
  else if (dp_type_sizes[type] == 4)
    memcpy(entry->value, value, 4);
  else
    memcpy(entry->value, value, dp_type_sizes[type]);
  if (list->index)
    index_entry(list, list->count - 1);
}

void dp_reduce_value(dp_operator op, dp_type type, void *original,
                     const void *value) {
  dp_member *self = dp_current->dp_member;
  if (self)
    add_partial(&self->partials, original, op, type, value);
  else
    dp_combine_values(op, type, original, value, 1);
}

unsigned dp_partials_pack(const dp_partials *list, dp_packed_partials *packed) {
  if (list->count > DP_PACKED_ENTRIES)
    return 0;
  for (uint32_t i = 0; i < list->count; i++) {
    const dp_partial_value *entry = &list->entries[i];
    if (dp_type_sizes[entry->type] > sizeof packed->value[i])
      return 0;
    packed->original[i] = entry->original;
    packed->op[i] = entry->op;
    packed->type[i] = entry->type;
    memcpy(&packed->value[i], entry->value, sizeof packed->value[i]);
  }
  return list->count;
}

void dp_partials_unpack(dp_partials *list, const dp_packed_partials *packed,
                        unsigned count) {
  for (unsigned i = 0; i < count; i++)
    add_partial(list, packed->original[i], packed->op[i], packed->type[i],
                &packed->value[i]);
}

void dp_partials_merge(dp_partials *list, const dp_partials *other) {
  for (uint32_t i = 0; i < other->count; i++) {
    const dp_partial_value *entry = &other->entries[i];
    add_partial(list, entry->original, entry->op, entry->type, entry->value);
  }
}

void dp_partials_apply(dp_partials *list) {
  for (uint32_t i = 0; i < list->count; i++) {
    const dp_partial_value *entry = &list->entries[i];
    dp_combine_values(entry->op, entry->type, entry->original, entry->value, 1);
  }
  dp_partials_clear(list);
}

void dp_partials_clear(dp_partials *list) {
  // A table that has outlived its need would make every later barrier slow.
  if (list->index && list->count < list->capacity / 4)
    dp_partials_destroy(list);
  else if (list->index)
    memset(list->index, 0, 2 * sizeof(uint32_t) * list->capacity);
  list->count = 0;
}

void dp_partials_destroy(dp_partials *list) {
  free(list->entries);
  free(list->index);
  *list = (dp_partials){0};
}
