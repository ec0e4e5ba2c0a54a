// Jumps inside constructs, and constructs in odd positions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Inputs/check.h"

static int in_switch(int which) {
  int sum = 0;
  switch (which) {
  case 0:
#pragma omp parallel num_threads(2) reduction(+ : sum)
    sum += 1;
    break;
  default:
#pragma omp parallel for num_threads(2) reduction(+ : sum)
    for (int i = 0; i < 6; i++)
      switch (i % 3) {
      case 0: continue;
      case 1: sum += 10; break;
      default: sum += 100;
      }
  }
  return sum;
}

int main(void) {
  int sum = 0, rounds = 0, last = -1;
again:
#pragma omp parallel for num_threads(2) reduction(+ : sum) lastprivate(last)
  for (int i = 0; i < 8; i++) {
    note_thread();
    last = i;
    if (i % 2)
      continue;
    for (int j = 0;; j++) {
      if (j == i)
        goto found;
      if (j == 3)
        break;
    }
    continue;
  found:
    sum++;
  }
  if (++rounds < 2)
    goto again;
  CHECK_TEAM();
  CHECK(sum == 4 && last == 7);

#pragma omp parallel num_threads(2)
  if (omp_get_thread_num() == 0)
#pragma omp critical
    sum += 1;
  else
#pragma omp critical
    do sum += 10; while (0);
  CHECK_EQ(sum, 15);

  if (sum < 0)
#pragma omp parallel
#pragma omp master
    sum = 0;
  else
    sum = ({
      int inner = 0;
#pragma omp parallel num_threads(3) reduction(+ : inner)
      inner++;
      inner;
    });
  CHECK_EQ(sum, 3);
  CHECK(in_switch(0) == 2 && in_switch(1) == 220);
  return finish();
}
