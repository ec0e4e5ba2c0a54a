// Types declared inside the function that holds a region.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Inputs/check.h"

struct item { char file_scope; };

static int first(void) {
  struct item { int value; struct item *next; } tail = {2, NULL}, head = {1, &tail};
  enum { RED = 3, GREEN };
  typedef struct item *link;
  int sum = 0;
#pragma omp parallel num_threads(2) reduction(+ : sum)
  {
    note_thread();
    for (link at = &head; at; at = at->next)
      sum += at->value * GREEN;
  }
  return sum + RED;
}

static double second(void) {
  typedef double real;
  enum colour { GREEN = 10, RED } colour = RED;
  struct part { real weight; };
  struct item { struct part parts[GREEN]; union { int tag; float other; }; };
  typedef struct { struct item item; } link;
  link box = {.item.tag = 1};
  struct { short a, b; } unnamed = {1, 2}, twin = {0, 0};
#pragma omp parallel for num_threads(2) firstprivate(unnamed)
  for (int i = 0; i < GREEN; i++) {
    struct part made = {(real)(i + (int)colour) / 2};
    box.item.parts[i] = made;
    if (i == 0)
      twin = unnamed;
  }
  return box.item.parts[9].weight + twin.b + box.item.tag;
}

static int two_scopes(void) {
  int sum = 0, model[3] = {0};
  {
    struct cell { char bytes[sizeof model]; } cell = {{1}};
    __typeof__(model) like_model = {4, 5, 6};
#pragma omp parallel num_threads(2) reduction(+ : sum) firstprivate(like_model)
    sum += cell.bytes[0] + like_model[2] + (sizeof(struct cell) == sizeof model);
  }
  {
    struct cell;
    struct user { struct cell *cell; } user;
    struct __attribute__((packed)) cell { char tag; int value; } cell = {0, 1};
    user.cell = &cell;
#pragma omp parallel num_threads(2)
#pragma omp single
    user.cell->value += (int)sizeof(struct cell);
    sum += cell.value;
  }
  return sum;
}

int main(void) {
  CHECK_EQ(first(), 27);
  CHECK_TEAM();
  CHECK_EQ(second(), 13);
  CHECK_EQ(two_scopes(), 22);
  CHECK_EQ(sizeof(struct item), 1);
  return finish();
}
