// Uses of variables that do not look like plain reads and assignments.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// FLAGS: -fopenmp -fopenacc -Wno-pass-failed
// THREADS: 4

#include "Inputs/check.h"

#include <unistd.h>

struct Flags {};
Flags &operator|=(Flags &, Flags);

template <class T> static T assigned_by_overloadable_operator() {
  T x = 0, y = 0;
#pragma omp parallel for firstprivate(x) lastprivate(conditional : x, y)
  for (int i = 0; i < 40; i++)
    if (i == 3) {
      x |= T(6);
      static_cast<T &>(y) = 10;
    }
  return x + y;
}

enum { COUNT = 4000 };
static int cells[COUNT];

static int late(const int &value) {
  if (value % 100 == 0)
    usleep(100);
  return value;
}

static void check_cells() {
  for (int i = 0; i < COUNT; i++) {
    CHECK_EQ(cells[i], i);
    cells[i] = -1;
  }
}

template <class T> static void scratch_of_any_type() {
  T t;
#pragma acc kernels loop independent
  for (int i = 0; i < COUNT; i++) {
    note_thread();
    t = i;
    cells[i] = late(t);
  }
  CHECK_TEAM();
  check_cells();
}

static void scratch_read_by_reference() {
  int t;
#pragma acc kernels loop independent
  for (int i = 0; i < COUNT; i++) {
    note_thread();
    t = i;
    cells[i] = late(t);
  }
  CHECK_TEAM();
  check_cells();
}

static void counter_seen_by_lambda() {
  int i = 0, sum = 0;
  auto counter = [&] { return i; };
#pragma omp reverse
  for (i = 0; i < 5; i++)
    sum += counter();
  CHECK_EQ(sum, 10);
}

static void macro_changed_after_clause() {
  int threads = 0;
#define THREADS 2
#pragma omp parallel num_threads(THREADS) reduction(+ : threads)
  {
    threads++;
#undef THREADS
#define THREADS 3
  }
  CHECK_EQ(threads, 2);
}

struct Length {
  Length() = default;
  Length(const Length &) = delete;
  operator int() const { return 5; }
};
struct Holder { Length length; };
struct Base { int x; };
struct Derived : Base {};

template <class T> static void loop_headers(const T &holder) {
  int trips = 0;
#pragma omp parallel for reduction(+ : trips)
  for (int i = 0; i < holder.length; i++)
    trips++;
  CHECK_EQ(trips, 5);
#pragma omp parallel for collapse(2) reduction(+ : trips)
  for (int i = 0; i < 4; i++) {
    int j;
    for (j = 0; j < 6; j += 2)
      trips += j / 2;
  }
  CHECK_EQ(trips, 17);
  Derived all[4];
#pragma omp parallel for reduction(+ : trips)
  for (Base *p = all; p < all + 4; p++)
    trips++;
#pragma omp parallel for reduction(+ : trips)
  for (int i __attribute__((mode(DI))) = 1L << 40; i < (1L << 40) + 4; i++)
    trips += i >> 40 == 1;
  CHECK_EQ(trips, 25);
}

static void unsigned_distance() {
  int chain[61] = {0};
#pragma omp parallel for ordered(1) schedule(static, 1)
  for (int i = -30; i < 30; i++) {
#pragma omp ordered depend(sink : i - 1u)
    if (i % 4 == 0)
      usleep(300);
    chain[i + 31] = chain[i + 30] + 1;
#pragma omp ordered depend(source)
  }
  CHECK_EQ(chain[60], 60);
}

int main() {
  CHECK_EQ(assigned_by_overloadable_operator<int>(), 16);
  scratch_of_any_type<int>();
  scratch_read_by_reference();
  counter_seen_by_lambda();
  macro_changed_after_clause();
  loop_headers(Holder());
  unsigned_distance();
  return finish();
}
