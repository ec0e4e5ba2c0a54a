//===- data.c - Data clauses, on a device with its own memory -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "offload.h"

#include <pthread.h>

static void test_counts(void) {
  double a[8] = {1, 2, 3, 4, 5, 6, 7, 8};
  dp_offload outer = ACC(DP_SYNC), on = ACC(DP_SYNC);
  MAP(dp_map_begin, &outer, DP_SECTION(DP_FROM, a, 2, 4));
  double *copy = dp_on_device(&outer, a);
  CHECK(copy != a && copy == dp_on_device(&on, a) && isnan(copy[2]));
  CHECK((dp_address)copy % 64 == (dp_address)a % 64);
  CHECK(dp_on_device(&on, a + 6) == copy + 6);
  CHECK(dp_on_device(&on, a + 7) == a + 7);
  MAP(dp_map_enter, &on, DP_SECTION(DP_TO, a, 3, 1));
  CHECK(isnan(copy[3]));
  MAP(dp_map_update, &on, DP_SECTION(DP_TO, a, 2, 4));
  copy[2] = 30;
  MAP(dp_map_exit, &on, DP_SECTION(DP_FROM | DP_FINALIZE, a, 2, 4));
  MAP(dp_map_exit, &on, DP_SECTION(DP_FROM, a, 2, 4));
  CHECK(a[2] == 3 && acc_is_present(a + 2, 32) && !acc_is_present(a + 2, 33));
  dp_map_end(&outer);
  dp_map_end(&outer);
  CHECK(a[2] == 30 && a[3] == 4 && !acc_is_present(a + 2, 1));
}

static void test_openmp_counts(void) {
  int x = 1;
  dp_offload outer = OMP(), on = OMP();
  MAP(dp_map_begin, &outer, DP_OBJECT(DP_TO | DP_FROM, x));
  x = 2;
  MAP(dp_map_begin, &on, DP_OBJECT(DP_TO | DP_FROM | DP_ALWAYS, x));
  CHECK(COPY(x)++ == 2);
  dp_map_end(&on);
  CHECK(x == 3 && COPY(x)++ == 3);
  MAP(dp_map_exit, &on, DP_OBJECT(DP_FINALIZE, x));
  CHECK(!omp_target_is_present(&x, 0));
  dp_map_end(&outer);
  CHECK(x == 3);
}

static void test_aliases(void) {
  static const int fixed[2] = {1, 2};
  int a[8] = {0, 1, 2, 3, 4, 5, 6, 7}, zero = 9, absent = 0, *null = NULL;
  dp_offload on = ACC(DP_SYNC);
  MAP(dp_map_begin, &on, DP_OBJECT(DP_TO | DP_FROM | DP_IMPLICIT, a),
      DP_SECTION(DP_FROM, a, 2, 4), DP_SECTION(DP_TO, a, 0, 4),
      DP_OBJECT(DP_TO | DP_FROM, fixed), DP_OBJECT(DP_FROM | DP_ZERO, zero),
      DP_OBJECT(DP_NO_CREATE, absent), DP_SECTION(DP_PRESENT, null, 0, 0));
  int *copy = dp_on_device(&on, a);
  CHECK(copy[0] == 0 && copy[3] == 3 && copy[4] == -1);
  CHECK(!acc_is_present(a + 6, 1) && dp_on_device(&on, &absent) == &absent);
  copy[0] = copy[2] = copy[5] = 50;
  dp_map_end(&on);
  CHECK(a[0] == 0 && a[2] == 50 && a[5] == 50 && a[6] == 6 && zero == 0);
  CHECK(!acc_is_present(a, 1));
}

static void test_neighbours(void) {
  int pair[2] = {1, 2};
  dp_offload on = ACC(DP_SYNC);
  MAP(dp_map_begin, &on, DP_OBJECT(DP_TO, pair[0]),
      DP_OBJECT(DP_NO_CREATE, pair[1]));
  CHECK(dp_on_device(&on, &pair[1]) == &pair[1]);
  dp_offload inner = ACC(DP_SYNC);
  CHECK(dp_use_device(&inner, &pair[1], DP_IF_PRESENT) == &pair[1]);
  dp_map_end(&on);
}

static void test_attachment(void) {
  double a[4] = {1, 2, 3, 4};
  struct {
    int n;
    double *p;
  } s = {4, a};
  dp_offload on = ACC(DP_SYNC);
  MAP(dp_map_begin, &on, DP_ATTACHED(DP_TO, s.p, 1, 3),
      DP_OBJECT(DP_TO | DP_FROM, s));
  CHECK(COPY(s).p + 1 == &COPY(a[1]));
  COPY(s).n = 5;
  acc_update_self(&s, sizeof s);
  CHECK(s.n == 5 && s.p == a);
  acc_update_device(&s, sizeof s);
  acc_attach((void *)&s.p);
  acc_detach((void *)&s.p);
  CHECK(COPY(s).p + 1 == &COPY(a[1]));
  acc_attach((void *)&s.p);
  MAP(dp_map_exit, &on, DP_POINTER(DP_DETACH | DP_FINALIZE, s.p));
  CHECK(COPY(s).p == a);
  dp_map_end(&on);
  CHECK(s.p == a);
}

static void test_members(void) {
  struct whole {
    int first, between[100], last[4], later;
  } s = {.first = 1, .last = {2, 3, 4, 5}, .later = 6};
  dp_offload on = ACC(DP_SYNC);
  MAP(dp_map_enter, &on, DP_MEMBER_SECTION(DP_TO, &s, s.last, 1, 2),
      DP_MEMBER(DP_TO, &s, s.first));
  MAP(dp_map_enter, &on, DP_MEMBER(DP_TO, &s, s.later));
  MAP(dp_map_begin, &on, DP_OBJECT(DP_TO | DP_FROM | DP_IMPLICIT, s));
  struct whole *copy = dp_on_device(&on, &s);
  CHECK(copy->first == 1 && copy->last[2] == 4 && copy->later == 6);
  CHECK(copy->between[0] == -1 && !acc_is_present(s.between, 1));
  copy->first = copy->last[1] = 9;
  dp_map_end(&on);
  MAP(dp_map_exit, &on, DP_MEMBER(DP_FROM, &s, s.first),
      DP_MEMBER(DP_ALLOC, &s, s.later));
  CHECK(s.first == 9 && s.last[1] == 3);
  MAP(dp_map_exit, &on, DP_MEMBER_SECTION(DP_FROM, &s, s.last, 1, 2));
  CHECK(s.last[1] == 9);
}

static void test_rectangle(int columns) {
  int grid[4][columns];
  memset(grid, 0, sizeof grid);
  const dp_dimension shape[] = {DP_DIMENSION(grid[0], 1, 2),
                                DP_DIMENSION(grid[0][0], 1, 3)};
  dp_offload on = ACC(DP_SYNC);
  MAP(dp_map_begin, &on, DP_SHAPED(DP_TO | DP_FROM, grid, shape));
  int (*copy)[columns] = dp_on_device(&on, grid);
  CHECK(copy[1][1] == 0 && copy[2][3] == 0 && copy[2][0] == -1);
  copy[1][1] = copy[1][2] = copy[1][3] = copy[2][3] = 7;
  const dp_dimension odd[] = {DP_STRIDED(grid[1][0], 1, 2, 2)};
  MAP(dp_map_update, &on, DP_SHAPED(DP_FROM, grid[1], odd));
  CHECK(grid[1][1] == 7 && grid[1][2] == 0 && grid[1][3] == 7);
  dp_map_end(&on);
  CHECK(grid[1][2] == 7 && grid[2][3] == 7 && grid[2][0] == 0);
}

static void test_rows(void) {
  int first[2] = {1, 2}, second[2] = {3, 4};
  int *rows[3] = {first, NULL, second}, **planes[1] = {rows}, ***a = planes;
  const dp_dimension shape[] = {DP_DIMENSION(a[0], 0, 1),
                                DP_INDIRECT(a[0][0], 0, 3),
                                DP_INDIRECT(a[0][0][0], 1, 1)};
  dp_offload on = ACC(DP_SYNC);
  MAP(dp_map_enter, &on, DP_SHAPED_ATTACHED(DP_TO, a, shape));
  int ***copy = (int ***)acc_deviceptr((void *)a);
  CHECK(copy[0][0][1] == 2 && !copy[0][1] && copy[0][2][1]++ == 4);
  CHECK(second[1] == 4);
  MAP(dp_map_exit, &on, DP_SHAPED_ATTACHED(DP_FROM, a, shape));
  CHECK(second[1] == 5 && rows[2] == second && planes[0] == rows);
}

static int shared_cells[64];

static void *churn(void *unused) {
  enum { CELLS = 3000 };
  int *cells = calloc(CELLS, sizeof *cells);
  for (int i = 0; i < CELLS; i++) {
    *(int *)acc_create(&cells[i], sizeof(int)) = i;
    acc_copyin(shared_cells, sizeof shared_cells);
    CHECK(COPY(shared_cells[63]) == 0);
    acc_delete(shared_cells, sizeof shared_cells);
  }
  for (int i = 0; i < CELLS; i++) {
    int at = i * 7 % CELLS;
    CHECK(acc_hostptr(acc_deviceptr(&cells[at])) == &cells[at]);
    acc_copyout(&cells[at], sizeof(int));
    CHECK(cells[at] == at);
  }
  free(cells);
  return unused;
}

static void test_threads(void) {
  pthread_t threads[3];
  for (int i = 0; i < LENGTH(threads); i++)
    CHECK(pthread_create(&threads[i], NULL, churn, NULL) == 0);
  for (int i = 0; i < LENGTH(threads); i++)
    pthread_join(threads[i], NULL);
}

int main(void) {
  CHECK(is_separate());
  size_t room = acc_get_property(0, acc_device_current, acc_property_memory);
  test_counts();
  test_openmp_counts();
  test_aliases();
  test_neighbours();
  test_attachment();
  test_members();
  test_rectangle(5);
  test_rows();
  test_threads();
  CHECK(acc_get_property(0, acc_device_current, acc_property_free_memory) ==
        room);
}
