// Data handed between threads by barriers and flushes.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Inputs/check.h"
#include <sched.h>

int main(void) {
  int cells[4] = {0}, data = 0, ready = 0, reply = 0, answered = 0;
#pragma omp parallel num_threads(4)
  for (int round = 1, me = omp_get_thread_num(); round <= 20; round++) {
    note_thread();
    cells[me] = round;
#pragma omp barrier
    CHECK_EQ(cells[(me + 1) % 4], round);
#pragma omp barrier
  }
  CHECK_TEAM();

#pragma omp parallel num_threads(2)
  if (omp_get_thread_num() == 0) {
    int seen = 0;
    data = 42;
#pragma omp flush(data, ready)
    ready = 1; // As programs did before there was `atomic write`.
#pragma omp flush
    while (!seen) {
      sched_yield();
#pragma omp atomic read relaxed
      seen = answered;
    }
#pragma omp flush acquire
    CHECK_EQ(reply, 43);
  } else {
    while (!ready) {
#pragma omp flush(ready)
    }
#pragma omp flush acq_rel
    reply = data + 1;
#pragma omp flush release
#pragma omp atomic write relaxed
    answered = 1;
  }
  return finish();
}
