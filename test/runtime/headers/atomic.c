// The atomic macros. Also built as C++.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "expect.h"
#include <stdbool.h>

static const int ROUNDS = 5000;
__extension__ typedef __complex__ float complex_float;
__extension__ typedef __complex__ double complex_double;

#define UPDATES(type, start, op, operand, forward, reversed)                   \
  do {                                                                         \
    volatile type x = start;                                                   \
    EXPECT(DP_ATOMIC_FETCH_OP(x, op, operand, DP_RELAXED) == (start));         \
    EXPECT(DP_ATOMIC_SWAP(x, start, DP_ACQ_REL) == (forward));                 \
    EXPECT(DP_ATOMIC_OP_FETCH(x, op, operand, DP_ACQUIRE) == (forward));       \
    DP_ATOMIC_WRITE(x, start, DP_ACQ_REL);                                     \
    EXPECT(DP_ATOMIC_OP_FETCH_REVERSED(x, op, operand, DP_RELEASE) ==          \
           (reversed));                                                        \
    DP_ATOMIC_WRITE(x, start, DP_SEQ_CST);                                     \
    EXPECT(DP_ATOMIC_FETCH_OP_REVERSED(x, op, operand, DP_SEQ_CST) ==          \
           (start));                                                           \
    EXPECT(DP_ATOMIC_READ(x, DP_ACQ_REL) == (reversed));                       \
  } while (0)

static void operators(int three, double half) {
  UPDATES(unsigned char, 254, +, three, 1, 1);
  UPDATES(short, 10, -, three, 7, -7);
  UPDATES(unsigned long, 6, &, three, 2, 2);
  UPDATES(unsigned, 6, |, three, 7, 7);
  UPDATES(long, 6, ^, three, 5, 5);
  UPDATES(int, 12, /, three, 4, 0);
  UPDATES(int, 7, %, three, 1, 3);
  UPDATES(int, 2, <<, 3u, 16, 12);
  UPDATES(int, 16, >>, 3ul, 2, 0);
  UPDATES(int, 9, *, half, 4, 4);
  UPDATES(int, -1, +, half, 0, 0);
  UPDATES(int, 9, &&, half, 1, 1);
  UPDATES(int, 0, ||, three, 1, 1);
  UPDATES(bool, true, +, 1, true, true);
  UPDATES(bool, true, *, three, true, true);
  UPDATES(float, 1, -, three, -2, 2);
  UPDATES(double, 2, /, half, 4, 0.25);
  UPDATES(long double, 2, -, half, 1.5L, -1.5L);
}

static void operands(void) {
  int cells[4] = {0, 0, 0, 0}, at = 0, by = 5, *cursor = cells, *seen, old;
  struct {
    unsigned bits : 3;
  } field = {6};
  DP_ATOMIC_UPDATE(cells[at++], +, by++, DP_RELAXED);
  DP_ATOMIC_UPDATE_REVERSED(cells[at++], -, field.bits, DP_RELAXED);
  EXPECT(DP_ATOMIC_COMPARE(cells[at++], <, by++, 9, old, DP_RELEASE));
  EXPECT(at == 3 && by == 7 && old == 0);
  EXPECT(cells[0] == 5 && cells[1] == 6 && cells[2] == 9);
  EXPECT(!DP_ATOMIC_COMPARE(cells[0], ==, 5.5, 1, old, DP_ACQ_REL) && old == 5);
  EXPECT(DP_ATOMIC_OP_FETCH(cursor, +, 3u, DP_RELAXED) == cells + 3);
  EXPECT(DP_ATOMIC_OP_FETCH(cursor, -, 1, DP_RELAXED) == cells + 2);
  EXPECT(!DP_ATOMIC_COMPARE(cursor, ==, NULL, cells, seen, DP_RELAXED));
  EXPECT(DP_ATOMIC_COMPARE(cursor, >, cells, NULL, seen, DP_RELAXED));
  EXPECT(seen == cells + 2 && !cursor);

  // An update compares bytes, or it would never end; `compare` compares values.
  double odd = __builtin_nan(""), was;
  DP_ATOMIC_UPDATE(odd, +, 1, DP_RELAXED);
  EXPECT(odd != odd);
  odd = -0.0;
  EXPECT(DP_ATOMIC_COMPARE(odd, ==, 0, 2, was, DP_RELAXED) && was == 0 &&
         odd == 2);
}

static struct __attribute__((packed, aligned(64))) {
  char before[61];
  long straddles;
} packed;
static int count, members;
static double real;
static long double wide, highest;
static complex_float pair;
static complex_double wide_pair;

static void contend(void *unused) {
  long double old;
  (void)unused;
  DP_ATOMIC_UPDATE(members, |, 1 << dp_thread_num(), DP_RELAXED);
  dp_barrier();
  for (int round = 0; round < ROUNDS; round++) {
    int ticket = DP_ATOMIC_OP_FETCH(count, +, 1, DP_RELAXED);
    DP_ATOMIC_UPDATE(real, +, 1, DP_RELAXED);
    DP_ATOMIC_UPDATE(wide, +, 1, DP_SEQ_CST);
    DP_ATOMIC_UPDATE(pair, +, 1.0f, DP_RELAXED);
    DP_ATOMIC_UPDATE(wide_pair, -, 1.0, DP_RELAXED);
    DP_ATOMIC_UPDATE(packed.straddles, +, 1, DP_RELAXED);
    if (DP_ATOMIC_COMPARE(highest, <, ticket, ticket, old, DP_RELAXED))
      EXPECT(old < ticket);
  }
}

int main(void) {
  const int total = TEAM * ROUNDS;
  operators(3, 0.5);
  operands();
  dp_parallel(contend, 0, dp_threads(TEAM));
  EXPECT(members == (1 << TEAM) - 1);
  EXPECT(count == total && real == total && wide == total && highest == total);
  EXPECT((int)__real__ pair == total && __real__ wide_pair == -total);
  EXPECT(packed.straddles == total);
  return 0;
}
