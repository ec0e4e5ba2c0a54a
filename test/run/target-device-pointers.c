// Device addresses in clauses, and the routines for device memory.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// DEVICES: host separate

#include "Inputs/device.h"

int main(void) {
  int device = omp_get_default_device(), host = omp_get_initial_device();
  int a[N] = {0}, *p = a, *original = a;
  int *raw = omp_target_alloc(sizeof a, device);
#pragma omp target teams distribute parallel for is_device_ptr(raw)
  for (int i = 0; i < N; i++)
    raw[i] = i, who[i] = thread_id();
  CHECK_SPREAD();

#pragma omp target data map(a) use_device_ptr(p)
  {
    CHECK_BY_DEVICE(p == original, 1, 0);
    CHECK(p == omp_get_mapped_ptr(a, device));
    CHECK(!omp_target_memcpy(p, raw, sizeof a, 0, 0, device, device));
    CHECK_BY_DEVICE(a[3], 3, 0);
#pragma omp target data use_device_addr(a)
    {
      CHECK(&a[0] == p && sizeof a == N * sizeof(int));
#pragma omp target teams loop has_device_addr(a)
      for (int i = 0; i < N; i++)
        a[i] *= 2;
    }
  }
  CHECK(p == original);
  CHECK_EACH(a, N, 2 * at);

  if (is_separate()) {
    CHECK(!omp_target_associate_ptr(a, raw, sizeof a, 0, device));
#pragma omp target
    a[5] += 100;
    CHECK(!omp_target_disassociate_ptr(a, device));
    CHECK(!omp_target_memcpy(a, raw, 4, 0, 5 * sizeof *a, host, device));
    CHECK(a[0] == 105 && a[5] == 10);
  }
  omp_target_free(raw, device);
  return finish();
}
