// Regions in inline, variadic and oddly declared functions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// FLAGS: -std=c11 -Wpedantic

#include "Inputs/check.h"
#include <stdarg.h>

inline int external_inline(int n) {
  int sum = 0;
#pragma omp parallel for num_threads(2) reduction(+ : sum) schedule(dynamic)
  for (int i = 0; i < n; i++)
    sum += omp_get_num_threads();
  return sum;
}
extern int external_inline(int n);

static inline int never_called(void) {
  int sum = 0;
#pragma omp parallel reduction(+ : sum)
  sum++;
  return sum;
}
int (*const keep)(void) = never_called;

static int variadic(int count, ...) {
  int sum = 0;
  va_list arguments;
  va_start(arguments, count);
#pragma omp parallel num_threads(2)
  {
    note_thread();
#pragma omp for
    for (int i = 0; i < count; i++)
#pragma omp critical
      sum += va_arg(arguments, int);
  }
  va_end(arguments);
  return sum;
}

static int rows[2][3];
/** The comment and the attribute stay with the function. */
__attribute__((noinline)) static int (*returns_row(int at))[3] {
#pragma omp parallel for
  for (int i = 0; i < 3; i++)
    rows[at][i] = i;
  return rows + at;
}

static struct result { int size; } defines_its_result(void) {
  struct result result = {0};
#pragma omp parallel num_threads(2)
#pragma omp master
  result = (struct result){omp_get_num_threads()};
  return result;
}

int main(void) {
  CHECK_EQ(external_inline(5), 10);
  CHECK_EQ(variadic(3, 1, 20, 300), 321);
  CHECK_TEAM();
  CHECK_EQ((*returns_row(1))[2], 2);
  CHECK_EQ(defines_its_result().size, 2);
  return finish();
}
