// What the translated programs check themselves with.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

// The size of team that `runs` asks for.
#define TEAM 3

#define EXPECT(condition) expect(condition, #condition)

static inline void expect(int holds, const char *condition) {
  if (!holds) {
    fprintf(stderr, "not so: %s\n", condition);
    exit(1);
  }
}
