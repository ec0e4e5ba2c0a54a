// What `check --explain` says of each loop in a device region.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// RUN: %depragma check --explain %s -- -fopenacc -fopenmp 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=remark:

int next(int);
void f(int n, int *p, const int *q, int *order) {
  int a[100], b[100], sum = 0, t = 0;
#pragma acc kernels
  {
// CHECK: :[[#@LINE+1]]:{{[0-9]+}}: remark: this loop runs in parallel: no iteration uses what another writes; 't' is private; 'sum' is a '+' reduction
    for (int i = 0; i < n; i++) {
      t = 2 * i;
      a[i] = t;
      sum += t;
    }
// CHECK: :[[#@LINE+1]]:{{[0-9]+}}: remark: this loop runs in order: iteration i reads the element of 'a' that iteration i - 1 writes
    for (int i = 1; i < n; i++)
      a[i] = a[i - 1] + 1;
// CHECK: :[[#@LINE+1]]:{{[0-9]+}}: remark: this loop runs in order: each iteration reads the value of 't' that the one before it writes
    for (int i = 0; i < n; i++) {
      b[i] = t;
      t = a[i];
    }
// CHECK: :[[#@LINE+1]]:{{[0-9]+}}: remark: this loop runs in parallel if a check at run time allows: {{.*}} no overlap among 'p', 'q'
    for (int i = 0; i < n; i++)
      p[i] = q[i];
// CHECK: :[[#@LINE+1]]:{{[0-9]+}}: remark: this loop runs in order: two iterations may write the same part of 'a'
    for (int i = 0; i < n; i++)
      a[order[i]] = i;
// CHECK: :[[#@LINE+1]]:{{[0-9]+}}: remark: this loop runs in order: it calls 'next', which may have side effects
    for (int i = 0; i < n; i++)
      a[i] = next(i);
// CHECK: :[[#@LINE+1]]:{{[0-9]+}}: remark: this loop runs in order: it is not a 'for' loop with a counter
    while (t > 0)
      t /= 2;
  }
// CHECK: :[[#@LINE+2]]:{{[0-9]+}}: remark: this loop runs in parallel: its directive says that its iterations are independent
#pragma acc parallel loop gang
  for (int i = 0; i < n; i++) {
// CHECK: :[[#@LINE+2]]:{{[0-9]+}}: remark: this loop runs in order: it is marked 'seq'
#pragma acc loop seq
    for (int k = 0; k < n; k++)
// CHECK: :[[#@LINE+2]]:{{[0-9]+}}: remark: this loop is vectorised
#pragma acc loop vector
      for (int j = 0; j < n; j++)
        p[i * n + j] += k;
  }
// CHECK: :[[#@LINE+2]]:{{[0-9]+}}: remark: this loop runs in order: it is in a 'serial' region
#pragma acc serial loop
  for (int i = 0; i < n; i++)
    p[i] = b[i];
// CHECK: :[[#@LINE+2]]:{{[0-9]+}}: remark: this loop is shared among threads: its directive says so
#pragma omp target teams loop
  for (int i = 0; i < n; i++)
    p[i] = sum;
}
