// Regions whose braces or loop headers are split over #if.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Inputs/check.h"

#define FAST 1

static int split_braces(void) {
  int sum = 0;
#ifdef _OPENMP
#pragma omp parallel num_threads(2) reduction(+ : sum)
  {
    int me = omp_get_thread_num();
#else
  int me = 0;
#endif
    note_thread();
    sum += me + 1;
#ifdef _OPENMP
  }
#endif
  return sum;
}

static int two_headers(int n) {
  int sum = 0;
#if FAST
#pragma omp parallel for num_threads(2) reduction(+ : sum)
  for (int i = 0; i < n; i += 2) {
#else
  for (int i = 0; i < n; i++) {
#endif
    sum += i;
  }
  return sum;
}

static int header_after_directive(int n) {
  int sum = 0;
#pragma omp parallel for num_threads(2) reduction(+ : sum)
#if !FAST
  for (int i = 0; i < n; i++)
#else
  for (int i = n; i > 0; i--)
#endif
    sum += i;
  return sum;
}

#if FAST
static int two_signatures(int n) {
#else
static long two_signatures(long n) {
#endif
  int sum = 0;
#pragma omp parallel num_threads(2) reduction(+ : sum)
  sum += n;
#if FAST
  return sum;
}
#else
  return -sum;
}
#endif

int main(void) {
  CHECK_EQ(split_braces(), 3);
  CHECK_TEAM();
  CHECK_EQ(two_headers(7), 12);
  CHECK_EQ(header_after_directive(4), 10);
  CHECK_EQ(two_signatures(4), 8);
  return finish();
}
