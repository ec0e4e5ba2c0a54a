// A `kernels` loop reaches members, references and errno as one thread would.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// FLAGS: -fopenacc -Wno-depragma-dependence
// THREADS: 1 3

#include "Inputs/device.h"
#include <algorithm>
#include <cerrno>
#include <cmath>

struct Counter {
  int n, sum;
  void shrink(int *a) {
#pragma acc kernels
    for (int i = 0; i < n; i++) {
      a[0 * i] = 2;
      who[i] = thread_id();
    }
  }
  void add(const int *a, int stride) {
#pragma acc kernels
    for (int i = 0; i < 8; i++) {
      sum += a[i * stride];
      who[i] = thread_id();
    }
  }
};

static void add(int &sum, const int *a, int stride) {
#pragma acc kernels
  for (int i = 0; i < 8; i++) {
    sum += a[i * stride];
    who[i] = thread_id();
  }
}

static int current;
static int twice_current() { return 2 * current; }

int main() {
  int ones[N];
  std::fill(ones, ones + N, 1);
  Counter counter = {N, 1};
  counter.shrink(&counter.n);
  CHECK(who[1] && !who[2]);
  CHECK_ONE_THREAD();
  counter.add(&counter.sum, 0);
  CHECK_ONE_THREAD();
  add(counter.sum, &counter.sum, 0);
  CHECK_ONE_THREAD();
  add(counter.sum, ones, 1);
  CHECK_SPREAD();
  CHECK_EQ(counter.sum, 65536 + 8);

  // The callee and the pointer must see what the iteration has set.
  int mark = 0, seen[N] = {};
  const int *of_mark = &mark;
#pragma acc kernels loop independent
  for (int i = 0; i < N; i++)
    if (i == 5) {
      mark = 7;
      seen[i] = mark + *of_mark;
    }
#pragma acc kernels loop independent
  for (int i = 0; i < N; i++)
    if (i == 6) {
      current = 4;
      seen[i] = current + twice_current();
    }
  CHECK(seen[5] == 14 && seen[6] == 12);

  static double values[N], roots[N];
  values[N - 1] = -1;
  errno = 0;
#pragma acc kernels
  for (int i = 0; i < N; i++) {
    roots[i] = std::sqrt(values[i]);
    who[i] = thread_id();
  }
  CHECK_EQ(errno, EDOM);
  CHECK_SPREAD();

  double keeps = -5, forgets = -5;
  values[0] = 9;
  values[N / 2] = roots[N - 1];
#pragma acc kernels
  for (int i = 0; i < N; i++) {
    keeps = std::max(keeps, values[i]);
    who[i] = thread_id();
  }
  CHECK_SPREAD();
#pragma acc kernels
  for (int i = 0; i < N; i++)
    forgets = std::max(values[i], forgets);
  CHECK(keeps == 9 && forgets == 0);
  return finish();
}
