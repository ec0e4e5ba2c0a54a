// Loop headers, bodies and clauses that come from macros.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Inputs/check.h"

#define FOR(i, n) for (int i = 0; i < (n); i++)
#define EACH_CELL FOR(row, 3) FOR(column, 4)
#define RANGE(i, from, to) i = from; i < to; ++i
#define BELOW(a, b) a < b
#define NEXT(i) i += 2
#define LIMIT 2 + 3
#define BEGIN {
#define END }
#define ADD(value) sum += (value);
#define THREADS 2
#define SUMMING reduction(+ : sum)
#define DEPTH 2
#define KIND dynamic
#define PRAGMA(text) _Pragma(#text)
#define PARALLEL_SUM(i, n, term) \
  PRAGMA(omp parallel for num_threads(THREADS) SUMMING) FOR(i, n) sum += term
#define TWICE(statement) statement statement
#define DEFINE_TOTAL(name, type) \
  static type name(const type *cells, int n) { \
    type sum = 0; \
    PARALLEL_SUM(at, n, cells[at]); \
    return sum; \
  }

DEFINE_TOTAL(total_int, int)
DEFINE_TOTAL(total_double, double)

int main(void) {
  int sum = 0, k;
#pragma omp parallel for num_threads(THREADS) SUMMING
  FOR(i, 10) BEGIN note_thread(); ADD(i) END
  CHECK_TEAM();
  CHECK_EQ(sum, 45);
#pragma omp parallel for SUMMING collapse(DEPTH) schedule(KIND, THREADS)
  EACH_CELL ADD(row * column)
  CHECK_EQ(sum, 63);
#pragma omp parallel for SUMMING
  for (RANGE(k, 1, LIMIT))
    ADD(k)
  CHECK_EQ(sum, 73);
#pragma omp parallel for SUMMING
  for (k = 0; BELOW(k, LIMIT); NEXT(k))
    ADD(k)
  CHECK_EQ(sum, 79);
  PARALLEL_SUM(i, 3, i); PARALLEL_SUM(j, 4, j);
  CHECK_EQ(sum, 88);
  TWICE(PARALLEL_SUM(i, 2, 1);)
  CHECK_EQ(sum, 92);
  CHECK_EQ(total_int((int[]){1, 2, 3}, 3), 6);
  CHECK_EQ(total_double((double[]){0.5, 0.25}, 2), 0.75);
  return finish();
}
