// y = a * x + y, with OpenACC.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include <stdio.h>
#include <stdlib.h>

int main(void) {
  enum { N = 4096 };
  float *x = malloc(N * sizeof *x), *y = malloc(N * sizeof *y);
  for (int i = 0; i < N; i++) {
    x[i] = i;
    y[i] = 1;
  }
#pragma acc parallel loop copyin(x[0 : N]) copy(y[0 : N])
  for (int i = 0; i < N; i++)
    y[i] += 2 * x[i];

  int gangs = 0;
#pragma acc parallel num_gangs(2) reduction(+ : gangs)
  gangs++;
  printf("last: %.0f, gangs: %d\n", y[N - 1], gangs);
  free(x);
  free(y);
}
