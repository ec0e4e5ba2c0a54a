// Each canonical loop form runs the same iterations as in serial.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Inputs/check.h"
#include <limits.h>

static unsigned long long mix(long long value) {
  return (unsigned long long)value * (unsigned long long)value + 977;
}

#define SAME(value, ...) \
  do { \
    unsigned long long serial = 0, parallel = 0; \
    for (__VA_ARGS__) serial += mix((long long)(value)); \
    _Pragma("omp parallel for num_threads(3) reduction(+ : parallel)") \
    for (__VA_ARGS__) note_thread(), parallel += mix((long long)(value)); \
    CHECK_EQ(parallel, serial); \
  } while (0)

static int global;

static void forms(int n, int step, int minus, size_t size) {
  struct wide { char bytes[24]; } cells[20], *cursor;
  int i;
  SAME(i, i = 0; i <= n; ++i);
  SAME(i, i = n; i >= -n; i--);
  SAME(i, i = n; 0 < i; --i);
  SAME(i, i = -7; n >= i; i += step);
  SAME(i, i = n; i > -7; i += minus);
  SAME(i, i = 0; i < n; i -= minus);
  SAME(i, i = n; i > 0; i = i - step);
  SAME(i, i = 0; i < n; i = step * 2 + i);
  SAME(i, i = 0; i != n; i++);
  SAME(i, i = n; -3 != i; i -= 1);
  SAME(i, i = n > 5 ? 2 : 1; i < n << 1; i += step & 6);
  SAME(i, i = n; i < n; i++);
  SAME(i, i = n; i <= n; i += 100);
  SAME(i, i = INT_MAX - 9; i < INT_MAX; i++);
  SAME(i, i = INT_MIN + 9; i > INT_MIN; i--);
  SAME(global, global = 0; global < n; global++);
  SAME(u, size_t u = size; u > 0; u--);
  SAME(u, size_t u = 0; u < size; u += (size_t)step);
  SAME(u, unsigned u = UINT_MAX - 5; u < UINT_MAX; u++);
  SAME(u, unsigned long long u = ULLONG_MAX; u > ULLONG_MAX - 9; u -= 2);
  SAME(s, short s = -300; s < 300; s += 7);
  SAME(c, char c = 'a'; c <= 'z'; c++);
  SAME(cursor - cells, cursor = cells; cursor != cells + n; cursor++);
  SAME(cursor - cells, cursor = cells + 18; cursor > cells; cursor -= step);
  SAME(p - cells, const struct wide *p = cells; p <= &cells[n]; p = p + 2);
}

int main(void) {
  forms(17, 3, -2, 11);
  CHECK_TEAM();
  forms(0, 3, -2, 0);
  return finish();
}
