//===- snapshot.c - Values that a launch takes when it is queued ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The host may change a firstprivate object, or a scalar that a region only
// reads, before the region's turn comes. The region reads a host copy instead.

#include "device/piece.h"
#include "device/queue.h"

#include <string.h>

enum { LARGEST_SCALAR = 32 }; ///< In bytes: a complex long double.

static bool needs_snapshot(const dp_offload *on, const dp_piece *piece) {
  if (piece->begin == piece->end)
    return false;
  if (piece->kind & DP_FIRSTPRIVATE)
    return on->dp_queue != DP_SYNC || !on->dp_memory ||
           (piece->kind & DP_HOLDS_POINTERS && on->dp_memory);
  // A device's own kernel takes a snapshot by value, which saves a copy.
  if (on->dp_queue == DP_SYNC && !dp_device_of(on)->caps.has_kernels)
    return false;
  // If queued work is yet to write the variable, the host's value is stale.
  return piece->kind & DP_READ_ONLY && !(piece->kind & DP_PRESENT) &&
         !(dp_is_task_queue(on->dp_queue) &&
           dp_is_shared(on->dp_memory, piece->begin)) &&
         !(on->dp_memory &&
           dp_table_overlap(on->dp_memory, piece->begin, piece->end)) &&
         !dp_is_always_present(on->dp_memory, piece->begin) &&
         !dp_has_queued_write(piece->begin);
}

static bool is_named_again(const dp_region *region, const dp_piece *scalar) {
  DP_EACH_PIECE(piece, region) {
    if (!(piece->kind & (DP_READ_ONLY | DP_FIRSTPRIVATE)) &&
        piece->begin < scalar->end && scalar->begin < piece->end)
      return true;
  }
  return false;
}

void dp_take_snapshots(const dp_offload *on, dp_region *region) {
  DP_EACH_PIECE(piece, region) {
    if (!needs_snapshot(on, piece) ||
        (!(piece->kind & DP_FIRSTPRIVATE) && is_named_again(region, piece)))
      continue;
    size_t padding = piece->begin % DP_OWN_LINES,
           bytes = piece->end - piece->begin;
    char *room = dp_private_alloc(padding + bytes);
    memcpy(room + padding, (const void *)piece->begin, bytes);
    piece->snapshot = (dp_address)room;
    piece->shift = piece->snapshot + padding - piece->begin;
    piece->has_shift = true;
  }
}

void dp_note_writes(const dp_offload *on, const dp_region *region) {
  if (on->dp_queue == DP_SYNC)
    return;
  DP_EACH_PIECE(piece, region) {
    if (dp_piece_is_data(piece) &&
        piece->end - piece->begin <= LARGEST_SCALAR &&
        !(piece->kind & DP_READ_ONLY))
      dp_note_queued_write(on->dp_queue, piece->begin);
  }
}
