// Declarations keep their meaning when a region takes them out of a function.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Inputs/check.h"

typedef double number;

static void layouts(void) {
#pragma pack(push, 1)
  struct packed { char tag; int value; } item = {1, 2};
#pragma pack(pop)
  struct{ int x; }tight = {3};
#pragma omp parallel num_threads(2)
  {
    note_thread();
    CHECK_EQ(sizeof item, 5);
    CHECK_EQ(item.value + tight.x, 5);
  }
  CHECK_TEAM();
}

static void names(void) {
  static int table[2] = {4, 5};
  number half = 0.5;
  {
    typedef int number;
    extern int defined_later;
#pragma omp parallel num_threads(2)
    {
      static int *second = table + 1;
      number whole = 1;
      note_thread();
      CHECK_EQ(half + whole + *second + defined_later, 13.5);
    }
  }
  CHECK_TEAM();
}
int defined_later = 7;

static void switched_off_warning(void) {
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-variable"
#pragma omp parallel num_threads(2)
  { int idle; if (omp_get_thread_num() >= 0) note_thread(); CHECK(1); }
#pragma GCC diagnostic pop
  CHECK_TEAM();
}

int depth = 100;
#ifdef __clang__
#define DEPTH() 3
#else
#define DEPTH() depth
#endif

static void other_branches(void) {
  int depth = 3;
#ifdef __clang__
  double scale = 2;
#else
  number scale = 2;
#endif
#pragma omp parallel num_threads(2)
  {
    note_thread();
    CHECK_EQ(DEPTH() * scale, 6);
  }
  CHECK_TEAM();
  CHECK_EQ(depth, 3);
}

static void clause_with_an_effect(void) {
  int threads = 1;
#pragma omp parallel num_threads(++threads)
  {
    note_thread();
    CHECK_EQ(threads, 2);
  }
  CHECK_TEAM();
}

int main(void) {
  layouts();
  names();
  switched_off_warning();
  other_branches();
  clause_with_an_effect();
  return finish();
}
