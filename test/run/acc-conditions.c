// `if`, `self` and `default` choose where a region runs and what it may use.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// FLAGS: -fopenacc
// DEVICES: host separate

#include "Inputs/device.h"
#include <openacc.h>

static int evaluations;
static int once(int value) { return evaluations++, value; }

int main(void) {
  int a[N] = {0}, away = -1, n = N;
#pragma acc data copyin(a)
  {
#pragma acc parallel loop if(once(0)) copy(a)
    for (int i = 0; i < N; i++)
      a[i] += 1;
#pragma acc kernels self(once(1))
    for (int i = 0; i < N; i++)
      a[i] += 2;
#pragma acc serial self copyout(away)
    away = acc_on_device(acc_device_not_host);
    CHECK_EQ(away, 0);
    CHECK_EACH(a, N, 3);
#pragma acc parallel loop if(once(1)) default(none) firstprivate(n) copy(who)  \
    num_gangs(once(4))
    for (int i = 0; i < n; i++)
      a[i] += 4, who[i] = thread_id();
    CHECK_SPREAD();
#pragma acc update self(a)
    CHECK_BY_DEVICE(a[0], 7, 4);
  }
  CHECK_EQ(evaluations, 4);
#pragma acc data copyin(a) if(n < 0)
  CHECK_BY_DEVICE(acc_is_present(a, sizeof a), 1, 0);

  if (n)
#pragma acc serial copyout(away)
    away = acc_on_device(acc_device_not_host);
  else
    away = 5;
  CHECK_BY_DEVICE(away, 0, 1);
#pragma acc set device_type(host)
#pragma acc serial copyin(a)
  a[0] = 77;
  CHECK_EQ(a[0], 77);
  return finish();
}
