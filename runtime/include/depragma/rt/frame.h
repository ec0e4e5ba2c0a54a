/* frame.h - What omp.h and openacc.h share with the rest of the runtime
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */

/* Programs include those two before they are translated, when they may still
 * have dp_ names of their own. So nothing here at file scope has one. */

#ifndef DP_RT_FRAME_H
#define DP_RT_FRAME_H

#ifdef __cplusplus
#define DP_BEGIN_C extern "C" {
#define DP_END_C }
#else
#define DP_BEGIN_C
#define DP_END_C
#endif

#define DP_EXPORT __attribute__((__visibility__("default")))

DP_BEGIN_C

/* One thread's part in one region: OpenMP's implicit task. Only the runtime and
 * its inline functions look inside. */
struct depragma_frame {
  int dp_number;
  int dp_team_size;
  struct depragma_frame *dp_outer;   /* The same thread's enclosing frame. */
  struct depragma_member *dp_member; /* Null in a team of one. */
  struct depragma_task *dp_task; /* Null until the runtime first needs it... */
  __UINT64_TYPE__ dp_room[12];   /* ...and builds it here. */
};

/* Never null: outside any region it is a team of one. */
extern DP_EXPORT __thread struct depragma_frame *
    depragma_current __asm__("dp_current");

DP_END_C

#endif
