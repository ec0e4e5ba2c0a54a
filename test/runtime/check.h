//===- check.h - What the runtime's tests share ---------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CHECK_H
#define CHECK_H

#include <depragma/rt.h>
#include <omp.h>

#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define LENGTH(array) ((int)(sizeof(array) / sizeof((array)[0])))

#define CHECK(test) check_that(test, __FILE__, __LINE__, #test)

static inline void check_that(bool holds, const char *file, int line,
                              const char *text) {
  if (holds)
    return;
  fprintf(stderr, "%s:%d: failed in thread %d of %d: %s\n", file, line,
          dp_thread_num(), dp_team_size(), text);
  _exit(1);
}

static inline void nap(long microseconds) {
  nanosleep(&(struct timespec){0, microseconds * 1000}, NULL);
}

/// Waits outside the runtime, for tests in which it must not block others.
static inline void await_count(atomic_int *counter, int wanted) {
  while (atomic_load(counter) < wanted)
    nap(50);
}

typedef struct team_call {
  void (*body)(void *);
  void *data;
  int size;
  atomic_int entered;
} team_call;

static inline void enter_team(void *argument) {
  team_call *call = argument;
  CHECK(dp_team_size() == call->size);
  // Relaxed, so as to hide no missing order from ThreadSanitizer.
  atomic_fetch_add_explicit(&call->entered, 1, memory_order_relaxed);
  call->body(call->data);
}

/// Runs a region, and checks that exactly `size` threads took part.
static inline void in_team(int size, void (*body)(void *), void *data) {
  team_call call = {body, data, size, 0};
  dp_parallel(enter_team, &call, dp_threads(size));
  CHECK(call.entered == size);
}

/// One level of the tree, two and three; the last shrinks the team again.
enum { MOST_THREADS = 75 };
static const int team_sizes[] = {1, 2, 3, 7, 10, MOST_THREADS, 2};

static inline void for_each_size(void (*test)(int size)) {
  for (int i = 0; i < LENGTH(team_sizes); i++)
    test(team_sizes[i]);
}

/// Many repeats where they are cheap, and a few where threads queue for cores.
static inline int repeats(int size) { return size <= 2 ? 2000 : 400 / size; }

#endif
