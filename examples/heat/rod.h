// Heat in a rod. The header has a directive of its own.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ROD_H
#define ROD_H

void diffuse(double *next, const double *now, int n);
int team_size(void);

static inline double total_heat(const double *rod, int n) {
  double sum = 0;
#pragma omp parallel for reduction(+ : sum)
  for (int i = 0; i < n; i++)
    sum += rod[i];
  return sum;
}

#endif
