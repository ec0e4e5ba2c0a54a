// Checks that a seq loop between a gang loop and a vector loop runs in order, with a vector reduction at each step.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// FLAGS: -fopenacc
// DEVICES: host separate

#include <stdio.h>
enum { BANKS = 6, STEPS = 5, LANES = 70 };
int main(void) {
  long state[BANKS][LANES], trace[BANKS];
  for (int b = 0; b < BANKS; b++)
    for (int l = 0; l < LANES; l++) state[b][l] = b + l;
#pragma acc parallel loop gang num_gangs(3) copy(state) copyout(trace)
  for (int b = 0; b < BANKS; b++) {
    long folded = 0;
#pragma acc loop seq
    for (int s = 1; s <= STEPS; s++) {
      long total = 0;
#pragma acc loop vector reduction(+ : total)
      for (int l = 0; l < LANES; l++) {
        state[b][l] = 2 * state[b][l] + s;
        total += state[b][l];
      }
      folded = 3 * folded + total;
    }
    trace[b] = folded;
  }
  for (int b = 0; b < BANKS; b++) {
    long total = LANES * b + LANES * (LANES - 1) / 2, want = 0;
    for (int s = 1; s <= STEPS; s++) { total = 2 * total + LANES * s; want = 3 * want + total; }
    if (trace[b] != want) { printf("bank %d: trace %ld, want %ld\n", b, trace[b], want); return 1; }
    for (int l = 0; l < LANES; l++)
      if (state[b][l] != 32 * (b + l) + 57) { printf("state[%d][%d] is %ld\n", b, l, state[b][l]); return 1; }
  }
  return 0;
}
