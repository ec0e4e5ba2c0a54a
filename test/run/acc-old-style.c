// Counters and temporaries that are declared at the top of the function.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// FLAGS: -fopenacc -std=c99
// DEVICES: host separate

#include "Inputs/device.h"

static void multiply(int n, double a[N][N], double *x, double *y) {
  int i, j;
  double sum;
#pragma acc parallel loop pcopyin(a[:n][:N], x[:n]) pcopyout(y[:n])
  for (i = 0; i < n; i++) {
    sum = 0;
    for (j = 0; j < n; j++)
      sum += a[i][j] * x[j];
    y[i] = sum;
    who[i] = thread_id();
  }
  CHECK_SPREAD();
#pragma acc kernels present_or_copyin(a[:n][:N]) present_or_copy(y[:n])
  for (i = 0; i < n; i++) {
    sum = 0;
    for (j = 0; j < n; j++)
      sum += a[i][j];
    y[i] += sum;
    who[i] = thread_id();
  }
  CHECK_SPREAD();
  CHECK(i == n && j == n && sum == n * (n - 1));
}

int main(void) {
  static double a[N][N], x[N], y[N];
  register int i;
  int j;
#pragma acc data
#pragma acc parallel loop collapse(2) pcreate(y)
  for (i = 0; i < N; i++)
    for (j = 0; j < N; j++)
      a[i][j] = i;
  for (i = 0; i < N; i++)
    x[i] = 2;
  multiply(N, a, x, y);
  CHECK_EACH(y, N, 3 * N * at);
  return finish();
}
