/* C's awkward statements, names and macros.
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */

#include "expect.h"
#include <alloca.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#define SWAP(a, b) do { __typeof__(a) t = a; a = b; b = t; } while (0)
#define LARGER(a, b) ({ __auto_type l = (a); __auto_type r = (b); l > r ? l : r; })
#define BUMP_BOTH x++; y++
#define FIELD(name) point.name + name

int depth = 100;
static jmp_buf landing;

static int jumps(int n) {
  static void *const steps[] = {&&add, &&done};
  int sum = 0, i = 0;
  switch (n % 3) {
    do {
    case 0: sum += 1; __attribute__((fallthrough));
    case 2: sum += 10; sum++;
    case 1: sum += 100;
    } while ((n -= 3) > 0);
  }
  for (;; i++) {
    if (i == 1)
      continue;
    else if (i > 3)
      break;
    switch (i) { case 2: sum += 2; break; default: sum--; }
  }
  {
  again:
    if (--i > 2)
      goto again;
  }
add:
  sum += i--;
  goto *steps[i < 0];
done:
  return sum;
}

static void macros(void) {
  struct { int x; } point = {5};
  int x = 1, y = 2, t2 = 0;
  SWAP(x, y);
  BUMP_BOTH;
  t2 = LARGER(x, y) + ({ int sum = 0; sum += x; sum += y; sum; });
  t2 += FIELD(x);
  EXPECT(t2, 16);
  EXPECT(strcmp(__func__, "macros") + sizeof __func__, 7);
}

static void names(int depth) {
  int outer = 0, *literal;
  outer += depth;
  {
    extern int depth;
    depth += 1;
    outer += depth;
  }
  {
    long names = depth, depth = names * 2;
    outer += depth + sizeof depth;
  }
  literal = (int[]){outer, 2};
  literal[1] += depth;
  EXPECT(literal[0] + literal[1], 123);
}

static void release(int **counter) { ++**counter; }
static void leave(int value) { longjmp(landing, value); }

static int frames(int count, ...) {
  va_list rest;
  int *copy, sum = 0;
  va_start(rest, count);
  copy = alloca(count * sizeof *copy);
  for (int i = 0; i < count; i++)
    copy[i] = va_arg(rest, int);
  va_end(rest);
  while (count--) {
    int *counter __attribute__((cleanup(release))) = &sum;
    *counter += copy[count];
  }
  __asm__("" : "+r"(sum));
  return sum;
}

static int unwinds(void) {
  volatile int tries = 0;
  if (setjmp(landing) < 2)
    leave(++tries);
  return tries;
}

static int old_style(c, f, n) char c; float f; int n; {
  c += f;
  if (n > 0)
    c = old_style(c, f, n - 1);
  return c;
}

int main(void) {
  EXPECT(jumps(5), 226);
  macros();
  names(3);
  EXPECT(frames(3, 10, 20, 30), 63);
  EXPECT(unwinds(), 2);
  EXPECT(old_style(1, 2.0, 2), 7);
  return failures;
}
