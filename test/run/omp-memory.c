// Allocators, mappers and iterators in maps.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// THREADS: 3
// DEVICES: host separate
// CPU-REGIONS: 1

#include "Inputs/check.h"
#include <stdint.h>
#include <string.h>

#define ALIGNED(pointer, bytes) ((uintptr_t)(pointer) % (bytes) == 0)

static int allocated_directive(omp_allocator_handle_t pool) {
  int table[3] = {1, 2, 3};
#pragma omp allocate(table) allocator(pool)
  CHECK(ALIGNED(table, 4096));
  CHECK(!omp_alloc(1000, pool));
  return table[2] + (int)sizeof table;
}

static void allocators(void) {
  omp_alloctrait_t traits[] = {{omp_atk_alignment, 4096},
                               {omp_atk_pool_size, 1000},
                               {omp_atk_fallback, omp_atv_null_fb}};
  omp_allocator_handle_t pool =
      omp_init_allocator(omp_default_mem_space, 3, traits);
  char *text = omp_calloc(2, 300, pool);
  CHECK(ALIGNED(text, 4096) && text[599] == 0 && !omp_alloc(401, pool));
  strcpy(text, "kept");
  text = omp_realloc(text, 5000, omp_default_mem_alloc, pool);
  CHECK_EQ(strcmp(text, "kept"), 0);
  omp_free(text, omp_null_allocator);
  CHECK_EQ(allocated_directive(pool), 15);

  int value = 4;
#pragma omp parallel for firstprivate(value) lastprivate(value)                \
    allocate(pool : value)
  for (int i = 0; i < 3; i++) {
    note_thread();
    CHECK(ALIGNED(&value, 4096));
    value += i;
  }
  CHECK_TEAM();
  CHECK_EQ(value, 6);
  omp_set_default_allocator(pool);
  text = omp_alloc(1000, omp_null_allocator);
  CHECK(text && ALIGNED(text, 4096));
  omp_free(text, pool);
  omp_set_default_allocator(omp_default_mem_alloc);
  omp_destroy_allocator(pool);
}

typedef struct {
  int length, *data;
} vector;
#pragma omp declare mapper(vector v) map(v, v.data[0 : v.length])
#pragma omp declare mapper(input : vector v) map(to : v, v.data[0 : v.length])

struct pair {
  vector first, second;
};

static void mappers(void) {
  int a[2] = {1, 2}, b[3] = {3, 4, 5}, c[1] = {6}, *rows[2] = {a, b}, sum = 0;
  vector one = {1, c}, many[2] = {{2, a}, {3, b}};
  struct pair both = {{2, a}, {3, b}};
#pragma omp target map(many[0 : 2])
  many[1].data[2] += many[0].data[1] + one.data[0]++;
  CHECK_EQ(b[2] * 10 + c[0], 137);
#pragma omp target
  both.first.data[0] = both.second.data[2];
  CHECK_EQ(a[0], 13);

#pragma omp target data map(mapper(input), tofrom : one)
  {
    c[0] = 20;
#pragma omp target update to(one)
#pragma omp target map(from : sum)
    sum = one.data[0];
  }
  CHECK_EQ(sum, 20);
#pragma omp target map(to : rows)                                              \
    map(iterator(r = 0 : 2), tofrom : rows[r][0 : 2])
  rows[1][1] = rows[0][1];
  CHECK_EQ(b[1], 2);
}

/// An unmapped pointer keeps its value, even if it is just past a mapped
/// number.
static void neighbours(void) {
  uintptr_t seen = 0, *next = &seen + 1;
#pragma omp target map(seen)
  seen = (uintptr_t)next;
  CHECK(seen == (uintptr_t)next);
}

static void affinity(void) {
  char text[16];
  omp_set_affinity_format("%0.3n/%{num_threads}|%3L|");
  CHECK_EQ(omp_capture_affinity(text, sizeof text, NULL), 10);
  CHECK_EQ(strcmp(text, "000/1|0  |"), 0);
  CHECK_EQ(omp_get_affinity_format(text, 3), 25);
  CHECK_EQ(strcmp(text, "%0"), 0);
}

int main(void) {
  allocators();
  mappers();
  neighbours();
  affinity();
  return finish();
}
