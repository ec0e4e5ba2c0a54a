/* C's awkward objects and types, used across statements.
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */

#include "expect.h"
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

struct flags { unsigned low : 3; signed mid : 5; _Bool on : 1; };
struct __attribute__((packed)) wire { char tag; int value; short pair[2]; };
struct shape { int kind; union { int side; struct { short w, h; }; }; };
typedef int quad __attribute__((vector_size(16)));

static void members(void) {
  struct flags f = {7, -3, 0}, *pf = &f;
  struct wire w = {'a', 40, {1, 2}};
  struct shape s = {.kind = 1, .w = 3, .h = 4};
  const struct flags first = f;
  f.low += 2;
  pf->mid *= 2;
  f.on = 6;
  w.value += w.pair[1];
  w.pair[0] = s.w * s.h;
  s.side = first.low;
  EXPECT(f.low + f.mid + f.on, -4);
  EXPECT(w.value + w.pair[0] + s.side, 61);
  EXPECT(sizeof w, 9);
}

static void scalars(register int step, const volatile int *in) {
  _Complex double z = 1 + 2i;
  quad v = {1, 2, 3, 4};
  _Atomic int count = 0;
  volatile short seen = 0;
  long double third = 1.0L / 3;
  __int128 wide = (__int128)1 << 80;
  register int total = 0;
  _Alignas(64) char aligned[3] = "ab";
  z *= z;
  __imag__ z += step;
  v = v * v + step;
  v[0] = *in;
  count += 3;
  seen++;
  wide >>= 78;
  total += count + seen + wide;
  EXPECT(__real__ z * 10 + __imag__ z, -24);
  EXPECT(v[0] + v[3], 27);
  EXPECT(total, 8);
  EXPECT(third * 3 == 1 && third != (double)third, 1);
  EXPECT((uintptr_t)aligned % 64, 0);
  EXPECT(_Generic(step, int: 1, default: 0) + _Generic(&aligned, char (*)[3]: 1, default: 0), 2);
}

static void variable_lengths(int rows, int cols, int given[rows][cols]) {
  int grid[rows][cols], (*row)[cols] = grid;
  const int (*input)[cols] = (const int (*)[cols])given;
  int size = rows * cols;
  rows = cols = 1; /* The types keep their lengths. */
  memset(grid, 0, sizeof grid);
  for (int i = 0; i < 2; i++, row++)
    for (unsigned j = 0; j < sizeof *row / sizeof **row; j++)
      (*row)[j] = input[i][j] * 2;
  {
    char inner[size + 1];
    inner[size] = 5;
    size += sizeof inner + inner[size];
  }
  EXPECT(row - grid, 2);
  EXPECT(grid[1][2] + given[1][0], 16);
  EXPECT(sizeof grid + sizeof *given, 36);
  EXPECT(size, 18);
}

struct node { double other; };

static void local_types(void) {
  struct node { struct node *next; int value; } last = {0, 2}, head = {&last, 1};
  typedef struct { enum { RED = 3, BLUE } colour; } paint;
  union { float real; uint32_t bits; } pun = {1.0f};
  paint p = {RED};
  static int calls, *const to_calls = &calls;
  int (*measure[1])(const char *) = {0}, sum = 0;
  for (struct node *n = &head; n; n = n->next)
    sum += n->value;
  p.colour = BLUE;
  {
    struct node { char only; } inner = {9};
    typedef char paint;
    sum += inner.only + sizeof(paint) + head.next->value;
    p.colour += sizeof(struct node);
  }
  pun.bits += 1u << 23;
  ++*to_calls;
  measure[0] = atoi;
  EXPECT(sum + p.colour, 20);
  EXPECT(pun.real + calls + measure[0]("7"), 10);
}

int main(void) {
  int nine = 9, table[2][3] = {{1, 2, 3}, {4, 5, 6}};
  members();
  scalars(2, &nine);
  variable_lengths(2, 3, table);
  local_types();
  return failures;
}
