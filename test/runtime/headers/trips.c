// Trip counts and collapsed nests. Also built as C++.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "expect.h"
#include <limits.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

// Compares with the loop itself.
#define SAME_AS_LOOP(type, start, op, bound, step)                             \
  do {                                                                         \
    const type first = (type)(start);                                          \
    dp_index trips = 0;                                                        \
    for (type at = first; at op(bound); at = (type)(at + (type)(step))) {      \
      EXPECT(DP_ADVANCE(first, trips, step) == at);                            \
      trips++;                                                                 \
    }                                                                          \
    EXPECT(DP_TRIPS(first, op, bound, step) == trips);                         \
  } while (0)

static void ordinary_loops(void) {
  for (int from = -5; from <= 5; from++)
    for (int to = -5; to <= 5; to++)
      for (int by = 1; by <= 4; by++) {
        SAME_AS_LOOP(int, from, <, to, by);
        SAME_AS_LOOP(long, from, <=, to, by);
        SAME_AS_LOOP(short, from, >, to, -by);
        SAME_AS_LOOP(signed char, from, >=, to, -by);
        SAME_AS_LOOP(int, from, !=, to, from < to ? 1 : -1);
        SAME_AS_LOOP(unsigned, from, !=, (unsigned)to, from < to ? 1 : -1);
        SAME_AS_LOOP(unsigned char, from, !=, (unsigned char)to, 1);
        SAME_AS_LOOP(unsigned char, from, !=, (unsigned char)to, -1);
      }
}

static void extreme_loops(void) {
  unsigned ten = 10;
  long beyond = -1;
  SAME_AS_LOOP(unsigned, 9, >, 0u, -1u);
  SAME_AS_LOOP(unsigned, 9, !=, 0u, -1u);
  SAME_AS_LOOP(unsigned char, 0, <, 100, 200);
  EXPECT(DP_TRIPS(INT_MIN, <, INT_MAX, 1) == 4294967295LL);
  EXPECT(DP_TRIPS(LLONG_MIN, <=, LLONG_MAX, 1LL << 62) == 4);
  EXPECT(DP_TRIPS(ULLONG_MAX, >, 0, LLONG_MIN) == 2);
  EXPECT(DP_ADVANCE(LLONG_MIN, 3, 1LL << 62) == 1LL << 62);
  EXPECT(DP_TRIPS(ten, <, beyond, 1) == 0);
  EXPECT(DP_TRIPS(-3, <, ten, 1) == 0);
  EXPECT(DP_TRIPS(ten, <, 0, 1) == 0);
  EXPECT(DP_TRIPS(0, <, 0, 0) == 0);
  EXPECT(DP_TRIPS(0, !=, 1LL << 40, 1) == 1LL << 40);
  EXPECT(sizeof(DP_ADVANCE((short)1, 1, 1)) == sizeof(short));
}

static void pointers(void) {
  double cells[10];
  const double *const last = cells + 9;
  EXPECT(DP_TRIPS(0, >=, cells - last, -2) == 5);
  EXPECT(DP_ADVANCE(last, 4, -2) == cells + 1);
  EXPECT(DP_ADVANCE(cells, 3, 3) == last);
}

static void expect_fatal(dp_count bound, dp_index step) {
  int status = 0;
  if (fork() == 0)
    _exit(DP_TRIPS(0u, <, bound, step) == 0);
  EXPECT(wait(&status) > 0);
  EXPECT(WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT);
}

static void rows(void) {
  for (dp_index length = 0; length <= 4; length++)
    for (dp_index begin = 0; begin <= 3 * length; begin++)
      for (dp_index end = begin; end <= 3 * length; end++) {
        dp_range flat = {begin, end, 0};
        dp_index next = begin;
        for (dp_rows row = dp_rows_of(flat, length); dp_next_row(&row);) {
          EXPECT(row.begin < row.end && row.end <= length);
          EXPECT(row.index * length + row.begin == next);
          next += row.end - row.begin;
        }
        EXPECT(next == end);
      }
}

enum { ROWS = 12 };
static int visits[ROWS][ROWS], lasts, turn;

// Every third row is empty, and so is the last.
static dp_index row_length(int row) { return row % 3 == 2 ? 0 : row / 2; }

static void walk(void *chunk) {
  dp_index size = *(dp_index *)chunk, total = 0, before = 0;
  int ran_last = 0;
  for (int row = 0; row < ROWS; row++)
    total += row_length(row);
  dp_loop work = dp_loop_start(
      0, total, (size % 2 ? DP_DYNAMIC : DP_STATIC) | DP_ORDERED, size);
  dp_walk path = dp_walk_start(&work);
  EXPECT(dp_team_size() == TEAM);
  for (int row = 0; row < ROWS; before += row_length(row++)) {
    dp_walk_row(&path, row_length(row));
    for (dp_range part; dp_walk_next(&path, &part);)
      for (dp_index at = part.begin; at < part.end; at++) {
        dp_ordered_enter();
        EXPECT(turn++ == before + at);
        ran_last = turn == total;
        visits[row][at]++;
        dp_ordered_exit();
      }
  }
  EXPECT(!dp_walk_finish(&path) == !ran_last);
  DP_ATOMIC_UPDATE(lasts, +, ran_last, DP_RELAXED);
}

int main(void) {
  ordinary_loops();
  extreme_loops();
  pointers();
  expect_fatal(5, 0);
  expect_fatal(ULLONG_MAX, 1);
  rows();
  for (dp_index chunk = 0; chunk < 8; chunk++) {
    turn = 0;
    dp_parallel(walk, &chunk, dp_threads(TEAM));
  }
  EXPECT(lasts == 8);
  for (int row = 0; row < ROWS; row++)
    for (int at = 0; at < ROWS; at++)
      EXPECT(visits[row][at] == (at < row_length(row) ? 8 : 0));
  return 0;
}
