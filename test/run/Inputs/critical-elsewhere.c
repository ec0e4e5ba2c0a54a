// The other half of critical-across-files.c.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

extern volatile int named, unnamed;
void add_slowly(volatile int *counter);

void add_elsewhere(void) {
#pragma omp critical(tally)
  add_slowly(&named);
#pragma omp critical
  add_slowly(&unnamed);
}
