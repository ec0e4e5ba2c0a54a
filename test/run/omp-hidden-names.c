// A local may hide what a variant or a mapper names, in C too.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// THREADS: 3
// DEVICES: host separate

#include "Inputs/check.h"

static int fast(int x) { return 100 + x; }
int enabled = 1;
#pragma omp declare variant(fast) match(user = {condition(enabled)})
static int base(int x) { return x; }

enum { ROWS = 2 };
int length = 3;
struct table {
  int *rows[ROWS];
};
#pragma omp declare mapper(struct table t) map(t) map(iterator(i = 0 : ROWS), tofrom : t.rows[i][0 : length])

static void hides(int fast, int enabled) {
#pragma omp parallel
  {
    note_thread();
    CHECK_EQ(base(fast + enabled), 101);
  }
  CHECK_TEAM();
}

int main(void) {
  hides(1, 0);

  enum { ROWS = 1 };
  int first[3] = {0}, second[3] = {0}, length = 1, i = 1;
  struct table tables[2] = {{{0, 0}}, {{first, second}}};
#pragma omp target map(tables[i])
  tables[1].rows[1][2] = length + ROWS;
  CHECK_EQ(second[2], 2);

  struct span {
    int *data;
  } span = {first};
  int count = 3;
#pragma omp declare mapper(struct span s) map(s, s.data[0 : count])
  {
    int count = 1;
#pragma omp target map(span)
    span.data[2] = count;
  }
  CHECK_EQ(first[2], 1);

  int trips = 0, k = 3;
#pragma omp tile sizes(4)
  for (unsigned char c = 250; c != 4; c++)
    trips++;
#pragma omp tile sizes(2)
  for (k = k + 1; k < 9; k++)
    trips += 100;
#pragma omp stripe sizes(2)
  for (int *p = first; p < first + 3; p++)
    trips += 1000;
  CHECK_EQ(trips, 3510);
  return finish();
}
