// Checks that a kernels region runs its loops and plain statements in order and keeps a dependent loop sequential.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// FLAGS: -fopenacc
// DEVICES: host separate

#include <stdio.h>
enum { LEN = 300 };
int main(void) {
  long ramp[LEN], mirrored[LEN], top = 0;
#pragma acc kernels create(ramp[0 : LEN]) copyout(mirrored[0 : LEN])
  {
#pragma acc loop independent
    for (int i = 0; i < LEN; i++) ramp[i] = i + 1;
    for (int i = 1; i < LEN; i++) ramp[i] += ramp[i - 1];
    top += ramp[LEN - 1]; /* once only; kernels copies scalars back */
#pragma acc loop
    for (int i = 0; i < LEN; i++) mirrored[i] = top - ramp[LEN - 1 - i];
  }
  if (top != 45150) { printf("top is %ld, want 45150\n", top); return 1; }
  for (int i = 0; i < LEN; i++) {
    long k = LEN - i, want = 45150 - k * (k + 1) / 2;
    if (mirrored[i] != want) { printf("mirrored[%d] is %ld, want %ld\n", i, mirrored[i], want); return 1; }
  }
  return 0;
}
