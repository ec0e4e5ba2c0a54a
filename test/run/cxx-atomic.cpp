// Atomic constructs on references, members and dependent types.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// FLAGS: -std=c++11 -Wpedantic

#include "Inputs/check.h"

template <class T> struct Cells {
  T data[2];
  T &operator[](int at) { return data[at]; }
};

template <class T, int Step> void contend() {
  Cells<T> cells = {{0, 0}};
  T &second = cells[1], highest = 0;
#pragma omp parallel for num_threads(4)
  for (int i = 0; i < 100; i++) {
    T ticket;
    note_thread();
#pragma omp atomic
    cells[0] += Step;
#pragma omp atomic capture
    ticket = ++second;
#pragma omp atomic compare
    if (highest < ticket) { highest = ticket; }
#pragma omp atomic read
    ticket = second;
    CHECK(ticket >= 1 && ticket <= 100);
  }
  CHECK_TEAM();
  CHECK(cells[0] == 100 * Step && second == 100 && highest == 100);
}

struct Flags {
  bool any = false;
  unsigned low : 8, high : 8;
  Flags() : low(0), high(0) {}
  void mark() {
#pragma omp atomic write
    any = true;
#pragma omp atomic
    low++;
#pragma omp atomic
    this->high = this->high + 2;
  }
};

int main() {
  contend<unsigned char, 2>();
  contend<long, -3>();
  contend<double, 5>();
  Flags flags;
#pragma omp parallel for num_threads(4)
  for (int i = 0; i < 100; i++)
    flags.mark();
  CHECK(flags.any && flags.low == 100 && flags.high == 200);
  return finish();
}
