// Checks that __func__, __LINE__, local types and static locals mean the same inside a region as in its function.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include <omp.h>
#include <stdio.h>
#include <string.h>
static int survey(void) {
  static int calls;
  enum { FRESH = 4 };
  struct note { const char *name; int line, calls; } note = {"", 0, 0};
  int team = 0;
  calls++;
  const int here = __LINE__;
#pragma omp parallel num_threads(2)
#pragma omp single
  {
    struct note mine = {__func__, __LINE__, calls * FRESH};
    note = mine;
    team = omp_get_num_threads();
  }
  const int later = __LINE__;
  if (team < 2 || strcmp(note.name, "survey") || note.line != here + 4 || later != here + 8 ||
      note.calls != 4 * calls) {
    printf("threads %d, name '%s' (survey), lines +%d (4) and +%d (8), static %d (%d)\n",
           team, note.name, note.line - here, later - here, note.calls, 4 * calls);
    return 1;
  }
  return 0;
}
int main(void) { return survey() || survey(); }
