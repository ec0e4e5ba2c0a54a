// `OMP_TARGET_OFFLOAD` and `OMP_DEFAULT_DEVICE` keep regions on the host.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// DEVICES: host separate

#include "Inputs/device.h"

// RUN: %depragma-cc -fopenmp %s -o %t
// DEFINE: %{run} = env DEPRAGMA_DEVICE=separate OMP_NUM_THREADS=2
// RUN: %{run} OMP_TARGET_OFFLOAD=mandatory %t
// RUN: %{run} OMP_TARGET_OFFLOAD=disabled %t stays
// RUN: %{run} OMP_DEFAULT_DEVICE=1 %t stays

int main(int argc, char **argv) {
  int a[N] = {0}, stays = argc > 1 && strcmp(argv[1], "stays") == 0;
#pragma omp target teams distribute parallel for map(to : a)
  for (int i = 0; i < N; i++)
    a[i] = 1, who[i] = thread_id();
  CHECK_SPREAD();
  CHECK_BY_DEVICE(a[0], 1, stays);
  return finish();
}
