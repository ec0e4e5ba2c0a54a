/* layout.h - Where an object has its pointers
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */

/* A layout is a text. It gives the size of a type, and lists by their offsets
 * the words that may lead to a device's data:
 *
 *   "40: p0 v16"        a pointer at 0, and a vector's three pointers at 16
 *   "72: [8 4 16 p0]"   at 8, 4 elements of 16 bytes that start with a pointer
 *   "16* p8"            any number of objects of 16 bytes
 *   "8: p0; 8: a0"      either of two types; `a` is an integer that the program
 *                       may set to an address
 *
 * If no type has the object's size, any of its words may be a pointer. */

#ifndef DP_RT_LAYOUT_H
#define DP_RT_LAYOUT_H

#include "map.h"

DP_BEGIN_C

/* A map's kind. Its object is not data, but the layout for the map before it,
 * and for any of the same name just before that. */
#define DP_LAYOUT 0x40000000u

/* dp_note_capture with the variable's layout, which may be null. */
DP_API void dp_note_captured(dp_address dp_place, dp_size dp_bytes,
                             unsigned dp_kind, const char *dp_layout);

DP_END_C

#endif
