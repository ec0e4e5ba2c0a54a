//===- races.h - What the build for ThreadSanitizer does differently ------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// ThreadSanitizer finds a race only if the two accesses were unordered in the
// run that it watches. So that build takes care to order no more than OpenMP
// does. It deals chunks, sections and `single` constructs to all threads in
// turn, and sanitizer/tasks.c gives each task a thread of its own in the
// sanitizer's eyes.
//
// Every use of these functions is under DP_SEEKS_RACES, which is the constant 0
// in other builds. The runtime's own tests link the instrumented objects
// without sanitizer/, so that they check the ordinary scheduler.

#ifndef DP_CORE_RACES_H
#define DP_CORE_RACES_H

#include "depragma/rt/task.h"

#ifdef DP_SANITIZED
#define DP_RACE_HOOK __attribute__((weak))
#define DP_SEEKS_RACES (dp_race_run != 0)
#else
#define DP_RACE_HOOK
#define DP_SEEKS_RACES 0
#endif

struct dp_task_node;

/// The task starts after what the caller has done so far. `list` may be null.
DP_RACE_HOOK void dp_race_create(struct dp_task_node *node, dp_task_flags how,
                                 const dp_task_clauses *list);
/// Calls `run`, ordered with only what OpenMP orders the task with.
DP_RACE_HOOK void dp_race_run(struct dp_task_node *node,
                              void (*run)(struct dp_task_node *));
/// Whoever waits for the task goes on after what the caller has done so far.
DP_RACE_HOOK void dp_race_publish(struct dp_task_node *node);
DP_RACE_HOOK void dp_race_forget(struct dp_task_node *node);

// The caller has waited for these tasks.
DP_RACE_HOOK void dp_race_after_children(struct dp_task_node *parent);
DP_RACE_HOOK void dp_race_after_group(struct dp_task_node *group);
DP_RACE_HOOK void dp_race_after_dependences(struct dp_task_node *parent,
                                            const dp_task_clauses *list);

/// The current task may use data that belongs to its thread.
DP_RACE_HOOK void dp_race_bind_to_thread(void);

/// The current task starts a device region.
DP_RACE_HOOK void dp_race_note_launch(void);

/// Delays the caller, which is about to start work, by a time of its own.
DP_RACE_HOOK void dp_race_stagger(void);

/// Between these two the sanitizer sees no access and no synchronisation.
DP_RACE_HOOK void dp_race_hide(void);
DP_RACE_HOOK void dp_race_show(void);

#endif
