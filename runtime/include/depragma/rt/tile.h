/* tile.h - Tiles of a loop nest
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */

#ifndef DP_RT_TILE_H
#define DP_RT_TILE_H

#include "loop.h"

/* For a size given as `*`: a square of doubles then fills 8 KiB. */
#define DP_DEFAULT_TILE 32

/* The iterations of one tile of a loop. The last tile may be short. */
DP_INLINE dp_range dp_tile(dp_index dp_number, dp_index dp_length,
                           dp_index dp_iterations) {
  dp_range dp_made;
  dp_made.begin = dp_number * dp_length;
  dp_made.last = dp_iterations - dp_made.begin <= dp_length;
  dp_made.end = dp_made.last ? dp_iterations : dp_made.begin + dp_length;
  return dp_made;
}

#endif
