// When a reduction reads its original, and when its result arrives there.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// FLAGS: -fopenmp -fopenacc
// THREADS: 4

#include "Inputs/check.h"
#include <unistd.h>

struct Count {
  long n;
};
#pragma omp declare reduction(add : Count : omp_out.n += omp_in.n) \
    initializer(omp_priv = omp_orig)

static void late_threads() {
  Count in_loop = {0}, in_scope = {0};
#pragma omp parallel
  {
    note_thread();
    usleep(5000 * omp_get_thread_num());
#pragma omp for reduction(add : in_loop) schedule(static) nowait
    for (int i = 0; i < 100; i++)
      in_loop.n++;
    usleep(5000 * omp_get_thread_num());
#pragma omp scope reduction(add : in_scope) nowait
    in_scope.n++;
    usleep(1);
  }
  CHECK_TEAM();
  CHECK_EQ(in_loop.n, 100);
  CHECK_EQ(in_scope.n, 4);
}

// The dependence analysis gives up at a call of this.
#pragma acc routine seq
static int opaque(int value) {
  note_thread();
  return value;
}

static void temporary_of_an_independent_loop() {
  int rows[64], row, total = 0;
#pragma acc kernels loop independent
  for (int i = 0; i < 64; i++) {
    row = 0;
#pragma acc loop reduction(+ : row, total)
    for (int j = 0; j < 10; j++) {
      row += opaque(i);
      total++;
    }
    rows[i] = row;
  }
  CHECK_TEAM();
  CHECK_EQ(total, 640);
  for (int i = 0; i < 64; i++)
    CHECK_EQ(rows[i], 10 * i);
}

template <class T> static void temporary_of_unknown_type() {
  T rows[64], row = 0;
#pragma acc parallel loop gang
  for (int i = 0; i < 64; i++) {
    row = 0;
#pragma acc loop worker reduction(+ : row)
    for (int j = 0; j < 10; j++)
      row += opaque(i);
    rows[i] = row;
  }
  CHECK_TEAM();
  for (int i = 0; i < 64; i++)
    CHECK_EQ(rows[i], 10 * i);
}

static void start(int *sum, int first) { *sum = first; }

static void temporary_that_a_call_sets() {
  int rows[64], columns[64], sum = 0;
#pragma acc parallel loop gang
  for (int i = 0; i < 64; i++) {
    start(&sum, i);
#pragma acc loop vector reduction(+ : sum)
    for (int j = 0; j < 4; j++)
      sum += i;
    rows[i] = sum;
  }
#pragma acc parallel
#pragma acc loop gang
  for (int i = 0; i < 64; i++) {
    start(&sum, opaque(i));
#pragma acc loop vector reduction(+ : sum)
    for (int j = 0; j < 4; j++)
      sum += i;
    columns[i] = sum;
  }
  CHECK_TEAM();
  for (int i = 0; i < 64; i++)
    CHECK(rows[i] == 5 * i && columns[i] == 5 * i);
}

static int alive;
struct Money {
  long *cents;
  Money(long first = 0) : cents(new long(first)) {
    __atomic_add_fetch(&alive, 1, __ATOMIC_RELAXED);
  }
  Money(const Money &other) : Money(*other.cents) {}
  Money &operator=(const Money &other) { return *cents = *other.cents, *this; }
  void operator+=(const Money &other) { *cents += *other.cents; }
  ~Money() {
    __atomic_sub_fetch(&alive, 1, __ATOMIC_RELAXED);
    delete cents;
  }
};

template <class T> static void scan_of_objects() {
  Money known;
  T unknown;
  long before[50];
#pragma omp parallel for reduction(inscan, + : known, unknown)
  for (int i = 0; i < 50; i++) {
    before[i] = *known.cents + *unknown.cents;
#pragma omp scan exclusive(known, unknown)
    note_thread();
    known += i;
    unknown += 1;
  }
  CHECK_TEAM();
  CHECK_EQ(before[10], 55);
  CHECK_EQ(*known.cents, 1225);
  CHECK_EQ(alive, 2);
}

int main() {
  late_threads();
  temporary_of_an_independent_loop();
  temporary_of_unknown_type<double>();
  temporary_that_a_call_sets();
  scan_of_objects<Money>();
  return finish();
}
