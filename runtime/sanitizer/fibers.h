//===- fibers.h - Runs a task as a thread of its own ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef DP_SANITIZER_FIBERS_H
#define DP_SANITIZER_FIBERS_H

#include "core/scheduler.h"

/// Calls `run` so that the sanitizer orders it neither after the caller nor
/// before it. If the thread has no fiber to spare, it is a plain call.
void dp_run_unordered(dp_task_gate *gate, void (*run)(void *), void *argument);

#endif
