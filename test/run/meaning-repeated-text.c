// Text that the translation repeats or moves keeps its tokens.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// THREADS: 4

#include "Inputs/check.h"

#define QUOTE_NOW(x) #x
#define QUOTE(x) QUOTE_NOW(x)
#define VECTOR(bytes) __attribute__((vector_size(bytes)))

enum { START = __COUNTER__, BYTES = 8 };
static int never, table[8];

static int same_fast(int x) { return x; }
#pragma omp declare variant(same_fast) match(user = {condition(never)})
static int same(int x) { return x; }

static void counter_in_choices(void) {
  int got = 0;
#pragma omp metadirective when(user = {condition(never)} : single) otherwise(masked)
  { got = __COUNTER__; }
  CHECK_EQ(got, START + 1);
}

static void counter_in_call(void) {
  const int got = same(__COUNTER__);
  CHECK_EQ(got, START + 2);
}

static void counter_in_atomic(void) {
  int cells[2] = {0, START + 4};
#pragma omp atomic compare
  if (cells[1] == __COUNTER__ + 1) { cells[1] = __COUNTER__ * 2; }
  CHECK_EQ(cells[1], (START + 4) * 2);
}

static void counter_in_headers(void) {
  int first = 0, second = 0;
#pragma omp fuse
  {
    for (int i = START; i < __COUNTER__; i++)
      first++;
    for (int j = START; j < __COUNTER__; j++)
      second++;
  }
  CHECK_EQ(first, 5);
  CHECK_EQ(second, 6);
}

static void counter_in_moved_type(void) {
  int before = __COUNTER__, got = 0;
  enum { AFTER = __COUNTER__ };
#pragma omp parallel reduction(max : got)
  got = AFTER;
  CHECK_EQ(got, before + 1);
}

static void quoted_counter(void) {
  const char *got = "";
#pragma omp parallel num_threads(1)
  got = QUOTE(__COUNTER__);
  const int next = __COUNTER__;
  CHECK_EQ(got[0] - '0', START + 9);
  CHECK_EQ(next, START + 10);
}

static void changed_macros(void) {
  int i, sum = 0;
#define SIZE 6
#pragma omp metadirective when(user = {condition(never)} : single) otherwise(masked)
  {
    sum = SIZE;
#undef SIZE
#define SIZE 7
  }
  CHECK_EQ(sum, 6);
#pragma omp tile sizes(2)
  for (i = 0; i < SIZE; i++) {
    sum++;
#undef SIZE
#define SIZE 9
  }
  CHECK_EQ(i, 7);
}

static void names_in_attributes(void) {
  enum { BYTES = 16 };
  struct lanes { int all VECTOR(BYTES); } lanes = {{0}};
  int row[8] = {0}, least = 999;
#pragma omp parallel reduction(min : least) reduction(+ : table[0 : 2])
  {
    typedef char of_row VECTOR(sizeof row);
    typedef char of_table __attribute__((unused, vector_size(sizeof table)));
    note_thread();
    table[0] += row[0];
    least = (int)(sizeof(of_row) + sizeof(of_table) + sizeof lanes);
  }
  CHECK_TEAM();
  CHECK_EQ(least, 80);
}

static void bounds_of_library_types(void) {
  int trips = 0, *end = table + 8;
#pragma omp parallel for reduction(+ : trips)
  for (size_t i = 0; i < sizeof table; i += 2)
    trips++;
#pragma omp parallel for reduction(+ : trips)
  for (int i = 0; i < end - table; i += 2)
    trips++;
  CHECK_EQ(trips, 20);
}

static char *__attribute__((unused)) pointer, letter;
#pragma omp threadprivate(pointer)

int main(void) {
  counter_in_choices();
  counter_in_call();
  counter_in_atomic();
  counter_in_headers();
  counter_in_moved_type();
  quoted_counter();
  changed_macros();
  names_in_attributes();
  bounds_of_library_types();
  CHECK_EQ(sizeof letter + (size_t)letter, 1);
  return finish();
}
