// declare reduction in C, at file and block scope.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include <depragma/rt.h>
DP_TRANSLATED_FOR(DP_OPENMP | DP_OPENACC);

#line 4
#include "Inputs/check.h"

struct best { double value; int where; };
typedef struct { int low, high; } span;

static void widen(span *out, const span *in) {
  out->low = in->low < out->low ? in->low : out->low;
  out->high = in->high > out->high ? in->high : out->high;
}
static void start_from(span *fresh, const span *original) { *fresh = *original; }

/* omp declare reduction(argmax : struct best : omp_out = omp_in.value > omp_out.value ? omp_in : omp_out) initializer(omp_priv = {-1e9, -1}) */
DP_UNUSED static void argmax_reduction_combine(void *dp_out, void *dp_in) {
  DP_UNUSED struct best *omp_out = dp_out, *omp_in = dp_in;
  (*omp_out) = (*omp_in).value > (*omp_out).value ? (*omp_in) : (*omp_out);
}
DP_UNUSED static void argmax_reduction_initialise(struct best *omp_priv, DP_UNUSED struct best *omp_orig) {
  struct best *dp_copy = omp_priv;
  {
    struct best omp_priv = {-1e9, -1};
    *dp_copy = omp_priv;
  }
}
/* omp declare reduction(hull : span : widen(&omp_out, &omp_in)) initializer(start_from(&omp_priv, &omp_orig)) */
DP_UNUSED static void hull_reduction_combine(void *dp_out, void *dp_in) {
  DP_UNUSED span *omp_out = dp_out, *omp_in = dp_in;
  widen(&(*omp_out), &(*omp_in));
}
DP_UNUSED static void hull_reduction_initialise(span *omp_priv, DP_UNUSED span *omp_orig) {
  start_from(&(*omp_priv), &(*omp_orig));
}
/* omp declare reduction(+ : struct best : omp_out.where += omp_in.where) */
DP_UNUSED static void declared_reduction_combine(void *dp_out, void *dp_in) {
  DP_UNUSED struct best *omp_out = dp_out, *omp_in = dp_in;
  (*omp_out).where += (*omp_in).where;
}
DP_UNUSED static void declared_reduction_initialise(struct best *omp_priv, DP_UNUSED struct best *omp_orig) {
  __builtin_memset(omp_priv, 0, sizeof *omp_priv);
}
/* omp declare reduction(merge : int, double : omp_out += omp_in) */
DP_UNUSED static void merge_reduction_combine(void *dp_out, void *dp_in) {
  DP_UNUSED int *omp_out = dp_out, *omp_in = dp_in;
  (*omp_out) += (*omp_in);
}
DP_UNUSED static void merge_reduction_initialise(int *omp_priv, DP_UNUSED int *omp_orig) {
  __builtin_memset(omp_priv, 0, sizeof *omp_priv);
}
DP_UNUSED static void merge_reduction_2_combine(void *dp_out, void *dp_in) {
  DP_UNUSED double *omp_out = dp_out, *omp_in = dp_in;
  (*omp_out) += (*omp_in);
}
DP_UNUSED static void merge_reduction_2_initialise(double *omp_priv, DP_UNUSED double *omp_orig) {
  __builtin_memset(omp_priv, 0, sizeof *omp_priv);
}

#line 24
struct local { int count; };

/* omp declare reduction(merge : int : omp_out *= omp_in) initializer(omp_priv = 1) */
DP_UNUSED static void merge_reduction_3_combine(void *dp_out, void *dp_in) {
  DP_UNUSED int *omp_out = dp_out, *omp_in = dp_in;
  (*omp_out) *= (*omp_in);
}
DP_UNUSED static void merge_reduction_3_initialise(int *omp_priv, DP_UNUSED int *omp_orig) {
  int *dp_copy = omp_priv;
  {
    int omp_priv = 1;
    *dp_copy = omp_priv;
  }
}

/* omp declare reduction(tally : struct local : omp_out.count += omp_in.count) */
DP_UNUSED static void tally_reduction_combine(void *dp_out, void *dp_in) {
  DP_UNUSED struct local *omp_out = dp_out, *omp_in = dp_in;
  (*omp_out).count += (*omp_in).count;
}
DP_UNUSED static void tally_reduction_initialise(struct local *omp_priv, DP_UNUSED struct local *omp_orig) {
  __builtin_memset(omp_priv, 0, sizeof *omp_priv);
}

struct block_scope_parallel_1_data { int *product; struct local *local; };
static void block_scope_parallel_1(void *dp_arg);

#line 23
static int block_scope(void) {
  struct local local = {1};
  int product = 2;
  { /* omp parallel num_threads(3) reduction(merge : product) reduction(tally : local) */
    struct block_scope_parallel_1_data dp_data = {&product, &local};
    dp_parallel(block_scope_parallel_1, &dp_data,
        dp_threads(3) | DP_BY_VALUE(dp_data));
  }
#line 30
  return 10 * product + local.count;
}

static void block_scope_parallel_1(void *dp_arg) {
  const struct block_scope_parallel_1_data *dp_data = dp_arg;
  int product;
  merge_reduction_3_initialise(&product, dp_data->product);
  struct local local;
  tally_reduction_initialise(&local, dp_data->local);
#line 29
  product *= 2, local.count++;
  dp_reduce_with(merge_reduction_3_combine, dp_data->product, &product, 1);
  dp_reduce_with(tally_reduction_combine, dp_data->local, &local, 1);
}

struct main_parallel_1_data {
  struct best *best;
  struct best *zeroed;
  span *range;
  span (*ranges)[2];
  int *count;
  double *real;
};
static void main_parallel_1(void *dp_arg);

#line 33
int main(void) {
  struct best best = {-100, -1}, zeroed = {0, 5};
  span range = {4, 5}, ranges[2] = {{0, 0}, {1, 1}};
  int count = 1;
  double real = 0.5;
  { /* omp parallel for num_threads(4) reduction(argmax : best) reduction(+ : zeroed) reduction(hull : range, ranges) reduction(merge : count, real) */
    struct main_parallel_1_data dp_data = {&best, &zeroed, &range,
        &ranges, &count, &real};
    dp_parallel(main_parallel_1, &dp_data,
        dp_threads(4) | DP_BY_VALUE(dp_data));
  }
#line 49
  CHECK_TEAM();
  CHECK(best.where == 6 && zeroed.where == 15 && count == 11 && real == 3);
  CHECK(range.low == 2 && range.high == 11);
  CHECK(ranges[0].high == 10 && ranges[1].low == 1 && ranges[1].high == 11);
  CHECK_EQ(block_scope(), 164);
  return finish();
}

static void main_parallel_1(void *dp_arg) {
  const struct main_parallel_1_data *dp_data = dp_arg;
  struct best best;
  argmax_reduction_initialise(&best, dp_data->best);
  struct best zeroed;
  declared_reduction_initialise(&zeroed, dp_data->zeroed);
  span range;
  hull_reduction_initialise(&range, dp_data->range);
  const dp_size dp_ranges_count = DP_EXTENT((*dp_data->ranges));
  __typeof__(&(*dp_data->ranges)[0]) dp_ranges_part = &(*dp_data->ranges)[0];
  span ranges[2];
  __typeof__(dp_ranges_part) dp_ranges_copy = &ranges[0];
  for (dp_size dp_k = 0; dp_k < dp_ranges_count; dp_k++)
    hull_reduction_initialise(dp_ranges_copy + dp_k, dp_ranges_part + dp_k);
  int count;
  merge_reduction_initialise(&count, dp_data->count);
  double real;
  merge_reduction_2_initialise(&real, dp_data->real);
#line 40
  dp_range dp_mine = dp_static_range(0, 10);
#line 40
  for (int i = (int)dp_mine.begin; i < (int)dp_mine.end; i++) {
    span here = {i + 2, i + 2};
    note_thread();
    if (-1 - (i - 6) * (i - 6) > best.value)
      best = (struct best){-1 - (i - 6) * (i - 6), i};
    widen(&range, &here);
    widen(&ranges[i % 2], &here);
    zeroed.where++, count++, real += 0.25;
  }
  dp_reduce_with(argmax_reduction_combine, dp_data->best, &best, 1);
  dp_reduce_with(declared_reduction_combine, dp_data->zeroed, &zeroed, 1);
  dp_reduce_with(hull_reduction_combine, dp_data->range, &range, 1);
  dp_reduce_with(hull_reduction_combine, dp_ranges_part, dp_ranges_copy, dp_ranges_count);
  dp_reduce_with(merge_reduction_combine, dp_data->count, &count, 1);
  dp_reduce_with(merge_reduction_2_combine, dp_data->real, &real, 1);
}
