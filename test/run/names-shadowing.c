// One name with several meanings in and around a region.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Inputs/check.h"

struct total { int total, n; };
typedef int width;
static int n = 100;
static int level(void) { return 1; }

static int hides_function_and_type(int level) {
  long width = 2;
  int sum = 0;
#pragma omp parallel num_threads(2) reduction(+ : sum)
  sum += level * (int)width;
  return sum;
}

// The region calls the function that holds it, and a variable hides its name.
static int depth(int left) {
  int below = 0;
  if (left == 0)
    return 0;
#pragma omp parallel num_threads(2)
#pragma omp single
  below = depth(left - 1);
  {
    int depth = 1;
#pragma omp parallel num_threads(2)
#pragma omp master
    below += depth;
  }
  return below;
}

int main(void) {
  int total = 0, i = 50;
  struct total record = {.total = 3, .n = 4};
#pragma omp parallel num_threads(2)
  {
    note_thread();
    CHECK_EQ(n, 100);
    int n = record.n;
    struct total copy = {.total = record.total};
    {
      int total = n;
      if (total == 4)
        goto total;
      CHECK(0);
    total:
      copy.total += total;
    }
#pragma omp atomic
    total += copy.total;
#pragma omp for
    for (int i = 0; i < n; i++) {
      width n = i;
#pragma omp atomic
      total += n;
    }
    CHECK_EQ(i, 50);
  }
  CHECK_TEAM();
  CHECK_EQ(total, 20);
  {
    int n = 3, total = 0;
#pragma omp parallel for num_threads(2) reduction(+ : total)
    for (i = 0; i < n; i++) {
      int i = 2;
      total += i;
    }
    CHECK_EQ(total, 6);
  }
  CHECK_EQ(hides_function_and_type(3) + level(), 13);
  CHECK_EQ(depth(3), 3);
  return finish();
}
