//===- piece.h - A directive's maps, as ranges of host memory -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef DP_DEVICE_PIECE_H
#define DP_DEVICE_PIECE_H

#include "device/layout.h"
#include "device/table.h"

/// A map, or one row or array of pointers in it.
typedef struct dp_piece {
  const char *name;
  unsigned kind;
  dp_address begin, end; ///< Equal for a bare pointer.
  dp_address base;       ///< The address of element 0.
  dp_address pointer;    ///< Where the pointer to attach is, or 0.
  dp_address owner, owner_end;
  /// The shape of a strided section, which [begin, end) encloses. Null for a
  /// contiguous section.
  const dp_dimension *shape;
  unsigned rank;
  unsigned map;     ///< The index of its map in the directive.
  size_t alignment; ///< The most that its elements' type may need.
  dp_object_layout layout;
  bool holds_rows;
  /// Set for a declared variable. It held `first_value` when it was declared,
  /// or zeros if that is null.
  bool is_declared;
  const void *first_value;

  // The results of mapping the piece.
  dp_entry *entry; ///< Valid only while the table is locked.
  dp_address shift;
  dp_address snapshot; ///< Host memory to free, or 0.
  bool has_shift, counted, attached;
  bool shared; ///< It is in the shared heap, and so has no entry.
  bool moves;  ///< Its pointer is copied back, and may have been changed.
  bool holds_pointers; ///< Its pointers are yet to be attached.
  bool is_held;        ///< A holder's pointer has added it to the region.
} dp_piece;

typedef struct dp_region {
  dp_piece *pieces;
  size_t count, capacity;
  dp_dimension shapes[]; ///< Copies of the maps' shapes.
} dp_region;

/// Expands maps into pieces, sorted by the order in which map.c must handle
/// them and then by address.
dp_region *dp_region_make(const char *where, const dp_map *maps, int count);
/// It may move the region's pieces.
void dp_region_append(dp_region *region, const dp_piece *piece);
void dp_region_free(dp_region *region);

#define DP_EACH_PIECE(piece, region)                                           \
  for (dp_piece *piece = (region)->pieces;                                     \
       piece != (region)->pieces + (region)->count; piece++)

/// Whether a piece is a range for the present table.
static inline bool dp_piece_is_data(const dp_piece *piece) {
  return piece->begin != piece->end && !piece->snapshot &&
         !(piece->kind & DP_FIRSTPRIVATE);
}

/// Whether a piece makes its data present if it is not.
static inline bool dp_piece_creates(const dp_piece *piece) {
  return piece->begin != piece->end &&
         !(piece->kind & (DP_PRESENT | DP_NO_CREATE | DP_FIRSTPRIVATE));
}

/// Gives a snapshot to each piece that needs one. The caller holds the lock of
/// the directive's device, if it has one.
void dp_take_snapshots(const dp_offload *on, dp_region *region);
/// Records the scalars that a queued directive may write, of which no snapshot
/// can be taken until it has run.
void dp_note_writes(const dp_offload *on, const dp_region *region);

/// Makes a region's data present permanently. The caller holds the device's
/// lock.
void dp_declare_region(const dp_offload *on, dp_region *region);
/// Maps one more piece for a region that is open, and appends it. The caller
/// holds the device's lock.
void dp_enter_late(const dp_offload *on, dp_piece *piece);

/// Makes the variables that have been declared present, as the device starts.
void dp_replay_declarations(dp_device *device);
/// The variables that were declared before their initialisers had surely run.
/// dp_redeclare_unset takes their values again, as `main` begins if the link
/// shows that, and otherwise at the next directive.
extern struct dp_unset_variable *_Atomic dp_unset_variables;
void dp_redeclare_unset(void);

/// The result of looking a host address up for a directive.
typedef struct dp_lookup {
  dp_address address; ///< The device's, or else the host's.
  /// An address inside the device copy that `address` belongs with, or 0.
  dp_address anchor;
  const dp_piece *snapshot; ///< The piece with its snapshot, or null.
  bool is_found;
} dp_lookup;

/// `or_end` is as for dp_table_resolve.
dp_lookup dp_locate(const dp_offload *on, dp_address host, bool or_end);
/// The directive's DP_FIRSTPRIVATE piece with this base, or null.
const dp_piece *dp_firstprivate_piece(const dp_offload *on, dp_address host);

/// Stops the program over a piece that is absent, or only partly in `entry`.
_Noreturn void dp_stop_absent(const char *where, const dp_piece *piece,
                              const dp_entry *entry);

#endif
