// Floating-point reductions in simd loops vectorise under both compilers.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// RUN: %translates %s %t.c
// RUN: %runs %t.c
// DEFINE: %{build} = %depragma-cc -fopenmp -O2 -fno-inline -c %s -o %t.o
// RUN: %{build} -fopt-info-vec-optimized 2>&1 | FileCheck %s --check-prefix=GCC
// RUN: env DEPRAGMA_CC=%clang %{build} -Rpass=loop-vectorize 2> %t.remarks
// RUN: grep -c "remark: vectorized loop" %t.remarks | grep -x 2

#include "expect.h"

float dot(const float *a, const float *b, int n) {
  float sum = 0;
#pragma omp simd reduction(+ : sum)
  for (int i = 0; i < n; i++)
    sum += a[i] * b[i];
  return sum;
}

double total(const double *a, int n) {
  double sum = 0;
#pragma omp parallel for simd reduction(+ : sum)
  for (int i = 0; i < n; i++)
    sum += a[i];
  return sum;
}

int main(void) {
  const float a[9] = {1, 2, 3, 4, 5, 6, 7, 8, 9};
  const double b[9] = {1, 2, 3, 4, 5, 6, 7, 8, 9};
  EXPECT(dot(a, a, 9) == 285 && total(b, 9) == 45);
}

// CHECK-LABEL: float dot(
// CHECK: DP_SIMD(reduction(+ : sum))
// CHECK-NEXT: for (int i = 0; i < n; i++)
// CHECK-LABEL: static void total_parallel_1(void *dp_arg) {
// CHECK: DP_SIMD(reduction(+ : sum))
// CHECK-NEXT: for (int i =

// GCC-DAG: simd.c:{{(15|16|17)}}:{{.*}} loop vectorized
// GCC-DAG: simd.c:{{(23|24|25)}}:{{.*}} loop vectorized
