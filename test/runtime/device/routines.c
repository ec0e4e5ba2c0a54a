//===- routines.c - The memory and device routines of openacc.h and omp.h -===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "offload.h"

#include <stdint.h>

static size_t free_memory(void) {
  return acc_get_property(0, acc_get_device_type(), acc_property_free_memory);
}

static void test_acc_memory(void) {
  int a[2] = {1, 2}, b[2] = {0, 0};
  size_t before = free_memory();
  int *first = acc_malloc(sizeof a), *second = acc_malloc(sizeof a);
  CHECK(free_memory() == before - 2 * sizeof a && !acc_malloc(0));
  acc_memcpy_to_device_async(first, a, sizeof a, 1);
  acc_memcpy_device_async(second, first, sizeof a, 1);
  acc_memcpy_from_device_async(b, second, sizeof a, 1);
  acc_wait(1);
  CHECK(b[0] == 1 && b[1] == 2);

  b[1] = 0;
  acc_map_data(b, second, sizeof b);
  CHECK(acc_deviceptr(b + 1) == (is_separate() ? second : b) + 1);
  CHECK(acc_pcopyin(a, sizeof a) == acc_deviceptr(a));
  acc_memcpy_d2d(b, a + 1, sizeof(int), 0, 0);
  acc_update_self(b, sizeof(int));
  CHECK(b[0] == 2 && b[1] == 0);
  acc_unmap_data(b);
  acc_free(first);
  acc_free(second);
  acc_shutdown(acc_get_device_type());
  CHECK(acc_is_present(a, sizeof a) != is_separate());
  CHECK(free_memory() == before);
}

static void test_acc_devices(void) {
  acc_device_t type = acc_get_device_type();
  CHECK(acc_get_num_devices(type) == 1 && acc_get_device_num(type) == 0);
  CHECK(acc_get_num_devices(acc_device_not_host) == is_separate());
  CHECK(acc_get_num_devices(acc_device_nvidia) == 0);
  CHECK(strcmp(acc_get_property_string(0, type, acc_property_name),
               is_separate() ? "separate" : "host") == 0);
  dp_acc_set(DP_HERE, "host", DP_DEFAULT_DEVICE);
  CHECK(acc_get_device_type() == acc_device_host);
  CHECK(acc_copyin(&type, sizeof type) == &type);
  acc_set_device_num(0, acc_device_default);
  CHECK(acc_get_device_type() == type);
}

static void test_omp_memory(void) {
  int host = omp_get_initial_device(), grid[3][4], part[2][2];
  CHECK(omp_get_num_devices() == 1 && host == 1);
  CHECK(!omp_target_alloc(8, 5) && omp_get_device_num() == host);
  for (int i = 0; i < 12; i++)
    grid[i / 4][i % 4] = i;
  int *memory = omp_target_alloc(sizeof part, 0);
  CHECK(omp_target_memset(memory, 0, sizeof part, 0) == memory);
  CHECK(omp_target_memcpy_rect(memory, grid, sizeof(int), 2, (size_t[]){2, 1},
                               (size_t[]){0, 1}, (size_t[]){1, 2},
                               (size_t[]){2, 2}, (size_t[]){3, 4}, 0,
                               host) == 0);
  CHECK(omp_target_memcpy(part, memory, sizeof part, 0, 0, host, 0) == 0);
  CHECK(part[0][0] == 0 && part[0][1] == 6 && part[1][1] == 10);
  CHECK(omp_target_memcpy(part, memory, 1, 0, 0, host, 5) != 0);
  CHECK(omp_target_is_accessible(grid, 1, 0) != is_separate());

  if (is_separate()) {
    for (int i = 0; i < 2; i++)
      CHECK(omp_target_associate_ptr(grid, memory, 8, 4, 0) == 0);
    CHECK(omp_target_associate_ptr(grid, memory, 8, 0, 0) != 0);
    dp_offload on = OMP();
    MAP(dp_map_exit, &on, DP_OBJECT(DP_FINALIZE, grid[0][0]));
    CHECK(omp_get_mapped_ptr(grid, 0) == memory + 1);
    CHECK(dp_use_device(&on, grid, DP_PRESENT) == memory + 1);
    CHECK(omp_target_disassociate_ptr(grid, 0) == 0);
  }
  CHECK(omp_target_is_present(grid, 0) != is_separate());
  CHECK(omp_get_mapped_ptr(grid, host) == grid);
  omp_target_free(memory, 0);
}

int main(void) {
  test_acc_memory();
  test_acc_devices();
  test_omp_memory();
}
