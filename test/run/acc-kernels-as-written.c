// A `kernels` loop gives the serial loop's result, divided or not.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// FLAGS: -fopenacc
// DEVICES: host separate

#include "Inputs/device.h"
#include <math.h>
#include <stddef.h>
#include <stdint.h>

static int count_of(const int *a, int value) {
  int found = 0;
  for (int i = 0; i < N; i++)
    found += a[i] == value;
  return found;
}

static void clear(int *a, const int *count) {
#pragma acc kernels present(a[:N], count[:1])
  for (int i = 0; i < *count; i++)
    a[i] = 0, who[i] = thread_id();
}

int limit;
static void clear_to_limit(int *a, int stride) {
#pragma acc kernels present(limit)
#pragma acc loop
  for (int i = 0; i < limit; i++)
    a[i * stride] = 3, who[i] = thread_id();
}

static void bounds(void) {
  int a[N], count = N;
  for (int i = 0; i < N; i++)
    a[i] = N;
#pragma acc data copy(a)
  clear(a, &a[10]);
  CHECK_ONE_THREAD();
  CHECK_EQ(count_of(a, 0), 11);
#pragma acc data copy(a, count)
  clear(a, &count);
  CHECK_SPREAD();
  CHECK_EQ(count_of(a, 0), N);

  limit = N;
#pragma acc data copy(limit)
  clear_to_limit(&limit, 0);
  CHECK(who[2] && !who[3]);
  CHECK_ONE_THREAD();
}

static int visits[N];
static void walk(size_t first, size_t end, ptrdiff_t step) {
#pragma acc kernels
  for (size_t i = first; i < end; i += step)
    visits[i]++, who[i] = thread_id();
}

static int narrow(unsigned char first, unsigned char end, int step) {
  int trips = 0;
#pragma acc kernels
  for (unsigned char k = first; k < end; k += step)
    trips++;
  return trips;
}

static void counters(void) {
  walk(N - 1, N, -1);
  CHECK_ONE_THREAD();
  walk(0, N, 1);
  CHECK_SPREAD();
  walk(5, 5, 0);
  CHECK_EACH(visits, N, 2);
  CHECK_EQ(narrow(250, 253, 10), 26);
  CHECK_EQ(narrow(0, 100, 10), 10);

  int trips = 0, i = 3;
  uint64_t from = UINT64_MAX - 3;
#pragma acc kernels
  for (uint64_t k = from; k != 4; k++)
    trips++;
#pragma acc kernels
  for (__int128_t k = 0; k < 5; k++)
    trips++;
#pragma acc kernels
  for (i = i + 7; i < 9; i++)
    trips++;
  CHECK_EQ(trips, 13);
  CHECK_EQ(i, 10);
}

long latest, total;
static void broadcast(int n, long *out, const long *p, int stride) {
#pragma acc kernels present(latest, out[:n], p[:1])
  for (int i = 0; i < n; i++) {
    latest = i + 1;
    out[i] = p[i * stride];
  }
}

static void add_up(int n, const long *p, int stride) {
#pragma acc kernels present(total, p[:1])
  for (int i = 0; i < n; i++) {
    total += p[i * stride];
    who[i] = thread_id();
  }
}

static void scalars(void) {
  long out[N];
#pragma acc data copy(latest, out)
  broadcast(N, out, &latest, 0);
  CHECK_EACH(out, N, at + 1);
  total = 1;
#pragma acc data copy(total)
  add_up(10, &total, 0);
  CHECK_ONE_THREAD();
  CHECK_EQ(total, 1024);
#pragma acc data copy(total, out)
  add_up(N, out, 1);
  CHECK_SPREAD();
  CHECK_EQ(total, 1024 + N * (N + 1) / 2);
}

#define M 8
static long grid[N][M];
static void fill_rows(int width) {
#pragma acc kernels
  for (int i = 0; i < N - 1; i++) {
    long *row = grid[i];
    for (int j = 0; j < width; j++)
      row[j] = row[0] + 1;
    who[i] = thread_id();
  }
}

static void rows(void) {
#pragma acc kernels
  for (int i = 1; i < N; i++) {
    long *p = &grid[i][0];
    for (int j = 0; j < M; j++)
      p[j] = p[j - M] + 1;
    who[i] = thread_id();
  }
  CHECK_ONE_THREAD();
  CHECK_EQ(grid[N - 1][5], N - 1);
  fill_rows(M);
  CHECK_SPREAD();
  fill_rows(M + 1);
  CHECK_ONE_THREAD();
}

static double values[N];
static double largest(double so_far) {
#pragma acc kernels
  for (int i = 0; i < N; i++) {
    so_far = fmax(so_far, values[i]);
    who[i] = thread_id();
  }
  return so_far;
}

static void extrema(void) {
  for (int i = 0; i < N; i++)
    values[i] = N - i;
  CHECK_EQ(largest(NAN), N);
  CHECK_ONE_THREAD();
  CHECK_EQ(largest(-1), N);
  CHECK_SPREAD();

  // A NaN in this form makes the loop forget what came before it.
  double m = 0;
  values[N / 2] = NAN;
#pragma acc kernels
  for (int i = 0; i < N; i++)
    m = m > values[i] ? m : values[i];
  CHECK_EQ(m, N / 2 - 1);
#pragma acc kernels
  for (int i = 0; i < N; i++) {
    double size = fabs(values[i]);
    if (size > m)
      m = size;
    who[i] = thread_id();
  }
  CHECK_SPREAD();
  CHECK_EQ(m, N);

  for (int i = 0; i < N; i++)
    values[i] = i == 17 ? -0.0 : i > 17 ? 0.0 : -1;
  double first = -5, last = -5;
#pragma acc kernels
  for (int i = 0; i < N; i++)
    if (values[i] > first)
      first = values[i];
#pragma acc kernels
  for (int i = 0; i < N; i++)
    if (values[i] >= last)
      last = values[i];
  CHECK(first == 0 && signbit(first) && last == 0 && !signbit(last));
}

static void other_folds(void) {
  int divisors[N] = {1, 2, -1}, kept = 5;
  _Bool ok = 1, any = 0;
#pragma acc kernels
  for (int i = 0; i < N; i++)
    if (divisors[i] > 9)
      kept = kept && i;
#pragma acc kernels
  for (int i = 0; i < N; i++)
    ok = ok && 100 / divisors[i] > 0;
#pragma acc kernels
  for (int i = 0; i < N; i++) {
    any = divisors[i] < 0 || any;
    who[i] = thread_id();
  }
  CHECK_SPREAD();
  CHECK(kept == 5 && !ok && any);

  double product = 0, sum = 1e16, huge = 1e200, one = 1;
#pragma acc kernels
  for (int i = 0; i < N; i++)
    product *= huge;
  CHECK_EQ(product, 0);
  // A loop that is too short to divide rounds as it is written.
#pragma acc kernels
  for (int round = 0; round < 2; round++) {
    for (int i = 0; i < 4; i++)
      sum += one;
    one = 1 - (sum - 1e16);
  }
  if (!is_gpu())
    CHECK_EQ(sum, 1e16);
}

// A directive makes its loop's counter private, even a global one.
int row, column;
static void global_counters(int *a) {
#pragma acc kernels copy(a[:N])
#pragma acc loop
  for (row = 0; row < N / 16; row++)
#pragma acc loop
    for (column = 0; column < 16; column++)
      a[16 * row + column] = row, who[16 * row + column] = thread_id();
  CHECK_SPREAD();
  CHECK_EACH(a, N, at / 16);

  int round = -1;
  const int *of_round = &round;
#pragma acc kernels copy(a[:N], round)
  for (round = 0; round < 3; round++) {
#pragma acc loop independent
    for (int i = 0; i < N; i++)
      a[i] = *of_round;
  }
  CHECK_EACH(a, N, 2);
}

static void one_writer(void) {
  int marks[N] = {0}, found = -1;
  memset(visits, 0, sizeof visits);
  visits[10] = 7;
#pragma acc kernels
#pragma acc loop independent
  for (int i = 0; i < N; i++) {
    who[i] = thread_id();
    if (visits[i] == 7) {
      found = i;
      marks[found] = 1;
    }
  }
  CHECK_SPREAD();
  CHECK(found == 10 && marks[10] == 1);

#pragma acc parallel num_gangs(1) copy(marks)
  {
    int lane = -1;
#pragma acc loop vector
    for (int i = 0; i < N; i++)
      if (visits[i] == 7) {
        lane = i + 1;
        marks[lane] = 2;
      }
    marks[0] = lane;
  }
  CHECK(marks[0] == 11 && marks[11] == 2);
}

// Each gang fills the whole of its own array, and gangs that run different
// numbers of rounds do not wait for each other.
static void gangs(void) {
  int out[N];
#pragma acc parallel num_gangs(3) copyout(out)
  {
    int squares[N];
#pragma acc loop auto
    for (int i = 0; i < N; i++)
      squares[i] = i * i;
#pragma acc loop gang
    for (int i = 0; i < N; i++)
      out[i] = squares[N - 1 - i];
  }
  CHECK_EACH(out, N, (N - 1 - at) * (N - 1 - at));

  int rounds = 1;
#pragma acc parallel firstprivate(rounds) copy(out)
  {
#pragma acc loop gang
    for (int i = 0; i < N; i++)
      if (i == 0)
        rounds = 3;
    for (int round = 0; round < rounds; round++) {
#pragma acc loop gang
      for (int i = 0; i < N; i++)
        out[i] = 1;
    }
  }
  CHECK_EACH(out, N, 1);
}

int main(void) {
  bounds();
  counters();
  scalars();
  rows();
  extrema();
  other_folds();
  global_counters(visits);
  one_writer();
  gangs();
  return finish();
}
