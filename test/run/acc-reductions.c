// Reductions with each operator, of arrays and complex numbers, and at each level.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// FLAGS: -fopenacc
// DEVICES: host separate

#include "Inputs/device.h"
#include <complex.h>

int main(void) {
  int sum = 1, less = 0, high = -5, low = 500, all = 1, any = 0;
  unsigned both = ~0u, either = 0, odd = 0;
  double product = 3;
  double complex turn = 1;
#pragma acc parallel loop reduction(+ : sum, turn) reduction(- : less)         \
    reduction(max : high) reduction(min : low) reduction(&& : all)             \
    reduction(|| : any) reduction(& : both) reduction(| : either)              \
    reduction(^ : odd) reduction(* : product)
  for (int i = 0; i < N; i++) {
    sum += i, less -= i, turn += 1 + 2 * I;
    high = -i - 1 > high ? -i - 1 : high;
    low = i + 7 < low ? i + 7 : low;
    all = all && i < N, any = any || i == 70;
    both &= i | 256, either |= i, odd ^= i + 1;
    product *= i % 32 ? 1 : 2;
    who[i] = thread_id();
  }
  CHECK_SPREAD();
  CHECK(sum == 4561 && less == -4560 && high == -1 && low == 7 && all && any);
  CHECK(both == 256 && either == 127 && odd == N && product == 24);
  CHECK(turn == N + 1 + 2 * N * I);

  int bins[4] = {1, 1, 1, 1}, store[6] = {0}, *part = store;
#pragma acc parallel loop reduction(+ : bins, part[2 : 3])
  for (int i = 0; i < N; i++)
    bins[i % 4]++, part[2 + i % 3]++;
  CHECK_EACH(bins, 4, N / 4 + 1);
  CHECK_EACH(store, 6, at >= 2 && at < 5 ? N / 3 : 0);

  int gangs = 10;
#pragma acc parallel num_gangs(7) reduction(+ : gangs)
  gangs++;
  CHECK_EQ(gangs, 17);

  long total = 5;
#pragma acc parallel copy(total)
#pragma acc loop gang reduction(+ : total)
  for (int i = 0; i < N; i++)
#pragma acc loop vector reduction(+ : total)
    for (int j = 0; j < 10; j++)
      total += j;
  CHECK_EQ(total, 5 + 45 * N);

  // The result goes to the copy that is present.
  total = 0;
#pragma acc data copy(total)
  {
#pragma acc parallel loop reduction(+ : total)
    for (int i = 0; i < N; i++)
      total++;
    CHECK_BY_DEVICE(total, N, 0);
  }
  CHECK_EQ(total, N);
  return finish();
}
