//===- piece.c - A directive's maps, as ranges of host memory -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "device/pointers.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST_ALIGNMENT = 4096 };

typedef struct expansion {
  const char *where;
  dp_region *region;
} expansion;

void dp_region_append(dp_region *region, const dp_piece *piece) {
  if (region->count == region->capacity) {
    region->capacity *= 2;
    region->pieces =
        dp_reallocate(region->pieces, region->capacity * sizeof *piece);
  }
  region->pieces[region->count++] = *piece;
}

/// Sets the range of a piece to the smallest that encloses a section.
static void measure(const char *where, dp_piece *piece,
                    const dp_dimension *shape, unsigned rank) {
  dp_address begin = piece->base;
  size_t span = shape[rank - 1].dp_element, bytes = span;
  bool overflows = false;
  for (const dp_dimension *axis = shape; axis != shape + rank; axis++) {
    if (axis->dp_length < 0)
      dp_stop(where, "a section of '%s' has the negative length %lld",
              piece->name, axis->dp_length);
    if (axis->dp_stride <= 0)
      dp_stop(where, "a section of '%s' has the stride %lld", piece->name,
              axis->dp_stride);
    begin += (dp_address)axis->dp_lower * axis->dp_element;
    bytes *= (size_t)axis->dp_length;
    size_t reach = 0;
    if (axis->dp_length > 0)
      overflows |= __builtin_mul_overflow(axis->dp_length - 1, axis->dp_stride,
                                          &reach) ||
                   __builtin_mul_overflow(reach, axis->dp_element, &reach) ||
                   __builtin_add_overflow(span, reach, &span);
  }
  if (overflows || begin + span < begin)
    dp_stop(where, "a section of '%s' is larger than memory", piece->name);
  // A null pointer maps nothing, whatever the bounds.
  bool empty = bytes == 0 || piece->base == 0;
  piece->begin = empty ? piece->base : begin;
  piece->end = empty ? piece->base : begin + span;
  piece->shape = empty || bytes == span ? NULL : shape;
  piece->rank = rank;
  piece->layout.begin = piece->begin;
  piece->layout.bytes = piece->end - piece->begin;
  size_t element = shape[rank - 1].dp_element | begin | LARGEST_ALIGNMENT;
  piece->alignment = element & -element;
}

static void add(dp_region *region, const dp_piece *piece) {
  if (piece->kind & DP_REFERENT)
    dp_note_captured(piece->begin, piece->end - piece->begin,
                     piece->kind & ~DP_REFERENT, piece->layout.text);
  else if (piece->kind & DP_REFERENCE_MEMBER)
    dp_expand_reference(region, *piece);
  else
    dp_region_append(region, piece);
}

static void expand(expansion *into, dp_piece piece, const dp_dimension *shape,
                   unsigned rank);

/// Expands what each pointer in a rectangle of `direct` dimensions points to.
static void expand_rows(expansion *into, dp_piece row, dp_address at,
                        const dp_dimension *shape, unsigned direct,
                        unsigned rank) {
  if (direct == 0) {
    row.pointer = at;
    row.base = dp_read_pointer(at);
    expand(into, row, shape, rank);
    return;
  }
  for (dp_index i = 0; i < shape->dp_length; i++) {
    dp_address index = (dp_address)(shape->dp_lower + i * shape->dp_stride);
    expand_rows(into, row, at + index * shape->dp_element, shape + 1,
                direct - 1, rank - 1);
  }
}

static void expand(expansion *into, dp_piece piece, const dp_dimension *shape,
                   unsigned rank) {
  unsigned direct = 1;
  while (direct < rank && !shape[direct].dp_indirect)
    direct++;
  measure(into->where, &piece, shape, direct);
  if (direct == rank || piece.begin == piece.end) {
    add(into->region, &piece);
    return;
  }
  // The pointers are copied in, since some stay unattached, but never out.
  dp_piece pointers = piece;
  pointers.kind = (piece.kind & ~(DP_FROM | DP_ZERO)) | DP_TO;
  pointers.holds_rows = true;
  add(into->region, &pointers);
  piece.owner = piece.owner_end = 0;
  expand_rows(into, piece, piece.base, shape, direct, rank);
}

/// Explicit maps make data present before implicit ones, and both do so before
/// others look for it.
static int mapping_order(const dp_piece *piece) {
  if (!dp_piece_creates(piece))
    return 2;
  return piece->kind & DP_IMPLICIT ? 1 : 0;
}

static int compare(const void *left, const void *right) {
  const dp_piece *one = left, *other = right;
  if (mapping_order(one) != mapping_order(other))
    return mapping_order(one) - mapping_order(other);
  if (one->begin != other->begin)
    return one->begin < other->begin ? -1 : 1;
  return (one->end < other->end) - (one->end > other->end);
}

/// The first map after `map` that has another name, or `end`.
static const dp_map *after_namesakes(const dp_map *map, const dp_map *end) {
  const dp_map *next = map + 1;
  while (next != end && strcmp(next->dp_name, map->dp_name) == 0)
    next++;
  return next;
}

dp_region *dp_region_make(const char *where, const dp_map *maps, int count) {
  size_t axes = 0;
  for (int i = 0; i < count; i++)
    axes += maps[i].dp_rank;
  dp_region *region =
      dp_reallocate(NULL, sizeof *region + axes * sizeof(dp_dimension));
  region->count = 0;
  region->capacity = (size_t)count + 1;
  region->pieces = dp_reallocate(NULL, region->capacity * sizeof(dp_piece));

  expansion into = {where, region};
  dp_dimension *shape = region->shapes;
  const dp_map *next = maps;
  for (int i = 0; i < count; i++) {
    const dp_map *map = &maps[i];
    if (map->dp_kind & DP_LAYOUT)
      continue;
    dp_piece piece = {.name = map->dp_name,
                      .kind = map->dp_kind,
                      .base = map->dp_start,
                      .owner = map->dp_owner,
                      .owner_end = map->dp_owner + map->dp_owner_bytes,
                      .map = (unsigned)i};
    if (map->dp_kind & DP_HOLDS_POINTERS) {
      next = next > map ? next : after_namesakes(map, maps + count);
      if (next != maps + count && next->dp_kind & DP_LAYOUT)
        piece.layout.text = (const char *)next->dp_start;
    }
    if (map->dp_kind & DP_THROUGH_POINTER) {
      piece.pointer = map->dp_start;
      piece.base = piece.pointer ? dp_read_pointer(piece.pointer) : 0;
    }
    if (map->dp_rank) {
      memcpy(shape, map->dp_shape, map->dp_rank * sizeof *shape);
      expand(&into, piece, shape, map->dp_rank);
      shape += map->dp_rank;
    } else {
      dp_dimension flat = {map->dp_element, map->dp_lower, map->dp_length, 1,
                           0};
      measure(where, &piece, &flat, 1);
      piece.shape = NULL;
      add(region, &piece);
    }
  }
  qsort(region->pieces, region->count, sizeof(dp_piece), compare);
  return region;
}

void dp_region_free(dp_region *region) {
  free(region->pieces);
  free(region);
}

#define RANGE "[%#" PRIxPTR ", %#" PRIxPTR ") (%zu bytes)"
#define RANGE_OF(it) (it)->begin, (it)->end, (size_t)((it)->end - (it)->begin)

void dp_stop_absent(const char *where, const dp_piece *piece,
                    const dp_entry *entry) {
  if (entry)
    dp_stop(where,
            "'%s' is only partly present on the device: it needs " RANGE
            ", but " RANGE " is present",
            piece->name, RANGE_OF(piece), RANGE_OF(entry));
  if (piece->begin == piece->end)
    dp_stop(where, "'%s' is not present on the device: it needs %#" PRIxPTR,
            piece->name, piece->begin);
  dp_stop(where, "'%s' is not present on the device: it needs " RANGE,
          piece->name, RANGE_OF(piece));
}
