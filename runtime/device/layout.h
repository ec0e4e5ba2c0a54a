//===- layout.h - Reading the layout of an object -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef DP_DEVICE_LAYOUT_H
#define DP_DEVICE_LAYOUT_H

#include "depragma/rt/layout.h"

#include <stddef.h>

typedef struct dp_object_layout {
  const char *text; ///< Null if the layout is not known.
  /// The whole object, of which a piece may have only a part.
  dp_address begin;
  size_t bytes;
} dp_object_layout;

typedef enum dp_word_role {
  DP_POINTER_WORD = 1,
  /// A vector's second and third words, which belong with its first.
  DP_END_WORD = 2,
  DP_CAPACITY_WORD = 4,
  /// An integer that may be an address.
  DP_ADDRESS_WORD = 8
} dp_word_role;

/// The roles that the word at `at` has in any of the types that the object may
/// have. Other data has none.
unsigned dp_word_roles(const dp_object_layout *layout, dp_address at);

#endif
