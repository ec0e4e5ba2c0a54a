// Copies whose length is known only at run time construct their elements.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// FLAGS: -fopenmp -fopenacc -Wno-vla
// THREADS: 4

#include "Inputs/check.h"

static int alive;

struct alignas(256) Cell {
  int copies = 0;
  const Cell *self = this;
  Cell() { __atomic_add_fetch(&alive, 1, __ATOMIC_SEQ_CST); }
  Cell(const Cell &from) : Cell() { copies = from.depth() + 1; }
  Cell &operator=(const Cell &) = delete;
  ~Cell() {
    self = nullptr;
    __atomic_sub_fetch(&alive, 1, __ATOMIC_SEQ_CST);
  }
  // Negative for an object that was moved by its bytes or is misaligned.
  int depth() const {
    const Cell *volatile address = self;
    return address == this && (unsigned long)address % 256 == 0 ? copies : -99;
  }
};

template <class T> static void arrays(int n) {
  T cells[n];
#pragma omp parallel firstprivate(cells)
  {
    note_thread();
    CHECK_EQ(cells[n - 1].depth(), 1);
  }
  CHECK_TEAM();
}

// The task starts after the array that it copies has ended.
static void late_task(int n) {
  int seen = 0;
#pragma omp parallel
#pragma omp single
  {
    omp_event_handle_t event;
#pragma omp task detach(event) depend(out : seen)
    {}
    {
      Cell cells[n][2];
#pragma omp task firstprivate(cells) depend(inout : seen)
      seen = cells[n - 1][1].depth();
    }
    omp_fulfill_event(event);
  }
  CHECK(seen > 0);
}

template <class Pointer> static void sections(Pointer fresh, Cell *copied) {
  int right = 0;
#pragma acc parallel num_gangs(3) private(fresh[0 : 3])                        \
    firstprivate(copied[1 : 2]) reduction(+ : right)
  right += fresh[2].depth() == 0 && copied[2].depth() > 0;
  CHECK_EQ(right, 3);
}

int main() {
  arrays<Cell>(3);
  late_task(3);
  {
    Cell fresh[3], copied[3];
    sections(+fresh, copied);
  }
  CHECK_EQ(alive, 0);
  return finish();
}
