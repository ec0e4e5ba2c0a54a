// Programs that read a copy with no update.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "data.h"

void stale_data_host_reads(void) {
#pragma acc data copy(a)
  {
#pragma acc parallel loop
    for (int i = 0; i < N; i++)
      a[i] = i;
    x = a[3];
  }
}

void stale_data_device_reads(void) {
#pragma acc data copyin(a) copyout(b)
  {
    for (int i = 0; i < N; i++)
      a[i] = i;
#pragma acc parallel loop
    for (int i = 0; i < N; i++)
      b[i] = a[i];
  }
}

void stale_data_after_enter(void) {
#pragma omp target enter data map(to : a)
#pragma omp target
  a[0] = 1;
  x = a[0];
#pragma omp target exit data map(from : a)
}

void stale_data_only_to(void) {
#pragma omp target teams distribute parallel for map(to : a)
  for (int i = 0; i < N; i++)
    a[i] = i;
  x = a[3];
}

void stale_data_only_from(void) {
  for (int i = 0; i < N; i++)
    a[i] = i;
#pragma omp target teams distribute parallel for map(from : a)
  for (int i = 0; i < N; i++)
    a[i] = a[i] + 1;
}

void stale_data_section(void) {
  int *p = calloc(N, sizeof *p);
#pragma omp target data map(p[0 : N])
  {
#pragma omp target
    for (int i = 0; i < N; i++)
      p[i] = i;
    x = p[1];
  }
  free(p);
}
