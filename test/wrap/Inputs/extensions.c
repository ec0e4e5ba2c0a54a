/* Attributes, pragmas and GNU C's extensions, used across statements.
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */

#include "expect.h"
#include <stddef.h>
#include <string.h>

#pragma pack(push, 1)
static void packing(void) {
  struct tight { char tag; int value; } outer = {1, 2};
  size_t size = 0;
  {
    struct { char tag; long value; } inner = {3, 4};
    size = sizeof inner + offsetof(struct tight, value);
    outer.value += inner.value;
  }
  EXPECT(size + sizeof outer + outer.value, 21);
}
#pragma pack(pop)

static void attributes(void) {
  typedef int __attribute__((may_alias)) any_int;
  typedef long __attribute__((aligned(1))) loose_long;
  typedef int __attribute__((mode(QI))) tiny;
  enum __attribute__((packed)) { OFF, ON } state = OFF;
  int wide __attribute__((aligned(128))) = 1;
  int __attribute__((vector_size(8))) pair = {1, 2};
  unsigned __attribute__((mode(HI))) half = 65535;
  char bytes[16] = {0};
  float real = 1;
  any_int *view = (any_int *)&real;
  loose_long *loose = (loose_long *)(bytes + 1);
  tiny small = 127;
  *view += 1 << 23;
  *loose = -1;
  small += 2;
  half += 3;
  pair += pair;
  state = ON;
  EXPECT(real + bytes[8] + small + half + pair[1], -120);
  EXPECT(sizeof state + state + _Alignof(loose_long), 3);
  EXPECT(__alignof__(wide) + (size_t)&wide % 128, 128);
}

struct message { int length; char text[]; };
static int add(int a, int b) { return a + b; }

static void declarators(int n, int row[static restrict 2], int op(int, int), const char *const names[]) {
  static struct message hello = {2, "hi"};
  static const int *const self = (const int *)&self;
  int (*(*table)[1])(int, int) = &(int (*[1])(int, int)){op};
  int ranges[] = {[0 ... 2] = 1, [4] = 2}, none[0];
  struct {} empty, other;
  __typeof__(*row + 1L) sum = 0;
  __auto_type first = &names[0];
  int later(int);
  hello.text[1] = 'o';
  sum += (*table)[0](row[0], op(row[1], n)) ?: 99;
  row++;
  other = empty;
  switch (sum) {
  case 1 ... 9:
    sum += sizeof ranges + sizeof none + sizeof other;
  }
  sum += later(*row) + strlen(*first);
  EXPECT(sum, 33);
  EXPECT(strcmp(hello.text, "ho") + (self != (const int *)&self), 0);
  EXPECT(__builtin_types_compatible_p(__typeof__(ranges), int[5]), 1);
}
int later(int n) { return n * n; }

static void variable_types(int n) {
  typedef short line[n++];
  line a, b[2], *p = b;
  char cube[2][n][n + 1], (*planes[2])[n][n + 1] = {cube, cube + 1};
  int (*(*indirect))[n] = 0, size = 0;
  n = 100;
  a[1] = 7;
  p[1][1] = a[1];
  (*planes[1])[1][2] = 9;
  {
    line c;
    __typeof__(cube[0]) d;
    size = sizeof c + sizeof d + sizeof(line);
  }
  size += sizeof **indirect;
  EXPECT(size + b[1][1] + cube[1][1][2], 48);
}

static inline __attribute__((always_inline)) int inlined(int n) {
  __label__ done;
  static __thread int calls;
  calls++;
  if (n < 0)
    goto done;
  n += calls;
done:
  return n;
}

int main(void) {
  int row[2] = {1, 2};
  const char *const names[] = {"abc"};
  packing();
  attributes();
  declarators(3, row, add, names);
  variable_types(2);
  EXPECT(inlined(-1), -1);
  EXPECT(inlined(5), 7);
  return failures;
}
