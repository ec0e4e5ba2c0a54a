/* What code that was compiled for this ABI reads of the runtime's data.
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */

#include <depragma/rt.h>

#define AT(type, member, offset)                                               \
  _Static_assert(__builtin_offsetof(type, member) == (offset), #member)
#define SIZE(type, bytes) _Static_assert(sizeof(type) == (bytes), #type)

_Static_assert(DP_ABI == 1, "another ABI needs frozen files of its own");
AT(dp_frame, dp_team_size, 4);
AT(dp_frame, dp_outer, 8);
AT(dp_frame, dp_member, 16);
AT(dp_frame, dp_task, 24);
AT(dp_task_gate, dp_stack_floor, 8);
AT(dp_task_gate, dp_enough, 16);
AT(dp_task_gate, dp_in_final, 20);
AT(dp_task_gate, dp_queued, 128);
SIZE(dp_frame, 128);
SIZE(dp_range, 24);
SIZE(dp_loop, 80);
SIZE(dp_task_clauses, 264);
SIZE(dp_task_reduction, 48);
SIZE(dp_critical, 64);
SIZE(dp_gang, 48);
SIZE(dp_grid, 48);
SIZE(dp_map, 72);
SIZE(dp_offload, 40);
SIZE(dp_doacross, 24);

int main(void) { return 0; }
