// Checks that min, max, product and bitwise reductions start from the right identity for each type, idle threads included.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include <omp.h>
#include <stdio.h>
static int bad;
static void expect(const char *what, long double got, long double want) {
  if (got != want) { printf("%s: got %Lg, want %Lg\n", what, got, want); bad = 1; }
}
int main(void) {
  double warmest = -900;
  float lowest = 1e30f;
  long long peak = -(1LL << 60);
  unsigned long long least = ~0ULL, mask = ~0ULL;
  signed char tiny = -120;
  int product = 5, team = 0;
#pragma omp parallel for num_threads(5) reduction(max : warmest, peak, tiny) \
    reduction(min : lowest, least) reduction(& : mask) reduction(* : product)
  for (int i = 1; i <= 3; i++) {
    if (i == 1) team = omp_get_num_threads();
    if (-2.5 * i > warmest) warmest = -2.5 * i;
    if (-(1LL << 40) * i > peak) peak = -(1LL << 40) * i;
    if (-30 * i > tiny) tiny = (signed char)(-30 * i);
    if (4096.0f * i < lowest) lowest = 4096.0f * i;
    if ((1ULL << 63) + i < least) least = (1ULL << 63) + i;
    mask &= ~(1ULL << i);
    product *= i + 1;
  }
  expect("more than one thread", team > 1, 1);
  expect("max of negative doubles", warmest, -2.5);
  expect("max of 64-bit negatives", peak, -(1LL << 40));
  expect("max of signed chars", tiny, -30);
  expect("min of floats", lowest, 4096);
  expect("min of 64-bit unsigned, less 2^63", least - (1ULL << 63), 1);
  expect("bits cleared by and", ~mask, 14);
  expect("product", product, 120);
  return bad;
}
