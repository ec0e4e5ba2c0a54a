//===- task.h - A task's control variables and ancestry -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Most regions never ask for these, so starting one copies nothing: a frame
// builds its task from its parent's at the first request. That is sound because
// a parent is suspended, and so unchanged, while its region runs.

#ifndef DP_HOST_TASK_H
#define DP_HOST_TASK_H

#include "depragma/rt/team.h"
#include "host/settings.h"

extern __thread DP_FAST_TLS dp_frame *dp_current;

typedef struct depragma_task {
  const struct dp_gang *gang;         ///< Null outside any launch.
  const struct depragma_task *parent; ///< Null for an initial task.
  struct dp_team **inner; ///< Holds the team for regions started here.
  /// The outermost active team around this task, which counts the threads of
  /// the contention group.
  struct dp_team *outermost;
  int level, active_level;
  int number, team_size;
  dp_controls controls;
  dp_placement placement;
} dp_task;

/// Every thread's frame outside any region. Never written.
extern dp_frame dp_outside;

dp_task *dp_build_task(dp_frame *frame);

static inline dp_task *dp_task_of(dp_frame *frame) {
  return frame->dp_task ? frame->dp_task : dp_build_task(frame);
}

static inline dp_task *dp_this_task(void) { return dp_task_of(dp_current); }

#endif
