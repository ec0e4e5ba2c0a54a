// Atomic compare, with and without capture.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Inputs/check.h"

#define COMPARE _Pragma("omp atomic compare")
#define CAPTURE _Pragma("omp atomic compare capture")

static void forms(void) {
  int x = 5, v = 0, r = 0;
  COMPARE x = x < 7 ? 7 : x;     CHECK_EQ(x, 7);
  COMPARE x = 3 < x ? 3 : x;     CHECK_EQ(x, 3);
  COMPARE x = x > 9 ? 9 : x;     CHECK_EQ(x, 3);
  COMPARE x = x == 3 ? 4 : x;    CHECK_EQ(x, 4);
  COMPARE if (8 > x) { x = 8; }  CHECK_EQ(x, 8);
  COMPARE if (x == 1) { x = 2; } CHECK_EQ(x, 8);
  CAPTURE { v = x; if (x > 6) { x = 6; } }        CHECK(v == 8 && x == 6);
  CAPTURE { if (x == 6) { x = 1; } v = x; }       CHECK(v == 1 && x == 1);
  CAPTURE { x = x < 0 ? 0 : x; v = x; }           CHECK(v == 1 && x == 1);
  v = -1;
  CAPTURE if (x == 1) { x = 2; } else { v = x; }  CHECK(v == -1 && x == 2);
  CAPTURE if (x == 1) { x = 3; } else { v = x; }  CHECK(v == 2 && x == 2);
  CAPTURE { r = x == 2; if (r) { x = 9; } }       CHECK(r == 1 && x == 9);
  CAPTURE { r = x == 2; if (r) { x = 0; } else { v = x; } }
  CHECK(r == 0 && x == 9 && v == 9);
}

int main(void) {
  double highest = -1;
  unsigned lowest = 1000;
  int counter = 0;
#pragma omp parallel for num_threads(4) schedule(static, 1)
  for (unsigned i = 1; i <= 400; i++) {
    int expected = 0, done = 0;
    double real = i / 2.0;
    note_thread();
#pragma omp atomic compare seq_cst
    if (highest < real) { highest = real; }
#pragma omp atomic compare
    lowest = lowest > i ? i : lowest;
    while (!done) {
      int wanted = expected + 1, found = expected;
#pragma omp atomic compare capture weak acq_rel fail(acquire)
      { done = counter == expected; if (done) { counter = wanted; } else { found = counter; } }
      expected = found;
    }
  }
  CHECK_TEAM();
  CHECK(highest == 200 && lowest == 1 && counter == 400);
  forms();
  return finish();
}
