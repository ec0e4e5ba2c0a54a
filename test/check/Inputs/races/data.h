// What the programs work on. Each run starts with zeros.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include <omp.h>
#include <stdlib.h>

enum { N = 64, M = 8 };

extern int a[N], b[N], m[M][M], x, y;
extern struct pair {
  int first, second;
} pair;

/// Gives N, which `check` cannot know.
int size(void);
