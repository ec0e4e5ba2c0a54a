// K&R definitions, implicit int, register and undeclared functions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// FLAGS: -std=gnu99 -w -Wno-implicit-int -Wno-implicit-function-declaration

#include "Inputs/check.h"

static scaled(cells, n, factor, bias)
register int *cells;
float factor;
char bias;
{
  register i, sum = 0;
  register double half = 0.5;
#pragma omp parallel for num_threads(2) reduction(+ : sum)
  for (i = 0; i < n; i++) {
    note_thread();
    sum += cells[i] * factor * half + bias + undeclared(i);
  }
  return sum;
}

static int written(register int parameter) {
  register int local = 1, other = 2;
  auto int automatic = 3;
#pragma omp parallel num_threads(2)
#pragma omp single
  {
    local += parameter;
    parameter = other + automatic;
  }
  return local * parameter;
}

int undeclared(value) { return value; }

main() {
  int cells[] = {1, 2, 3, 4};
  CHECK_EQ(scaled(cells, 4, 4.0, 1), 30);
  CHECK_TEAM();
  CHECK_EQ(written(3), 20);
  return finish();
}
