/* order.h - What one iteration of a loop needs from others
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */

#ifndef DP_RT_ORDER_H
#define DP_RT_ORDER_H

#include "team.h"

DP_BEGIN_C

/* One loop of a doacross nest. */
typedef struct dp_doacross_loop {
  dp_index dp_first, dp_step, dp_trips;
} dp_doacross_loop;

/* One thread's state in such a nest. Only the runtime looks inside. */
typedef struct dp_doacross {
  struct dp_progress *dp_shared; /* Null in a team of one. */
  const dp_doacross_loop *dp_loops;
  int dp_depth, dp_divided;
} dp_doacross;

/* The first `divided` of the `depth` loops are those that threads share. */
DP_API dp_doacross dp_doacross_start(const dp_doacross_loop *dp_loops,
                                     int dp_depth, int dp_divided);
/* These take the counters' values. An iteration that does not exist is not
 * waited for. */
DP_API void dp_doacross_wait(const dp_doacross *dp_nest,
                             const dp_index *dp_counters);
DP_API void dp_doacross_wait_previous(const dp_doacross *dp_nest,
                                      const dp_index *dp_counters);
DP_API void dp_doacross_post(const dp_doacross *dp_nest,
                             const dp_index *dp_counters);
DP_API void dp_doacross_end(const dp_doacross *dp_nest);

/* Shows an object to the team, and waits until all threads have. They must meet
 * at a barrier before it changes or dies. */
DP_API void dp_show(void *dp_mine);
DP_API void *dp_shown_by(int dp_thread);

/* Where a thread last assigned a conditional lastprivate variable. */
typedef struct dp_assignment {
  dp_index dp_chunk;
  int dp_made;
} dp_assignment;

DP_INLINE void dp_note_assignment(dp_assignment *dp_latest, dp_index dp_chunk) {
  dp_latest->dp_chunk = dp_chunk;
  dp_latest->dp_made = 1;
}

#define DP_ASSIGNED(variable, latest, chunk)                                   \
  (*(dp_note_assignment(&(latest), chunk), &(variable)))

/* Whether this thread's is the team's last. All threads call it. */
DP_API int dp_assigned_last(dp_assignment dp_latest);

DP_END_C

#endif
