// One step in time, with the rod's ends insulated.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "rod.h"

void diffuse(double *next, const double *now, int n) {
#pragma omp parallel for
  for (int i = 0; i < n; i++) {
    double left = now[i > 0 ? i - 1 : i];
    double right = now[i < n - 1 ? i + 1 : i];
    next[i] = now[i] + (left - 2 * now[i] + right) / 4;
  }
}

int team_size(void) {
  int size = 0;
#pragma omp parallel reduction(+ : size)
  size++;
  return size;
}
