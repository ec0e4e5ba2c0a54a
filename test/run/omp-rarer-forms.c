// Forms of directives that few programs use, and that other compilers accept.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// THREADS: 4

#include "Inputs/check.h"

struct tally;
static void fold(struct tally *to, struct tally *from);
#pragma omp declare reduction(fold : struct tally : fold(&omp_out, &omp_in))
struct tally {
  int n;
};
static void fold(struct tally *to, struct tally *from) { to->n += from->n; }

static void reduction_of_a_later_type(int wanted) {
  struct tally one = {1}, two[2] = {{0}, {1}};
#pragma omp parallel num_threads(wanted) reduction(fold : one, two)
  {
    note_thread();
    one.n += 2;
    two[1].n += 3;
  }
  CHECK_TEAM();
  CHECK(one.n == 9 && two[0].n == 0 && two[1].n == 13);
}

static void nothing_before_a_statement(int no) {
  int taken = 0;
  if (no)
#pragma omp nothing
    taken = 100;
#pragma omp parallel reduction(+ : taken)
#pragma omp nothing
  for (int i = 0; i < 3; i++)
#pragma omp nothing
    taken++;
  CHECK_EQ(taken, 12);
}

static void captured_choice(void) {
  int peak = 3, now;
#pragma omp atomic compare capture
  now = peak = peak < 11 ? 11 : peak;
  CHECK(now == 11 && peak == 11);
#pragma omp atomic compare capture
  now = peak = peak == 5 ? 6 : peak;
  CHECK(now == 11 && peak == 11);
}

static void block_grows_in_its_pool(void) {
  omp_alloctrait_t traits[] = {{omp_atk_pool_size, 10000},
                               {omp_atk_fallback, omp_atv_null_fb}};
  omp_allocator_handle_t pool =
      omp_init_allocator(omp_default_mem_space, 2, traits);
  void *block = omp_realloc(omp_alloc(6000, pool), 7000, pool, pool);
  CHECK(block != NULL);
  omp_free(block, pool);
  omp_destroy_allocator(pool);
}

static void unlisted_bound(int count) {
  int marks[20] = {0};
#pragma omp parallel
#pragma omp single
#pragma omp taskloop default(none) shared(marks)
  for (int i = 0; i < count; i++)
    marks[i] = 1;
  CHECK(marks[0] && marks[19]);
}

static void chained_steps(int width, unsigned wide) {
  int up = 0, down = 0;
#pragma omp parallel for collapse(2) reduction(+ : up)
  for (int i = 0; i < 30; i = i + width - 1)
    for (long j = 9; j > 0; j = j + wide - 2 * wide + 1)
      up += i;
#pragma omp simd reduction(+ : down)
  for (int i = 30; i > 0; i = i - width + 1)
    down += i;
  CHECK(up == 3 * 135 && down == 165);
}

static void complex_integers(void) {
  _Complex long sum = 1, products[2] = {1, 2}, unit = 0;
  __imag__ unit = 1;
#pragma omp parallel for reduction(+ : sum) reduction(* : products)
  for (int i = 0; i < 10; i++) {
    sum += i + unit;
    products[1] *= unit;
  }
  CHECK(sum == 46 + 10 * unit && products[0] == 1 && products[1] == -2);
}

static void allocated_reduction(void) {
  omp_alloctrait_t trait = {omp_atk_alignment, 4096};
  omp_allocator_handle_t pages =
      omp_init_allocator(omp_default_mem_space, 1, &trait);
  int aligned = 1, most = -9;
#pragma omp parallel reduction(+ : aligned) allocate(pages : aligned)
  {
    int *volatile address = &aligned;
    aligned += (unsigned long)address % 4096 == 0;
#pragma omp simd reduction(+ : aligned)
    for (int i = 0; i < 10; i++)
      aligned++;
#pragma omp for reduction(max : most) allocate(align(64) : most)
    for (int i = 0; i < 5; i++)
      most = i - 7 > most ? i - 7 : most;
  }
  CHECK(aligned == 45 && most == -3);
  omp_destroy_allocator(pages);
}

int main(void) {
  chained_steps(4, 4);
  complex_integers();
  allocated_reduction();
  reduction_of_a_later_type(0);
  nothing_before_a_statement(0);
  captured_choice();
  block_grows_in_its_pool();
  unlisted_bound(20);
  return finish();
}
