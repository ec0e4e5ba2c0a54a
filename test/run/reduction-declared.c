// declare reduction in C, at file and block scope.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Inputs/check.h"

struct best { double value; int where; };
typedef struct { int low, high; } span;

static void widen(span *out, const span *in) {
  out->low = in->low < out->low ? in->low : out->low;
  out->high = in->high > out->high ? in->high : out->high;
}
static void start_from(span *fresh, const span *original) { *fresh = *original; }

#pragma omp declare reduction(argmax : struct best : \
    omp_out = omp_in.value > omp_out.value ? omp_in : omp_out) \
    initializer(omp_priv = {-1e9, -1})
#pragma omp declare reduction(hull : span : widen(&omp_out, &omp_in)) \
    initializer(start_from(&omp_priv, &omp_orig))
#pragma omp declare reduction(+ : struct best : omp_out.where += omp_in.where)
#pragma omp declare reduction(merge : int, double : omp_out += omp_in)

static int block_scope(void) {
  struct local { int count; } local = {1};
  int product = 2;
#pragma omp declare reduction(merge : int : omp_out *= omp_in) initializer(omp_priv = 1)
#pragma omp declare reduction(tally : struct local : omp_out.count += omp_in.count)
#pragma omp parallel num_threads(3) reduction(merge : product) reduction(tally : local)
  product *= 2, local.count++;
  return 10 * product + local.count;
}

int main(void) {
  struct best best = {-100, -1}, zeroed = {0, 5};
  span range = {4, 5}, ranges[2] = {{0, 0}, {1, 1}};
  int count = 1;
  double real = 0.5;
#pragma omp parallel for num_threads(4) reduction(argmax : best) reduction(+ : zeroed) \
    reduction(hull : range, ranges) reduction(merge : count, real)
  for (int i = 0; i < 10; i++) {
    span here = {i + 2, i + 2};
    note_thread();
    if (-1 - (i - 6) * (i - 6) > best.value)
      best = (struct best){-1 - (i - 6) * (i - 6), i};
    widen(&range, &here);
    widen(&ranges[i % 2], &here);
    zeroed.where++, count++, real += 0.25;
  }
  CHECK_TEAM();
  CHECK(best.where == 6 && zeroed.where == 15 && count == 11 && real == 3);
  CHECK(range.low == 2 && range.high == 11);
  CHECK(ranges[0].high == 10 && ranges[1].low == 1 && ranges[1].high == 11);
  CHECK_EQ(block_scope(), 164);
  return finish();
}
