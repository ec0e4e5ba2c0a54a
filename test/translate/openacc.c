// The text for OpenACC data directives, `parallel loop` and `kernels`.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// RUN: %depragma translate --openacc %s | grep -v '^// CHECK' | FileCheck %s

void total(int n, double *a) {
  double sum = 0;
#pragma acc enter data copyin(a[0 : n])
#pragma acc parallel loop present(a[:n]) reduction(+ : sum) async(2)
  for (int i = 0; i < n; i++)
    sum += a[i];
#pragma acc wait(2)
#pragma acc update self(a[1 : 2])
#pragma acc exit data delete(a[:n]) finalize
}

void copy(int n, double *a, const double *b) {
#pragma acc kernels
  for (int i = 0; i < n; i++)
    a[i] = b[i];
}

// CHECK-LABEL: /* acc enter data copyin(a[0 : n]) */
// CHECK: DP_MAP_ENTER(&dp_on, DP_SECTION(DP_TO, a, 0, n));
// CHECK-LABEL: /* acc parallel loop
// CHECK-NEXT: dp_acc_device(DP_HERE, 1, 2);
// CHECK: DP_SECTION(DP_PRESENT, a, 0, n),
// CHECK-NEXT: DP_OBJECT(DP_TO | DP_FROM | DP_IMPLICIT, sum));
// CHECK-NEXT: DP_RUN(&dp_on, total_parallel_1, dp_gangs(DP_ALL_CORES), n, a,
// CHECK-NEXT: DP_SHARED(sum));
// CHECK-LABEL: /* acc wait(2) */
// CHECK: dp_acc_wait(&dp_on, 2);
// CHECK-LABEL: /* acc update self(a[1 : 2]) */
// CHECK: DP_MAP_UPDATE(&dp_on, DP_SECTION(DP_FROM, a, 1, 2));
// CHECK-LABEL: /* acc exit data delete(a[:n]) finalize */
// CHECK: DP_MAP_EXIT(&dp_on, DP_SECTION(DP_FINALIZE, a, 0, n));
// CHECK-LABEL: static void total_parallel_1(int n, double *a, double *dp_sum_original) {
// CHECK: dp_gang_range(0, n);
// CHECK-NEXT: for (int i =
// CHECK-NEXT: sum += a[i];
// CHECK-NEXT: dp_gang_reduce(DP_ADD,

// CHECK-LABEL: /* acc kernels */
// CHECK: dp_gangs(1)
// CHECK-LABEL: /* a loop with independent iterations */
// CHECK: DP_APART(a, 0, (dp_index)n - 1, b, 0, (dp_index)n - 1);
// CHECK: dp_parallel(copy_loop_1,
// CHECK-NEXT: dp_if ? DP_DEFAULT_THREADS : DP_ONE_THREAD
