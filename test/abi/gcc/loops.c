// Loops that GCC has built, in the forms that the programs of ../../run lack.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// RUN: %native-gcc %s -o %t && %preloaded OMP_SCHEDULE=dynamic,3 %t
// RUN: %native-gcc-tsan %s -o %t && env OMP_SCHEDULE=guided %t

#include "check.h"

#include <limits.h>
#include <stdbool.h>

enum { N = 100 };
static int visits[N];
// Volatile, so that GCC cannot choose a narrower counter.
static volatile unsigned long long top = ULLONG_MAX;

static void visit(long i) {
  note_thread();
  __atomic_add_fetch(&visits[i], 1, __ATOMIC_RELAXED);
}

static void expect_visits(int times, int line) {
  for (int i = 0; i < N; i++) {
    check_equal(visits[i], times, "the number of visits", line);
    visits[i] = 0;
  }
  check_team(line);
}
#define EXPECT_VISITS(times) expect_visits(times, __LINE__)

#define PRAGMA(...) _Pragma(#__VA_ARGS__)
#define AT_THE_LIMITS(...)                                                     \
  PRAGMA(omp for __VA_ARGS__)                                                  \
  for (unsigned long long i = end - 3 * N; i < end; i += 3)                    \
    visit((end - i) / 3 - 1);                                                  \
  PRAGMA(omp for __VA_ARGS__)                                                  \
  for (unsigned long long i = end; i > end - N; i--)                           \
    visit(end - i);                                                            \
  PRAGMA(omp for __VA_ARGS__)                                                  \
  for (long i = LONG_MIN + 2 * N; i > LONG_MIN; i -= 2)                        \
    visit((i - LONG_MIN) / 2 - 1);                                             \
  PRAGMA(omp for __VA_ARGS__)                                                  \
  for (unsigned long long i = end; i < end - 1; i++)                           \
    visit(0);

static void extreme_bounds(void) {
  unsigned long long end = top;
#pragma omp parallel
  {AT_THE_LIMITS(schedule(dynamic))
       AT_THE_LIMITS(schedule(monotonic : dynamic, 7) nowait)
           AT_THE_LIMITS(schedule(guided, 2)) AT_THE_LIMITS(schedule(runtime))
               AT_THE_LIMITS(schedule(static, 5) ordered)} EXPECT_VISITS(15);
}

/// A loop's state survives the loops of the regions nested in it.
static void nested(void) {
  for (int levels = 1; levels <= 2; levels++) {
    omp_set_max_active_levels(levels);
#pragma omp parallel for schedule(dynamic) num_threads(2)
    for (int i = 0; i < 10; i++) {
#pragma omp parallel num_threads(2)
      {
        note_thread();
#pragma omp for schedule(dynamic)
        for (int j = 0; j < 8; j++)
          visit(10 * i + j);
#pragma omp sections
        {
          visit(10 * i + 8);
#pragma omp section
          visit(10 * i + 9);
        }
      }
    }
    // One thread may have taken every chunk.
#pragma omp parallel for schedule(auto)
    for (long i = 0; i < N; i++)
      visit(i);
    EXPECT_VISITS(2);
  }
}

static void doacross(void) {
  static long paths[12][12];
  unsigned long long end = top;
#pragma omp parallel for ordered(2) schedule(static, 1)
  for (int i = 0; i < 12; i++)
    for (int j = 0; j < 12; j++) {
#pragma omp ordered depend(sink : i - 1, j) depend(sink : i, j - 1)
      paths[i][j] = i && j ? paths[i - 1][j] + paths[i][j - 1] : 1;
      note_thread();
#pragma omp ordered depend(source)
    }
  CHECK_EQ(paths[11][11], 705432);
  CHECK_TEAM();

  int next = 0;
#pragma omp parallel for ordered(1) schedule(dynamic)
  for (unsigned long long i = 1; i < end / (ULLONG_MAX / N); i++) {
#pragma omp ordered depend(sink : i - 1)
    CHECK_EQ(++next, i);
#pragma omp ordered depend(source)
  }
  CHECK_EQ(next, N - 1);
}

static int total, latest, sums[N];

/// In an orphaned construct, GCC asks the runtime for the shared memory.
static void scan_and_find(void) {
#pragma omp for reduction(inscan, + : total)
  for (int i = 0; i < N; i++) {
    total += i;
#pragma omp scan inclusive(total)
    sums[i] = total;
  }
#pragma omp for lastprivate(conditional : latest) schedule(dynamic, 2) nowait
  for (int i = 0; i < N; i++)
    if (i % 37 == 0)
      latest = i;
}

static void shared_memory(void) {
#pragma omp parallel
  {
    note_thread();
    scan_and_find();
  }
  CHECK_TEAM();
  CHECK_EQ(latest, 74);
  for (int i = 0; i < N; i++)
    CHECK_EQ(sums[i], i * (i + 1) / 2);
}

// What GCC emitted before version 4.9.
void GOMP_parallel_start(void (*)(void *), void *, unsigned);
void GOMP_parallel_loop_guided_start(void (*)(void *), void *, unsigned, long,
                                     long, long, long);
void GOMP_parallel_sections_start(void (*)(void *), void *, unsigned, unsigned);
void GOMP_parallel_end(void);
bool GOMP_loop_guided_next(long *, long *);
unsigned GOMP_sections_next(void);
void GOMP_loop_end_nowait(void);
void GOMP_sections_end_nowait(void);

static void old_region(void *threads) {
  CHECK_EQ(omp_get_num_threads(), *(int *)threads);
  CHECK_EQ(omp_get_level(), 1);
  for (int i = omp_get_thread_num(); i < N; i += *(int *)threads)
    visit(i);
}

static void old_loop(void *unused) {
  for (long first, end; GOMP_loop_guided_next(&first, &end);)
    while (first < end)
      visit(first++);
  GOMP_loop_end_nowait();
}

static void old_sections(void *unused) {
  for (unsigned section; (section = GOMP_sections_next());)
    visit(section - 1);
  GOMP_sections_end_nowait();
}

static void old_forms(void) {
  for (int threads = 1; threads <= 3; threads += 2) {
    GOMP_parallel_start(old_region, &threads, threads);
    old_region(&threads);
    GOMP_parallel_end();
    GOMP_parallel_loop_guided_start(old_loop, NULL, threads, 0, N, 1, 1);
    old_loop(NULL);
    GOMP_parallel_end();
    GOMP_parallel_sections_start(old_sections, NULL, threads, N);
    old_sections(NULL);
    GOMP_parallel_end();
  }
  EXPECT_VISITS(6);
  CHECK_EQ(omp_get_level(), 0);
}

// One thread waits in the first iteration while another does all the rest.
static void chunks_in_order(void) {
  int done = 0;
#pragma omp parallel num_threads(2)
  {
    int previous = -1;
#pragma omp for schedule(dynamic)
    for (int i = 0; i < N; i++) {
      while (i == 0 && __atomic_load_n(&done, __ATOMIC_ACQUIRE) < N - 1)
        ;
      __atomic_fetch_add(&done, 1, __ATOMIC_RELEASE);
      CHECK(i > previous);
      previous = i;
    }
  }
  CHECK_EQ(done, N);
}

int main(void) {
  chunks_in_order();
  extreme_bounds();
  nested();
  doacross();
  shared_memory();
  old_forms();
  return finish();
}
