// A null pointer stays null on a device, beside mapped variables.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// DEVICES: host separate

#include "Inputs/device.h"

int main(void) {
  int *none = 0, nulls = 0, step = 1;
#pragma omp target teams distribute map(to : step) reduction(+ : nulls)
  for (int i = 0; i < N; i++)
    nulls += none ? 0 : step, who[i] = thread_id();
  CHECK_SPREAD();
  CHECK_EQ(nulls, N);
  return finish();
}
