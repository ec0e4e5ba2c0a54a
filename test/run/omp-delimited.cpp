// Delimited metadirectives, and the forms of `declare simd`.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// THREADS: 3

#include "Inputs/check.h"

#pragma omp declare simd uniform(a, n) aligned(a : 4) linear(i : n) simdlen(4)
#pragma omp declare simd linear(ref(sum)), linear(val(i)) inbranch
#pragma omp declare simd linear(sum : ref) linear(i : step(2), val) notinbranch
int element(const int *a, int i, int n, int &sum) { return a[i] + n + sum; }

static int visits(bool many) {
  int count = 0;
#pragma omp begin metadirective when(user = {condition(many)} : parallel)
  note_thread();
#pragma omp atomic
  count += 1;
#pragma omp begin metadirective when(construct = {parallel} : single)
  const int ten = 10;
#pragma omp atomic
  count += ten;
#pragma omp end metadirective
#pragma omp end metadirective
  return count;
}

int main() {
  CHECK_EQ(visits(true), 13);
  CHECK_TEAM();
  CHECK_EQ(visits(false), 11);

  int a[] = {1, 2, 3, 4, 5, 6}, sum = 0, zero = 0;
#pragma omp begin metadirective otherwise(parallel for reduction(+ : sum))
  for (int i = 0; i < 6; i++) {
    note_thread();
    sum += element(a, i, 1, zero);
  }
#pragma omp end metadirective
  CHECK_TEAM();
  CHECK_EQ(sum, 27);
  return finish();
}
