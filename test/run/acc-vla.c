// Variable-length arrays as locals, parameters and private copies.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// FLAGS: -fopenacc
// DEVICES: host separate

#include "Inputs/device.h"

static void smooth(int n, int m, double in[n][m], double (*out)[m]) {
  double row[m];
#pragma acc parallel loop copyin(in[0 : n][0 : m]) copyout(out[0 : n]) private(row)
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < m; j++)
      row[j] = in[i][m - 1 - j];
    for (int j = 0; j < m; j++)
      out[i][j] = row[j] + sizeof row / sizeof *row;
    who[i] = thread_id();
  }
  CHECK_SPREAD();
}

int main(int argc, char **argv) {
  int n = N * argc, m = 4 + !!argv;
  double in[n][m], out[n][m];
#pragma acc kernels
  for (int i = 0; i < n; i++) {
    who[i] = thread_id();
    for (int j = 0; j < m; j++)
      in[i][j] = i + j, out[i][j] = 0;
  }
  CHECK_SPREAD();
#pragma acc data copy(out)
  {
    smooth(n, m, in, out);
    CHECK_BY_DEVICE(out[1][0], 10, 0);
#pragma acc parallel loop collapse(2) async
    for (int i = 0; i < n; i++)
      for (int j = 0; j < m; j++)
        out[i][j] += j;
#pragma acc wait
  }
  for (int i = 0; i < n; i++)
    CHECK_EACH(out[i], m, i + 9);
  return finish();
}
