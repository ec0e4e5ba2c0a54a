// Spreads some heat out, and shows that none is lost.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "rod.h"
#include <stdio.h>

enum { LENGTH = 1000, STEPS = 50 };

int main(void) {
  static double rod[2][LENGTH] = {{100}};
  for (int step = 0; step < STEPS; step++)
    diffuse(rod[(step + 1) % 2], rod[step % 2], LENGTH);
  printf("heat: %.3f, threads: %d\n", total_heat(rod[STEPS % 2], LENGTH),
         team_size());
}
