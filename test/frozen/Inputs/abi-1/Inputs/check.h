/* What the self-checking programs share. It has no directives.
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */

#ifndef CHECK_H
#define CHECK_H

#include <omp.h>
#include <stdio.h>

/* These may be used from any thread. */
#define CHECK(test) check_equal(!!(test), 1, #test, __LINE__)
#define CHECK_EQ(got, want)                                                    \
  check_equal((long double)(got), (long double)(want), #got, __LINE__)

/* After a region: more than one thread called note_thread() in it. */
#define CHECK_TEAM() check_team(__LINE__)

static int check_failures, check_teams, check_several;
static char *check_first_thread;

static __inline__ void check_equal(long double got, long double want,
                                   const char *text, int line) {
  if (got != want &&
      __atomic_add_fetch(&check_failures, 1, __ATOMIC_RELAXED) <= 20)
    printf("line %d: %s is %.20Lg, not %.20Lg\n", line, text, got, want);
}

/* Tells threads apart by their storage, not by what the runtime calls them. */
static __inline__ void note_thread(void) {
  static __thread char mine;
  char *first = NULL;
  if (!__atomic_compare_exchange_n(&check_first_thread, &first, &mine, 0,
                                   __ATOMIC_RELAXED, __ATOMIC_RELAXED) &&
      first != &mine)
    __atomic_store_n(&check_several, 1, __ATOMIC_RELAXED);
}

static __inline__ void check_team(int line) {
  check_equal(check_several, 1, "whether several threads ran", line);
  check_first_thread = NULL;
  check_several = 0;
  check_teams++;
}

/* The exit status. A program that never checked a team has failed. */
static __inline__ int finish(void) {
  CHECK(check_teams > 0);
  return check_failures != 0;
}

#endif
