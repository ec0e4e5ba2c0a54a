// Atomic reads, writes, updates and captures among gangs.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// FLAGS: -fopenacc
// DEVICES: host separate

#include "Inputs/device.h"

int main(void) {
  int next = 0, taken[N] = {0}, flag = 0, bins[3] = {0};
  double total = 0;
#pragma acc parallel loop copy(next, total, flag)
  for (int i = 0; i < N; i++) {
    int mine, seen;
#pragma acc atomic capture
    mine = next++;
#pragma acc atomic write
    flag = 1;
#pragma acc atomic read
    seen = flag;
    taken[mine] += seen;
    for (int j = 0; j < 300; j++) {
#pragma acc atomic
      total += 0.5;
#pragma acc atomic update
      bins[j % 3] = 1 + bins[j % 3];
    }
    who[i] = thread_id();
  }
  CHECK_SPREAD();
  CHECK(next == N && flag == 1 && total == 150 * N);
  CHECK_EACH(taken, N, 1);
  CHECK_EACH(bins, 3, 100 * N);

#pragma acc kernels loop independent
  for (int i = 0; i < N; i++) {
    int mine;
#pragma acc atomic capture
    {
      next -= 1;
      mine = next;
    }
    taken[mine]++, who[i] = thread_id();
  }
  CHECK_SPREAD();
  CHECK_EACH(taken, N, 2);
  return finish();
}
