// Structured data clauses, and what `update` does and its absence does not.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// FLAGS: -fopenacc
// DEVICES: host separate

#include "Inputs/device.h"
#include <openacc.h>

static void add(int n, int *to, const int *from) {
#pragma acc parallel loop present(to[:n], from[:n])
  for (int i = 0; i < n; i++)
    to[i] += from[i], who[i] = thread_id();
  CHECK_SPREAD();
}

int main(void) {
  int a[N] = {0}, b[N], fresh[N] = {0}, seen = 0;
  for (int i = 0; i < N; i++)
    b[i] = i;
#pragma acc data copy(a) copyin(readonly : b) create(fresh)
  {
    add(N, a, b);
    CHECK_BY_DEVICE(a[5], 5, 0);
#pragma acc update self(a[4 : 2])
    CHECK_EQ(a[5], 5);
    CHECK_BY_DEVICE(a[6], 6, 0);
#pragma acc update host(a) if(seen)
    CHECK_BY_DEVICE(a[6], 6, 0);
    // Data that is present already is not copied again, in or out.
#pragma acc data copy(a[:N])
    add(N, a, b);
    CHECK_BY_DEVICE(a[5], 10, 5);
#pragma acc serial copyout(seen)
    seen = fresh[3];
    if (!is_gpu()) // Its fresh memory may hold anything.
      CHECK_BY_DEVICE(seen, 0, -1);
    fresh[3] = 8;
#pragma acc update device(fresh[3])
#pragma acc serial copyout(seen)
    seen = fresh[3];
    CHECK_EQ(seen, 8);
  }
  CHECK_EACH(a, N, 2 * at);
  CHECK_BY_DEVICE(acc_is_present(a, sizeof a), 1, 0);
#pragma acc update self(a) if_present

  // The bounds are those at the start.
  int n = N, *p = a;
#pragma acc data copy(p[0 : n]) no_create(b)
  {
    CHECK_BY_DEVICE(acc_is_present(b, sizeof b), 1, 0);
#pragma acc parallel loop
    for (int i = 0; i < n; i++)
      p[i] = 7;
    n = 1, p = NULL;
  }
  CHECK_EACH(a, N, 7);

#pragma acc parallel loop copyout(zero : a)
  for (int i = 0; i < N; i += 2)
    a[i] = 1;
  CHECK_BY_DEVICE(a[1], 7, 0);
  return finish();
}
