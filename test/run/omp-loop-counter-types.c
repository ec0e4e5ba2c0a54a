// Checks that loops run exactly their serial iterations for unsigned, narrow, pointer and very wide counters.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include <limits.h>
#include <omp.h>
#include <stdio.h>
static int bad;
static void expect(const char *what, long long got, long long want) {
  if (got != want) { printf("%s: got %lld, want %lld\n", what, got, want); bad = 1; }
}
int main(void) {
  long limit = 37;
  int cells[10] = {3, 1, 4, 1, 5, 9, 2, 6, 5, 3}, team = 0;
  long long up = 0, down = 0, narrow = 0, wide = 0, walked = 0, empty = 0;
  unsigned u;
#pragma omp parallel num_threads(4)
  {
#pragma omp single
    team = omp_get_num_threads();
#pragma omp for reduction(+ : up) schedule(static)
    for (u = 2; u < limit; u = u + 1) up += u;
#pragma omp for reduction(+ : down) schedule(dynamic, 2)
    for (unsigned long d = 21; d > 0; d -= 3) down += (long long)d;
#pragma omp for reduction(+ : narrow)
    for (unsigned char c = 200; 250 >= c; c = 5 + c) narrow += c;
#pragma omp for reduction(+ : wide)
    for (long long w = INT_MAX; w < 4LL * INT_MAX; w += INT_MAX) wide += w / INT_MAX;
#pragma omp for reduction(+ : walked)
    for (int *p = cells + 1; p < cells + 10; ++p) walked += *p;
#pragma omp for reduction(+ : empty)
    for (unsigned e = 50; e < (unsigned)limit; e++) empty++;
  }
  expect("more than one thread", team > 1, 1);
  expect("unsigned counter, long bound", up, 665);
  expect("unsigned countdown", down, 84);
  expect("byte counter, reversed test", narrow, 2475);
  expect("counter beyond 32 bits", wide, 6);
  expect("pointer counter", walked, 36);
  expect("start beyond bound", empty, 0);
  return bad;
}
