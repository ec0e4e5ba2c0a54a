//===- heap.c - The managed heap, from C; the argument names a case -------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#define _GNU_SOURCE
#include "launchers.h"

#include <malloc.h>
#include <openacc.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/// In a file that has no directives, and was not compiled by depragma.
int *plain_array(size_t count);
/// In a shared library.
void library_free(void *memory);
void *library_malloc(size_t bytes);

static int *before_main;

__attribute__((constructor)) static void early(void) {
  before_main = calloc(4, sizeof(int));
}

static void expect_managed(void *memory, size_t alignment) {
  int *data = memory;
  CHECK(data && (uintptr_t)data % alignment == 0);
  data[0] = 1;
  CHECK(try_add(data, 1, 2) && data[0] == 3);
  library_free(data);
}

static void forms(void) {
  int stack[1] = {0};
  CHECK(!try_add(stack, 1, 1) && !try_add(before_main, 1, 1));
  CHECK(!run_on(sum_table, stack));
  expect_managed(realloc(before_main, 64), 16);
  expect_managed(realloc(library_malloc(4), 8), 16);
  expect_managed(plain_array(5), 16);
  expect_managed(reallocarray(NULL, 3, 5), 16);
  expect_managed(strdup("four"), 16);
  expect_managed(valloc(10), 4096);
  for (size_t size = 16; size <= 4 << 20; size *= 4) {
    void *memory = NULL;
    CHECK(posix_memalign(&memory, size, size + 1) == 0);
    expect_managed(memory, size);
    expect_managed(aligned_alloc(size, size), size);
    expect_managed(memalign(size, 4), size);
    expect_managed(malloc(size + 1), 16);
  }
  void *unset = NULL;
  volatile size_t huge = SIZE_MAX / 2;
  CHECK(posix_memalign(&unset, 24, 8) != 0 && !unset);
  CHECK(!malloc(huge) && !calloc(huge, 4) && !malloc(huge / 1024));

  // The C library resizes this itself.
  size_t room = 2;
  char text[] = "a line that is longer than its buffer\n", *line = malloc(room);
  FILE *file = fmemopen(text, strlen(text), "r");
  CHECK(getline(&line, &room, file) > 0 && !strcmp(line, text));
  fclose(file);
  free(line);
}

/// Objects of many sizes keep their bytes while others come and go.
static void *churn(void *seed) {
  enum { KEPT = 200 };
  unsigned state = (unsigned)(uintptr_t)seed;
  unsigned char *kept[KEPT] = {0};
  size_t sizes[KEPT] = {0};
  for (int round = 0; round < 4000; round++) {
    int at = rand_r(&state) % KEPT;
    size_t size = 1 + (size_t)rand_r(&state) % (2u << rand_r(&state) % 20);
    if (round % 2) {
      free(kept[at]);
      kept[at] = calloc(size, 1);
      CHECK(kept[at][0] == 0 && kept[at][size - 1] == 0);
    } else {
      kept[at] = realloc(kept[at], size);
      size_t same = size < sizes[at] ? size : sizes[at];
      CHECK(!same || (kept[at][0] == at && kept[at][same - 1] == at));
    }
    CHECK(malloc_usable_size(kept[at]) >= size);
    memset(kept[at], at, sizes[at] = size);
  }
  return NULL;
}

static void threads(void) {
  pthread_t other;
  CHECK(pthread_create(&other, NULL, churn, (void *)1) == 0);
  churn((void *)2);
  pthread_join(other, NULL);
  int data[1] = {0};
  CHECK(run_add(DP_SYNC, DP_TO | DP_FROM, data, 1, 1) && data[0] == 1);
}

static void teams(void) {
  int *data = calloc(2, sizeof(int));
#pragma omp parallel num_threads(2)
  {
    CHECK(!try_add(data, 1, 1));
    CHECK(run_add(DP_SYNC, DP_TO | DP_FROM, data + dp_thread_num(), 1, 1));
  }
  CHECK(data[0] == 1 && data[1] == 1);
}

static void forks(void) {
  int *small = calloc(1, sizeof(int)), *large = calloc(1 << 18, sizeof(int));
  CHECK(try_add(small, 1, 1) && try_add(large, 1, 1));
  pid_t child = fork();
  if (child == 0) {
    CHECK(*small == 1 && *large == 1 && !try_add(small, 1, 1));
#pragma acc serial
    *small = *large = 9;
    CHECK(*small == 9);
    free(large);
    free(malloc(1 << 20));
    exit(0);
  }
  int status;
  CHECK(waitpid(child, &status, 0) == child && status == 0);
  CHECK(try_add(small, 1, 1) && *small == 2 && *large == 1);
}

/// Each array moves once in each direction, and no kernel waits for a page.
static void prefetches(void) {
  enum { N = 1 << 18 };
  int *named = calloc(N, sizeof(int)), *unnamed = calloc(N, sizeof(int));
  for (int round = 0; round < 3; round++)
    CHECK(run_add(1, DP_TO | DP_FROM, named, N, 1) && try_add(unnamed, N, 1));
#pragma acc wait
#pragma acc update self(named[0 : N], unnamed[0 : N])
  CHECK(acc_is_present(named, N) && acc_deviceptr(named) == named);
  CHECK(named[N - 1] == 3 && unnamed[N - 1] == 3);
}

static void twice(void) {
  void *memory = malloc(8);
  library_free(memory);
  library_free(memory);
}

static void overrun(void) {
  int data[8] = {0};
  row wrong = {data, 9};
#pragma acc data copy(wrong, wrong.data[0 : 8])
  run_on(follow, &wrong);
}

static void failure(void) { run_on(fail, NULL); }

static void mismatch(void) {
  char narrow;
  dp_offload on = dp_acc_device("old.c:4", 1, DP_SYNC);
  const dp_host_variable variable = DP_VARIABLE(narrow);
  dp_cuda_run(&on, follow, &variable, 1, dp_gangs(1));
}

static void anywhere(void) {
  int *data = plain_array(1);
  *data = 1;
  if (!run_add(DP_SYNC, DP_TO | DP_FROM, data, 1, 1))
#pragma acc serial copy(data[0 : 1])
    ++*data;
  printf("%d on %s\n", *data,
         acc_get_property_string(0, acc_device_current, acc_property_name));
}

int main(int count, char **words) {
#define CASE(name)                                                             \
  {                                                                            \
    #name, name                                                                \
  }
  static const struct {
    const char *name;
    void (*run)(void);
  } cases[] = {CASE(forms),      CASE(threads), CASE(teams),   CASE(forks),
               CASE(prefetches), CASE(twice),   CASE(overrun), CASE(failure),
               CASE(mismatch),   CASE(anywhere)};
  for (int i = 0; count == 2 && i < COUNT(cases); i++) {
    if (!strcmp(words[1], cases[i].name)) {
      cases[i].run();
      return 0;
    }
  }
  return 2;
}
