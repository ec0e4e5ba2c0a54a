// Both families in one function, and OpenMP threads that launch OpenACC regions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// FLAGS: -fopenacc -fopenmp
// DEVICES: host separate

#include "Inputs/device.h"

int main(void) {
  static int rows[4][N], shared[N];
  int sums[4] = {0};
#pragma omp parallel for
  for (int i = 0; i < N; i++)
    shared[i] = i;
#pragma acc parallel loop
  for (int i = 0; i < N; i++)
    shared[i] *= 2, who[i] = thread_id();
  CHECK_SPREAD();

#pragma omp parallel for num_threads(4)
  for (int t = 0; t < 4; t++) {
    int *mine = rows[t], sum = 0;
    note_thread();
#pragma acc data copy(mine[:N]) copyin(shared)
    {
      for (int round = 0; round < 50; round++) {
#pragma acc parallel loop async(t)
        for (int i = 0; i < N; i++)
          mine[i] += shared[i] + t;
      }
#pragma acc wait(t)
      CHECK_BY_DEVICE(mine[1], 50 * (2 + t), 0);
#pragma acc kernels
      for (int i = 0; i < N; i++)
        sum += mine[i];
    }
    sums[t] = sum;
  }
  CHECK_TEAM();
  CHECK_EACH(sums, 4, 50 * N * (N - 1 + at));

  // The two families have one table of what is present.
#pragma acc data copy(shared)
  {
#pragma omp target teams loop
    for (int i = 0; i < N; i++)
      shared[i] = 1;
    CHECK_BY_DEVICE(shared[3], 1, 6);
  }
  CHECK_EACH(shared, N, 1);
  return finish();
}
