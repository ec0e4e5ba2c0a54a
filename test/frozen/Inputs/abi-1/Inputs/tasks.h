/* Flags by which tasks wait for each other. It has no directives.
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */

#ifndef TASKS_H
#define TASKS_H

#include <sched.h>

static __inline__ void raise_flag(int *flag) {
  __atomic_fetch_add(flag, 1, __ATOMIC_RELEASE);
}

static __inline__ void await(int *flag, int count) {
  while (__atomic_load_n(flag, __ATOMIC_ACQUIRE) < count)
    sched_yield();
}

#endif
