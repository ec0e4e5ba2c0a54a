// Checks the defaults of acc parallel: scalars are firstprivate, while structs and arrays are copied on every launch.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// FLAGS: -fopenacc
// DEVICES: host separate

#include <stdio.h>
struct affine { int scale, shift; };
int main(void) {
  struct affine f = {2, 1};
  int out[16], bias = 10, launches[1] = {0};
  for (int round = 0; round < 3; round++) {
    f.scale = round + 2;
#pragma acc parallel num_gangs(1)
    {
      bias += 5;
      launches[0]++;
      f.shift += 1;
#pragma acc loop vector
      for (int i = 0; i < 16; i++) out[i] = f.scale * i + f.shift + bias;
    }
    if (bias != 10 || launches[0] != round + 1 || f.shift != round + 2) {
      printf("round %d: scalar %d (10), array %d (%d), member %d (%d)\n",
             round, bias, launches[0], round + 1, f.shift, round + 2);
      return 1;
    }
    for (int i = 0; i < 16; i++)
      if (out[i] != (round + 2) * (i + 1) + 15) { printf("round %d: out[%d] is %d\n", round, i, out[i]); return 1; }
  }
  return 0;
}
