// `kernels` and `auto` share out the loops that are proved independent, and no others.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// FLAGS: -fopenacc
// DEVICES: host separate

#include "Inputs/device.h"

int main(void) {
  int a[2 * N] = {0}, order[N], sum = 3, high = 0, last = 0, carried = 0;
#pragma acc kernels
  for (int i = 0; i < N; i++) {
    last = 2 * i;
    a[2 * i] = a[2 * i + 1] + last;
    order[i] = i / 2;
    sum += i;
    if (i > high)
      high = i;
    who[i] = thread_id();
  }
  CHECK_SPREAD();
  CHECK(sum == 4563 && high == N - 1 && last == 2 * N - 2);
  CHECK_EACH(a, 2 * N, at % 2 ? 0 : at);

#pragma acc kernels loop
  for (int i = 1; i < N; i++)
    a[i] = a[i - 1] + 1, who[i] = thread_id();
  CHECK_ONE_THREAD();
  CHECK_EACH(a, N, at);

#pragma acc kernels
  for (int i = 0; i < N; i++)
    a[order[i]] = i, who[i] = thread_id();
  CHECK_ONE_THREAD();
  CHECK_EACH(a, N / 2, 2 * at + 1);

#pragma acc kernels
  for (int i = 0; i < N; i++)
    a[i] = carried, carried += 2, who[i] = thread_id();
  CHECK_ONE_THREAD();
  CHECK_EACH(a, N, 2 * at);

#pragma acc kernels
  for (int i = 0; i < N; i++) {
    if (a[i] == 20)
      break;
    a[i] = -1, who[i] = thread_id();
  }
  CHECK_ONE_THREAD();
  CHECK_EACH(a, N, at < 10 ? -1 : 2 * at);

#pragma acc parallel loop auto
  for (int i = 0; i < N; i++)
    a[i] = 1, who[i] = thread_id();
  CHECK_SPREAD();
#pragma acc parallel loop auto
  for (int i = 1; i < N; i++)
    a[i] += a[i - 1], who[i] = thread_id();
  CHECK_ONE_THREAD();
  CHECK_EACH(a, N, at + 1);

  // The steps are in order, and each step's rows are not.
  static int grid[4][N][8];
#pragma acc kernels
  for (int step = 1; step < 4; step++)
    for (int i = 0; i < N; i++) {
      for (int j = 0; j < 8; j++)
        grid[step][i][j] = grid[step - 1][N - 1 - i][j] + 1;
      who[i] = thread_id();
    }
  CHECK_SPREAD();
  CHECK_EACH(grid[3][5], 8, 3);
  return finish();
}
