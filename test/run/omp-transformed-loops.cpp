// Loop transformations run the loop's own iterations, whatever its header.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// THREADS: 3

#include "Inputs/check.h"
#include <climits>
#include <cstdint>
#include <type_traits>
#include <vector>

#define PRAGMA(...) _Pragma(#__VA_ARGS__)
#define unused 0

// Compares the sum of the counter's values, and their number, with the plain loop's.
#define SAME(directive, ...)                                                   \
  do {                                                                         \
    unsigned long long want = 0, got = 0;                                      \
    for (__VA_ARGS__)                                                          \
      want += 1000003 + (unsigned long long)k;                                 \
    PRAGMA(omp directive)                                                      \
    for (__VA_ARGS__)                                                          \
      got += 1000003 + (unsigned long long)k;                                  \
    CHECK(got == want);                                                        \
  } while (0)
#define ALL(...)                                                               \
  SAME(tile sizes(4), __VA_ARGS__);                                            \
  SAME(reverse, __VA_ARGS__)

template <class T> static void generic(T first, T bound, int step) {
  ALL(T k = first; k != bound; k += step);
  SAME(stripe sizes(3), auto k = first; k != bound; k += step);
}

static void headers(int minus, long long big) {
  ALL(unsigned char k = 250; k != 4; k++);
  ALL(unsigned k = 10; k > 0; k += -1u);
  ALL(unsigned k = 3; k != UINT_MAX - 2; k--);
  ALL(signed char k = (signed char)(minus + 301); k < 50; k += 2);
  ALL(unsigned k = (unsigned)minus; k >= UINT_MAX - 9; k += minus);
  ALL(size_t k = SIZE_MAX - 7; k < SIZE_MAX; ++k);
  ALL(size_t k = 5; k < (size_t)-minus; k++);
  ALL(long long k = -big; k < big; k += big / 2);
  ALL(int k = 20; k >= minus; k -= 3);
  ALL(size_t k = 0; k < std::extent<int[2][9], 1>::value; k++);
  generic<unsigned char>(250, 4, 1);
  generic<unsigned short>(3, 65530, -1);
  generic<int>(5, -5, -1);
}

static int calls;
static int counted(int value) { return calls++, value; }

static void evaluated_once() {
  int sum = 0, i = 3, j = -1;
#pragma omp tile sizes(counted(2), 3)
  for (i = i + 1; i < counted(9); i += counted(2))
    for (int k = counted(1); k < 3; k++)
      sum += i * k;
  CHECK(sum == 54 && i == 10 && calls == 4);

  calls = sum = 0;
#pragma omp parallel for reduction(+ : sum)
#pragma omp tile sizes(2)
#pragma omp reverse
  for (int k = counted(1); k < counted(21); k++) {
    note_thread();
    sum += k;
  }
  CHECK_TEAM();
  CHECK(sum == 210 && calls == 2);

#pragma omp interchange
  for (i = 0; i < counted(0); i++)
    for (j = 0; j < 4; j++)
      sum = 0;
  CHECK(sum == 210 && i == 0 && j == -1);

  calls = sum = 0;
#pragma omp fuse
  {
    for (unsigned char k = 254; k != counted(2); k++)
      sum++;
#pragma omp reverse
    for (int k = 0; k < 6; k++)
      sum += 10;
    for (i = counted(3); i > 0; i--)
      sum += 100;
  }
  CHECK(sum == 364 && calls == 2 && i == 0);
}

struct {
  int w;
} image = {7};
#define w (image.w)

struct Walker {
  int at, sum;
  void note() { sum += at; }
  void run() {
#pragma omp unroll
    for (int round = 0; round < 2; round++) {
#pragma omp reverse
      for (this->at = 0; this->at < 0 + w; this->at++)
        note();
    }
  }
};

template <class Range> static int add_up(const Range &all) {
  int sum = 0;
#pragma omp tile sizes(2)
  for (auto at = all.begin(); at != all.end(); ++at)
    sum += *at;
  return sum;
}

int main() {
  headers(-1, LLONG_MAX - 3);
  evaluated_once();
  Walker walker = {0, 0};
  walker.run();
  CHECK(walker.sum == 42 && walker.at == 7);
  int values[5] = {1, 2, 3, 4, 5}, sum = 0;
  CHECK_EQ(add_up(std::vector<int>(values, values + 5)), 15);
#pragma omp target teams distribute parallel for reduction(+ : sum)
#pragma omp tile sizes(2)
  for (unsigned char k = 254; k != 3; k++)
    sum += values[(k + 2) % 256];
#pragma omp reverse
  for (const int *p = values + 4; p > values; p -= 2)
    sum += *p;
  CHECK_EQ(sum, 23);
  return finish();
}
