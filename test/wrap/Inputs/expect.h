/* How the serial programs check themselves.
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */

#ifndef EXPECT_H
#define EXPECT_H

#include <stdio.h>

static int failures;

static void expect_at(long got, long want, const char *file, int line) {
  if (got != want) {
    printf("%s:%d: got %ld, not %ld\n", file, line, got, want);
    failures++;
  }
}

#define EXPECT(got, want) expect_at((long)(got), want, __FILE__, __LINE__)

#endif
