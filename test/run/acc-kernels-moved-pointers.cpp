// A pointer that a kernels region assigns to leads to the device's data there, and to the host's after.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// FLAGS: -fopenacc
// DEVICES: host separate
// CPU-REGIONS: 1

#include "Inputs/device.h"

static void swapped() {
  int first[N] = {0}, second[N] = {0};
  int *from = first, *to = second;
#pragma acc data copy(from[0 : N], to[0 : N])
#pragma acc kernels
  for (int step = 0; step < 3; step++) {
#pragma acc loop independent
    for (int i = 0; i < N; i++) {
      to[i] = from[i] + i;
      who[i] = thread_id();
    }
    int *spare = from;
    from = to;
    to = spare;
  }
  CHECK_SPREAD();
  CHECK_EQ(from == second && to == first, 1);
  CHECK_EACH(second, N, 3 * at);
  CHECK_EACH(first, N, 2 * at);
}

static void advanced() {
  int values[N] = {0};
  int *next = values;
#pragma acc enter data copyin(values)
#pragma acc kernels async(1)
  for (int i = 0; i < N; i++)
    *next++ = i + 1;
#pragma acc exit data copyout(values) async(1)
#pragma acc wait
  CHECK_EQ(next - values, N);
  CHECK_EACH(values, N, at + 1);
}

static void found() {
  int values[N] = {0};
  int *largest = nullptr;
  values[7] = 5;
#pragma acc kernels
  for (int i = 0; i < N; i++)
    if (!largest || values[i] > *largest)
      largest = &values[i];
  CHECK_EQ(largest - values, 7);
}

static void only_set() {
  int values[N] = {0};
  int *chosen = nullptr;
#pragma acc kernels
  {
    chosen = values + 1;
    *chosen = 4;
  }
  CHECK_EQ(chosen - values, 1);
  CHECK_EQ(values[1], 4);
}

static void off_its_section() {
  int values[N] = {0};
  int *next = values + 15;
#pragma acc kernels copy(values[8 : 8])
  for (int i = 0; i < 8; i++)
    *next-- = 1;
  CHECK_EQ(next - values, 7);
  CHECK_EACH(values, N, at / 8 == 1);
}

static void touch(int *place) { *place = 9; }
static void touch(int) {}

template <class Position> static Position stepped(Position at) {
#pragma acc kernels
  {
    at++;
    touch(at);
  }
  return at;
}

static void by_template() {
  int values[N] = {0};
#pragma acc data copy(values)
  CHECK_EQ(stepped(&values[0]) - values, 1);
  CHECK_EQ(values[1], 9);
  CHECK_EQ(stepped(5), 6);
}

// The branch that is skipped might assign to it.
static void untouched() {
  int values[N] = {0};
  int *part = values;
#pragma acc data copy(part[8 : 8])
  {
#pragma acc kernels
    for (int i = 8; i < 16; i++) {
#ifdef NEVER_DEFINED
      part = nullptr;
#endif
      part[i] = i;
    }
  }
  CHECK_EQ(part == values, 1);
  CHECK_EACH(values, N, at / 8 == 1 ? at : 0);
}

// `long double` keeps this one off a GPU.
static void with_no_kernel() {
  int values[N] = {0};
  int *next = values;
  long double half = 0.5;
#pragma acc data copy(values)
#pragma acc kernels
  for (int i = 0; i < 4; i++)
    *next++ = (int)(half * 2 * i);
  CHECK_EQ(next - values, 4);
  CHECK_EACH(values, N, at < 4 ? at : 0);
}

struct Cursor {
  int *next;
  void put(int count) {
#pragma acc serial
    for (int i = 0; i < count; i++)
      *next++ = count;
  }
};

static void member() {
  int values[N] = {0};
  Cursor cursor = {values};
#pragma acc data copy(values)
  {
    cursor.put(2);
    cursor.put(3);
  }
  CHECK_EQ(cursor.next - values, 5);
  CHECK_EACH(values, N, at < 2 ? 2 : at < 5 ? 3 : 0);
}

int main() {
  swapped();
  advanced();
  found();
  only_set();
  off_its_section();
  by_template();
  untouched();
  with_no_kernel();
  member();
  return finish();
}
