/* What the tests of the inline headers share, in C and C++.
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */

#ifndef HEADERS_EXPECT_H
#define HEADERS_EXPECT_H

#include <depragma/rt.h>
#include <stdio.h>
#include <stdlib.h>

#define EXPECT(test) expect(!!(test), #test, __FILE__, __LINE__)

static void expect(int holds, const char *text, const char *file, int line) {
  if (!holds) {
    fprintf(stderr, "%s:%d: failed: %s\n", file, line, text);
    abort();
  }
}

enum { TEAM = 4 };

#endif
