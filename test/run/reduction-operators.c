// Every reduction operator, on several types and constructs.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// FLAGS: -std=c99 -Wpedantic

#include "Inputs/check.h"
#include <complex.h>
#include <stdbool.h>

static long global = 1;

static void orphaned(void) {
#pragma omp for reduction(+ : global)
  for (int i = 0; i < 10; i++)
    global += i;
}

int main(void) {
  int minus = 100, all = 1, any = 0, none = 0;
  unsigned ands = 0xff, ors = 0x100, xors = 1;
  unsigned char wraps = 200;
  bool every = true, some = false;
  float product = 3;
  long double highest = -5;
  short lowest = 4;
  double complex sum = 1, turned = 2;
  enum { LOW, HIGH = 9 } level = LOW;
#pragma omp parallel for num_threads(4) reduction(- : minus) reduction(&& : all, every) \
    reduction(|| : any, none, some) reduction(& : ands) reduction(| : ors) \
    reduction(^ : xors) reduction(+ : wraps, sum) reduction(* : product, turned) \
    reduction(max : highest, level) reduction(min : lowest)
  for (int i = 1; i <= 6; i++) {
    note_thread();
    minus -= i;
    all = all && i, every = every && i != 5;
    any = any || i == 6, none = none || i == 7, some = some || i == 1;
    ands &= ~(1u << i), ors |= 1u << i, xors ^= (unsigned)i;
    wraps += 20, sum += i * I, product *= 0.5f, turned *= I;
    highest = -i > highest ? -i : highest;
    lowest = (short)(i + 10 < lowest ? i + 10 : lowest);
    if (i == 3)
      level = HIGH;
  }
  CHECK_TEAM();
  CHECK(minus == 79 && all == 1 && !every && any == 1 && !none && some);
  CHECK(ands == 0x81 && ors == 0x17e && xors == 6 && wraps == 64);
  CHECK(sum == 1 + 21 * I && turned == -2 && product == 3.0f / 64);
  CHECK(highest == -1 && lowest == 4 && level == HIGH);

  int outer = 0, shared = 0;
#pragma omp parallel num_threads(3) reduction(default, + : outer)
  {
    orphaned();
    CHECK_EQ(global, 46);
    for (int round = 0; round < 30; round++) {
#pragma omp for reduction(+ : shared) nowait
      for (int i = 0; i < 5; i++)
        shared++;
    }
#pragma omp barrier
    outer += shared;
  }
  orphaned();
  CHECK(outer == 450 && global == 91);
  return finish();
}
