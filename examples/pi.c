// Finds pi as the area under 4 / (1 + x * x), from 0 to 1.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include <omp.h>
#include <stdio.h>

static double integrate(long steps) {
  double width = 1.0 / steps;
  double sum = 0;
#pragma omp parallel for reduction(+ : sum)
  for (long i = 0; i < steps; i++) {
    double x = (i + 0.5) * width; // the middle of this strip
    sum += 4 / (1 + x * x);
  }
  return sum * width;
}

int main(void) {
  double pi = integrate(100000000);
  printf("pi is %.10f, by %d threads\n", pi, omp_get_max_threads());
  return 0;
}
