// `declare target` in its forms, with `link`, implied, and across files.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// SOURCES: Inputs/target-elsewhere.c
// DEVICES: host separate

#include "Inputs/device.h"

#pragma omp begin declare target
extern int factor;
int scaled(int x);
#pragma omp end declare target

static int linked[4] = {1, 2, 3, 4}, bias = 10;
#pragma omp declare target link(linked)
#pragma omp declare target enter(bias)

// No directive names these two.
static int look_up(int i) { return linked[i % 4] + bias; }
static int value(int i) { return scaled(look_up(i)); }

int main(void) {
  int out[N];
  factor = 5, bias = 20, linked[0] = 0;
#pragma omp target teams distribute parallel for map(to : linked)
  for (int i = 0; i < N; i++)
    out[i] = value(i), who[i] = thread_id();
  CHECK_SPREAD();
  CHECK_BY_DEVICE(out[0], 100, 30);
#pragma omp target update to(factor, bias)
#pragma omp target teams loop map(to : linked)
  for (int i = 0; i < N; i++)
    out[i] = value(i);
  CHECK_EACH(out, N, value(at));
#pragma omp target
  factor++;
  CHECK_BY_DEVICE(scaled(1), 6, 5);
#pragma omp target update from(factor)
  CHECK_EQ(scaled(1), 6);
  return finish();
}
