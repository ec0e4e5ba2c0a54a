//===- stagger.c - Keeps threads from starting at the same instant --------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The sanitizer reads its record of an address and then writes it, with no
// lock. So it misses two accesses that come at once, and the page fault of a
// first access makes that likely. A race in code that runs often has many
// chances, so only a thread's first starts are delayed.

#include "core/races.h"

#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { DELAYED_STARTS = 32, DISTINCT_DELAYS = 8, DELAY_NS = 500000 };

void dp_race_stagger(void) {
  static _Thread_local int starts;
  if (starts == DELAYED_STARTS)
    return;
  starts++;
  struct timespec delay = {.tv_nsec = (dp_thread_num() % DISTINCT_DELAYS + 1) *
                                      (long)DELAY_NS};
  // The sanitizer would mention a call of nanosleep in its report.
  syscall(SYS_nanosleep, &delay, NULL);
}
