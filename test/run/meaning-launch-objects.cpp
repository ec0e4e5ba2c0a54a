// A launch's firstprivate objects have the values that they had at the launch.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// FLAGS: -fopenmp -fopenacc -Wno-vla
// THREADS: 4

#include "Inputs/check.h"
#include <unistd.h>

// Its bytes are no copy of it.
struct Box {
  int *value, *self;
  int mark;
  Box(int first = 0) : value(new int(first)), self(&mark) {}
  Box(const Box &other) : Box(other.self == &other.mark ? *other.value : -2) {}
  Box &operator=(const Box &) = delete;
  ~Box() {
    *static_cast<volatile int *>(value) = -1;
    delete value;
  }
};

template <class T> struct Holder {
  T value;
};

template <class T> static void changed_by_a_team() {
  Box known(1);
  T unknown(1);
  Holder<int> plain = {1};
  int *places[] = {known.value, unknown.value, &plain.value}, changed = 0;
#pragma omp target teams num_teams(16) firstprivate(known, unknown, plain) \
    reduction(+ : changed)
  {
    note_thread();
    if (omp_get_team_num() == 0)
      for (int *place : places)
        *place = 100;
    changed += *known.value + *unknown.value + plain.value != 3;
  }
  CHECK_TEAM();
  CHECK_EQ(changed, 0);
}

template <class T> static void queued(int *out, int length) {
#pragma acc serial async(1)
  usleep(20000);
  {
    Box known[2] = {1, 2};
#pragma acc parallel loop async(1) firstprivate(known)
    for (int i = 0; i < 2; i++)
      out[i] = *known[i].value;
  }
#pragma acc serial async
  usleep(20000);
  {
    T unknown(3);
#pragma acc serial async firstprivate(unknown)
    out[2] = *unknown.value;
  }
#pragma acc serial async(1)
  usleep(20000);
  {
    Box varying[length];
    *varying[1].value = 4;
#pragma acc serial async(1) firstprivate(varying)
    out[3] = *varying[1].value;
  }
#pragma acc serial async(1)
  usleep(20000);
  {
    T pair[2] = {0, 5}, *section = pair;
#pragma acc serial async(1) firstprivate(section[0 : 2])
    out[4] = *section[1].value;
  }
#pragma acc wait
}

class Secret {
  Secret(const Secret &other) : value(other.value) {}

public:
  int value = 2;
  Secret() {}
  static void copy() {
    Secret one;
    int sum = 0;
#pragma omp target teams num_teams(2) firstprivate(one) reduction(+ : sum)
    sum += one.value;
    CHECK_EQ(sum, 4);
  }
};

int main() {
  Secret::copy();
  changed_by_a_team<Box>();
  int out[5] = {};
  queued<Box>(out, 2);
  for (int i = 0; i < 5; i++)
    CHECK_EQ(out[i], i + 1);
  return finish();
}
