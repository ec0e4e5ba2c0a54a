// Directives that come from macros, hold macros, or meet `#pragma unroll`.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// FLAGS: -fopenacc -Wno-unknown-pragmas
// DEVICES: host separate

#include "Inputs/device.h"

#define ACC(text) _Pragma(#text)
#define EACH(i, n) ACC(acc parallel loop present(a)) for (int i = 0; i < (n); i++)
#define WHOLE(p) p[0 : N]
#define GANGS 4
#define AT(i) a[(i) + shift]

#if _OPENACC < 202211
#error "_OPENACC is not that of version 3.3"
#endif

int main(void) {
  int a[N + 1] = {0}, shift = 1, *p = a + 1;
  ACC(acc enter data copyin(a))
  EACH(k, N) {
    AT(k) = k;
    who[k] = thread_id();
  }
  CHECK_SPREAD();
  CHECK_BY_DEVICE(a[3], 2, 0);
#pragma acc parallel loop num_gangs(GANGS) present(WHOLE(p))
  for (int i = 0; i < N; i++) {
#pragma unroll
    for (int j = 0; j < 4; j++)
      AT(i) += j;
  }
#pragma acc parallel loop
#pragma unroll 2
  for (int i = 0; i < N; i++)
    p[i]++, who[i] = thread_id();
  CHECK_SPREAD();
#pragma acc kernels
  {
#pragma unroll 2
    for (int i = 0; i < N; i++)
      AT(i)++, who[i] = thread_id();
  }
  CHECK_SPREAD();
  ACC(acc exit data copyout(a))
  CHECK_EACH(p, N, at + 8);
  return finish();
}
