// Queues run beside the host, in order, with the values at the time of the launch.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// FLAGS: -fopenacc
// DEVICES: host separate

#include "Inputs/device.h"
#include <openacc.h>

static void append_digit(long *a, int digit) {
  int digits[1] = {digit};
#pragma acc parallel loop present(a[:N]) firstprivate(digits) async(1)
  for (int i = 0; i < N; i++)
    a[i] = 10 * a[i] + (i % 2 ? digit : digits[0]);
}

int main(void) {
  long a[N] = {0}, b[N] = {0};
  // A device on the CPU shares it, and holds queue 1 until the host opens it.
  int open = is_gpu(), *gate = acc_malloc(sizeof *gate);
  acc_memcpy_to_device(gate, &open, sizeof open);
#pragma acc enter data copyin(a) create(b)
#pragma acc serial deviceptr(gate) async(1)
  while (!__atomic_load_n(gate, __ATOMIC_ACQUIRE))
    continue;
  for (int digit = 1; digit <= 5; digit++)
    append_digit(a, digit);
#pragma acc wait(1) async(2)
#pragma acc kernels async(2)
  for (int i = 0; i < N; i++)
    b[i] = a[i] + i;
#pragma acc update self(b) async(3) wait(queues : 2)
  if (!open) {
    CHECK(!acc_async_test(1) && !acc_async_test(3) && b[0] == 0);
    __atomic_store_n(gate, 1, __ATOMIC_RELEASE);
  }
#pragma acc wait(3)
  CHECK_EACH(b, N, 12345 + at);
  CHECK_BY_DEVICE(a[0], 12345, 0);

  long sum = 0;
#pragma acc set default_async(4)
#pragma acc parallel loop async reduction(+ : sum)
  for (int i = 0; i < N; i++)
    sum += a[i], who[i] = thread_id();
#pragma acc exit data copyout(a) delete(b) async
  acc_wait(4);
  CHECK_SPREAD();
  CHECK(sum == 12345 * N && a[0] == 12345 && acc_async_test_all());
  acc_free(gate);
  return finish();
}
