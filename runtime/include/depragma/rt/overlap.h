/* overlap.h - Whether two ranges of memory are apart
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */

#ifndef DP_RT_OVERLAP_H
#define DP_RT_OVERLAP_H

#include "base.h"

/* An innermost loop in `kernels` that is run again and again gets threads only
 * from this many iterations on. Below that, starting them costs more. */
#define DP_LONG_LOOP 2048

/* A loop's ranges are estimates that may reach outside their arrays, so they
 * are worked out in integers and not in pointers. */
DP_INLINE dp_count dp_element_address(dp_count dp_base, dp_size dp_bytes,
                                      dp_index dp_element) {
  return dp_base + (dp_count)dp_element * dp_bytes;
}

/* Each range is from its beginning up to its end. The differences are taken
 * modulo 2^64, which is right for a range that starts below address 0 too. */
DP_INLINE int dp_apart(dp_count dp_a, dp_count dp_a_end, dp_count dp_b,
                       dp_count dp_b_end) {
  return dp_b - dp_a >= dp_a_end - dp_a && dp_a - dp_b >= dp_b_end - dp_b;
}

#define DP_ELEMENTS(base, first, last)                                         \
  dp_element_address((__UINTPTR_TYPE__)(base), sizeof *(base), first),         \
      dp_element_address((__UINTPTR_TYPE__)(base), sizeof *(base), (last) + 1)

/* Whether a[a_first] to a[a_last] share no byte with b[b_first] to b[b_last].
 * No element is read. */
#define DP_APART(a, a_first, a_last, b, b_first, b_last)                       \
  dp_apart(DP_ELEMENTS(a, a_first, a_last), DP_ELEMENTS(b, b_first, b_last))

#endif
