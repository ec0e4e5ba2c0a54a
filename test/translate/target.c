// The text for `target data` around a combined `target` construct.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// RUN: %translates %s %t.c

void twice(int n, double *a) {
#pragma omp target data map(a[0 : n])
#pragma omp target teams distribute parallel for map(always, to : a[0 : n])
  for (int i = 0; i < n; i++)
    a[i] *= 2;
}

// CHECK-LABEL: /* omp target data map(a[0 : n]) */
// CHECK-NEXT: dp_omp_device(DP_HERE, 1, DP_DEFAULT_DEVICE);
// CHECK-NEXT: DP_MAP_BEGIN(&dp_on, DP_SECTION(DP_TO | DP_FROM, a, 0, n));
// CHECK-LABEL: /* omp target teams distribute parallel for
// CHECK: DP_SECTION(DP_TO | DP_ALWAYS, a, 0, n)
// CHECK-NEXT: DP_RUN(&dp_on, twice_target_1,
// CHECK: dp_map_end(&dp_on);
// CHECK-LABEL: static void twice_target_1({{int n, double \*a|double \*a, int n}}) {
// CHECK: dp_ours = dp_gang_range(0, n);
// CHECK-NEXT: dp_static_range(dp_ours.begin, dp_ours.end);
// CHECK-NEXT: for (int i =
// CHECK-NEXT: a[i] *= 2;
