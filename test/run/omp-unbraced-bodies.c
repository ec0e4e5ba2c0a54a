// Checks constructs used as the unbraced body of if, else, do, for, a case label and another construct.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include <omp.h>
#include <stdio.h>
static int pick(int mode, int *team) {
  int n = 0, again = 0;
  if (mode == 0)
#pragma omp parallel num_threads(3)
#pragma omp single
    *team = omp_get_num_threads();
  else if (mode == 1)
#pragma omp parallel for num_threads(3) reduction(+ : n)
    for (int i = 0; i < 10; i++)
      if (i % 2) n += 1; else n += 10;
  else
    switch (mode)
    case 2:
      do
#pragma omp parallel for num_threads(3)
        for (int i = 0; i < 6; i++)
          for (int j = 0; j < 2; j++)
#pragma omp critical
            n++;
      while (++again < 3);
  n += 1000; /* belongs to none of the branches */
  return n;
}
int main(void) {
  const int want[4] = {1000, 1055, 1036, 1000};
  int team = 0, bad = 0;
  for (int mode = 0; mode < 4; mode++) {
    int got = pick(mode, &team);
    if (got != want[mode]) { printf("mode %d: got %d, want %d\n", mode, got, want[mode]); bad = 1; }
  }
  if (team < 2) { printf("only %d thread\n", team); bad = 1; }
  return bad;
}
