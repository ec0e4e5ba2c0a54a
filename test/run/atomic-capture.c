// Atomic read, write and every form of capture.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// FLAGS: -std=c99 -Wpedantic

#include "Inputs/check.h"

#define CAPTURE _Pragma("omp atomic capture")
#define GIVES(captured, left) CHECK(v == (captured) && x == (left))

static void forms(void) {
  int x = 5;
  double v;
  CAPTURE v = x++;               GIVES(5, 6);
  CAPTURE v = --x;               GIVES(5, 5);
  CAPTURE v = x *= 3;            GIVES(15, 15);
  CAPTURE v = x = x - 1;         GIVES(14, 14);
  CAPTURE v = x = 20 - x;        GIVES(6, 6);
  CAPTURE { v = x; x += 2; }     GIVES(6, 8);
  CAPTURE { x /= 2; v = x; }     GIVES(4, 4);
  CAPTURE { v = x; x = x << 1; } GIVES(4, 8);
  CAPTURE { v = x; x = 9 - x; }  GIVES(8, 1);
  CAPTURE { x = 3 - x; v = x; }  GIVES(2, 2);
  CAPTURE { v = x; x = 40; }     GIVES(2, 40);
  CAPTURE { v = x; ++x; }        GIVES(40, 41);
  CAPTURE { x--; v = x; }        GIVES(40, 40);
}

int main(void) {
  int next = 0, taken[400] = {0}, token = 0, tokens = 0;
  long double wide = 0;
  double halves = 0;
  struct { unsigned bits : 10; } field = {0};
#pragma omp parallel for num_threads(4) reduction(+ : tokens)
  for (int i = 1; i <= 400; i++) {
    int mine;
    long double seen;
    note_thread();
#pragma omp atomic capture acq_rel
    mine = next++;
    taken[mine]++;
#pragma omp atomic capture seq_cst
    {
      mine = token;
      token = i;
    }
    tokens += mine;
#pragma omp atomic write release
    halves = i + 0.5;
#pragma omp atomic read acquire
    seen = halves;
    CHECK_EQ(seen - (int)seen, 0.5);
#pragma omp atomic capture
    seen = wide += 2;
    CHECK(seen >= 2 && seen <= 800);
#pragma omp atomic capture
    mine = ++field.bits;
    CHECK(mine >= 1 && mine <= 400);
  }
  CHECK_TEAM();
  for (int i = 0; i < 400; i++)
    CHECK_EQ(taken[i], 1);
  CHECK(tokens + token == 80200 && wide == 800 && field.bits == 400);
  forms();
  return finish();
}
