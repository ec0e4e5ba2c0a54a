// Atomic updates with every operator, type and kind of lvalue.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Inputs/check.h"

enum { ROUNDS = 500, ALL = 4 * ROUNDS };
#define ATOMIC _Pragma("omp atomic")

static void operators(int two) {
  int x = 7, at = 0, cells[2] = {0, 0};
  unsigned char byte = 250;
  ATOMIC x *= two + 1;   CHECK_EQ(x, 21);
  ATOMIC x /= two;       CHECK_EQ(x, 10);
  ATOMIC x <<= two;      CHECK_EQ(x, 40);
  ATOMIC x >>= 1;        CHECK_EQ(x, 20);
  ATOMIC x |= 3;         CHECK_EQ(x, 23);
  ATOMIC x &= ~two;      CHECK_EQ(x, 21);
  ATOMIC x ^= 1;         CHECK_EQ(x, 20);
  ATOMIC x = x - two * 3; CHECK_EQ(x, 14);
  ATOMIC x = 20 - x;     CHECK_EQ(x, 6);
  ATOMIC x = 18 / x;     CHECK_EQ(x, 3);
  ATOMIC x = two << x;   CHECK_EQ(x, 16);
  ATOMIC x = two + 1 + x; CHECK_EQ(x, 19);
  ATOMIC x *= 0.5;       CHECK_EQ(x, 9);
  ATOMIC (x) = (x) - (1); CHECK_EQ(x, 8);
  ATOMIC x -= 0.5;       CHECK_EQ(x, 7);
  ATOMIC byte += 10;     CHECK_EQ(byte, 4);
  ATOMIC cells[1] += ++at;
  CHECK(at == 1 && cells[1] == 1);
}

int main(void) {
  int up = 0, down = 0, bins[2] = {0, 0};
  short narrow = 0;
  float single = 0;
  double real = 0, *to_real = &real;
  volatile long long wide = 0;
  char text[ALL + 1], *cursor = text;
  struct { unsigned low : 12, high : 12; long whole; } fields = {0, 0, 0}, *to = &fields;
#pragma omp parallel num_threads(4)
  for (int i = 0; i < ROUNDS; i++) {
    note_thread();
#pragma omp atomic
    up++;
#pragma omp atomic update seq_cst
    --down;
#pragma omp atomic relaxed
    narrow = narrow + 1;
#pragma omp atomic release, update
    single += 0.5f;
#pragma omp atomic hint(omp_sync_hint_contended)
    *to_real -= 1;
#pragma omp atomic
    wide += 1LL << 33;
#pragma omp atomic
    bins[i % 2]++;
#pragma omp atomic
    cursor++;
#pragma omp atomic
    fields.low++;
#pragma omp atomic
    to->high += 2;
#pragma omp atomic
    to->whole = 1 + to->whole;
  }
  CHECK_TEAM();
  CHECK(up == ALL && down == -ALL && narrow == ALL && bins[1] == ALL / 2);
  CHECK(single == ALL / 2 && real == -ALL && wide == ALL * (1LL << 33));
  CHECK(fields.low == ALL && fields.high == 2 * ALL && fields.whole == ALL);
  CHECK(cursor == text + ALL);
  operators(2);
  return finish();
}
