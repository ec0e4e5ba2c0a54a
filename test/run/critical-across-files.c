// Critical sections exclude by name, across files.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// SOURCES: Inputs/critical-elsewhere.c

#include "Inputs/check.h"
#include <sched.h>

volatile int named, unnamed;
void add_elsewhere(void);

// The pause invites another thread in, if anything lets it.
void add_slowly(volatile int *counter) {
  int before = *counter;
  sched_yield();
  *counter = before + 1;
}

int main(void) {
  int tally = 0, hinted = 0;
#pragma omp parallel num_threads(4)
  for (int round = 0; round < 20; round++) {
    note_thread();
    if (omp_get_thread_num() % 2) {
      add_elsewhere();
      continue;
    }
#pragma omp critical(tally)
    {
      add_slowly(&named);
      tally++;
#pragma omp critical
      add_slowly(&unnamed);
    }
#pragma omp critical(main) hint(omp_sync_hint_contended)
    hinted++;
  }
  CHECK_TEAM();
  CHECK(named == 80 && unnamed == 80 && tally == 40 && hinted == 40);
  return finish();
}
