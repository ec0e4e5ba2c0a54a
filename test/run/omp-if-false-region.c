// Checks that a region turned off by if() is a real team of one and leaves no thread count behind for the next region.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include <omp.h>
#include <stdio.h>
static int share(int big) {
  int done = 0, scratch = 5;
#pragma omp parallel num_threads(2) if (big) firstprivate(scratch) reduction(+ : done)
  {
    scratch = omp_get_thread_num();
    for (int i = scratch; i < 12; i += omp_get_num_threads()) done++;
#pragma omp barrier
#pragma omp master
    done += 100 * omp_get_num_threads();
  }
  return scratch == 5 ? done : -1;
}
int main(void) {
  int next = 0, team = 0, inside = 0;
  omp_set_dynamic(0);
  omp_set_num_threads(3);
  int on = share(1), off = share(0);
#pragma omp parallel
#pragma omp single
  next = omp_get_num_threads();
#pragma omp parallel num_threads(4) reduction(+ : inside)
  {
    int me = omp_get_thread_num();
    if (me == 0) team = omp_get_num_threads();
    if (me != 1) inside += share(0) != 112; /* its barrier must not involve the outer team */
    inside += omp_get_thread_num() != me;
  }
  if (on != 212 || off != 112 || next != 3 || team < 2 || inside) {
    printf("on %d (212), off %d (112), next team %d (3), outer team %d, nested errors %d\n",
           on, off, next, team, inside);
    return 1;
  }
  return 0;
}
