// single, copyprivate, master and masked.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// FLAGS: -std=c99 -Wpedantic

#include "Inputs/check.h"

static int next_ticket(void) {
  static int tickets;
  int ticket;
#pragma omp single copyprivate(ticket)
  ticket = ++tickets;
  return ticket;
}

int main(void) {
  int runs = 0, seed = 3, scratch = 0, who = 0, n = 3;
#pragma omp parallel num_threads(3)
  {
    int array[2], vla[n];
    struct { double real; } record;
    note_thread();
#pragma omp single firstprivate(seed) private(scratch)
    scratch = ++seed, runs += scratch;
    CHECK(runs == 4 && seed == 3);
#pragma omp single copyprivate(array, record, vla)
    array[0] = array[1] = 7, record.real = 0.5, vla[2] = 9;
    CHECK(array[1] == 7 && record.real == 0.5 && vla[2] == 9);
    for (int round = 1; round <= 20; round++)
      CHECK_EQ(next_ticket(), round);
    for (int round = 0; round < 50; round++)
#pragma omp single nowait
#pragma omp atomic
      runs++;
#pragma omp master
    who += 1 + omp_get_thread_num();
#pragma omp masked
    who += 10 + omp_get_thread_num();
#pragma omp barrier
#pragma omp masked filter(n - 1)
    who += 100 * omp_get_thread_num();
#pragma omp masked filter(7)
    who = -1;
  }
  CHECK_TEAM();
  CHECK(runs == 54 && who == 211 && next_ticket() == 21);

  who = 0;
#pragma omp parallel master num_threads(2) reduction(+ : who)
  who += omp_get_num_threads();
#pragma omp parallel masked num_threads(3) filter(1) firstprivate(seed)
  who += 10 * seed * omp_get_thread_num();
  CHECK_EQ(who, 32);
  return finish();
}
