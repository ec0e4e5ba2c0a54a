// Shared variables that only look safe to copy into a region.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Inputs/check.h"
#include <sched.h>

static int *escaped;
static int global;
static void set_escaped(int value) { *escaped = value; }
static void set_global(int value) { global = value; }

#define HAND_OVER(write, read) \
  do { \
    if (omp_get_thread_num() == 1) write; \
    _Pragma("omp barrier") \
    CHECK(read); \
  } while (0)

static void through_restrict(int *restrict cells) {
#pragma omp parallel num_threads(2)
  {
    int me = omp_get_thread_num(), before = cells[1 - me];
#pragma omp barrier
    cells[me] = 5;
#pragma omp barrier
    CHECK_EQ(cells[1 - me] - before, 5);
  }
}

static void address_taken_later(void) {
  int late = 0;
  for (int round = 0; round < 2; round++) {
#pragma omp parallel num_threads(2)
    if (round == 1) {
      if (omp_get_thread_num() == 1)
        set_escaped(3);
#pragma omp barrier
      CHECK_EQ(late, 3);
    }
    escaped = &late;
  }
  escaped = NULL;
}

// The inner region only reads `stage`, but its neighbour writes it meanwhile.
static void written_by_outer_thread(void) {
  static _Atomic int started, written;
  int stage = 0;
#pragma omp parallel num_threads(2)
  if (omp_get_thread_num() == 1) {
    while (!started)
      sched_yield();
    stage = 1;
    written = 1;
  } else {
#pragma omp parallel num_threads(1)
    {
      started = 1;
      while (!written)
        sched_yield();
      CHECK_EQ(stage, 1);
    }
  }
}

int main(void) {
  int aliased = 0, cells[2] = {0, 0}, by_asm = 0;
  struct { int inner[2]; } holder = {{0, 0}};
  struct { int count; } plain = {0};
  int *into_holder = holder.inner;
  _Complex double number = 0;
  _Atomic int atomic = 0;
  escaped = &aliased;
#pragma omp parallel num_threads(2)
  {
    note_thread();
    HAND_OVER(set_escaped(1), aliased == 1);
    HAND_OVER(set_global(2), global == 2);
    HAND_OVER(into_holder[1] = 3, holder.inner[1] == 3);
    HAND_OVER((plain).count++, plain.count == 1);
    HAND_OVER(__imag__ number = 4, __imag__ number == 4);
    HAND_OVER(atomic += 5, atomic == 5);
    HAND_OVER(__asm__("" : "=r"(by_asm) : "0"(6)), by_asm == 6);
    CHECK(&aliased == escaped);
  }
  CHECK_TEAM();
  through_restrict(cells);
  address_taken_later();
  written_by_outer_thread();
  return finish();
}
