// Members, pointers in structs, and arrays of pointers are attached and detached.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// FLAGS: -fopenacc
// DEVICES: host separate

#include "Inputs/device.h"

struct field {
  int n;
  double *values;
  struct {
    double weights[4];
  } inner;
};

static void scale(struct field *f) {
#pragma acc parallel loop present(f[0 : 1])
  for (int i = 0; i < f->n; i++)
    f->values[i] *= f->inner.weights[1], who[i] = thread_id();
  CHECK_SPREAD();
}

int main(void) {
  double values[N];
  struct field s = {N, values, {{1, 2, 3, 4}}}, *p = &s;
#pragma acc parallel loop copyout(s.values[0 : s.n])
  for (int i = 0; i < N; i++)
    s.values[i] = i;
  CHECK_EACH(values, N, at);

#pragma acc data copy(s, s.values[0 : s.n])
  {
    scale(&s);
    CHECK_BY_DEVICE(values[1], 2, 1);
    s.inner.weights[1] = 5;
#pragma acc update device(p->inner.weights[1 : 1])
    scale(&s);
  }
  CHECK(s.values == values);
  CHECK_EACH(values, N, 10 * at);

#pragma acc enter data copyin(values)
#pragma acc enter data copyin(p[:1])
#pragma acc enter data attach(p->values)
  scale(p);
  CHECK_BY_DEVICE(values[1], 50, 10);
#pragma acc exit data detach(p->values)
#pragma acc exit data copyout(p[:1], values)
  CHECK(s.values == values);
  CHECK_EACH(values, N, 50 * at);

  int *table[N], **rows = table, m = 5;
  for (int i = 0; i < N; i++)
    rows[i] = calloc(m, sizeof(int));
#pragma acc data copy(rows[0 : N][0 : m])
  {
#pragma acc parallel loop
    for (int i = 0; i < N; i++)
      for (int j = 0; j < m; j++)
        rows[i][j] += i + j;
    CHECK_HEAP_BY_DEVICE(rows[2][3], 5, 0);
  }
  for (int i = 0; i < N; i++) {
    CHECK_EACH(rows[i], m, i + at);
    free(rows[i]);
  }
  return finish();
}
