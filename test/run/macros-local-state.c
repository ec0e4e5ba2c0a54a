// Macros defined, changed and removed inside a function.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Inputs/check.h"

#define SCALE 1

static int changes(void) {
  int sum = 0;
#undef SCALE
#define SCALE 10
#define TERM (SCALE + 1)
#pragma omp parallel num_threads(2) reduction(+ : sum)
  {
    note_thread();
    sum += TERM;
#undef SCALE
#define SCALE 100
#define FROM_REGION 7
    sum += TERM;
  }
  CHECK_TEAM();
  CHECK_EQ(sum, 224);
  sum = SCALE + FROM_REGION;
#undef TERM
#define TERM 1000
#pragma omp parallel num_threads(2) reduction(+ : sum)
  sum += TERM;
#undef TERM
#undef SCALE
#define SCALE 5
  return sum;
}

// `later` is a variable in the region, and a macro by the end of the function.
static int becomes_a_macro(void) {
  int later = 0;
#pragma omp parallel num_threads(2)
#pragma omp atomic
  later++;
  int result = later;
#define later 40
  return result + later;
}

int main(void) {
  CHECK_EQ(changes(), 2107);
  CHECK_EQ(becomes_a_macro(), 42);
  CHECK_EQ(SCALE + later + FROM_REGION, 52);
#ifdef TERM
  CHECK(!"TERM is still defined");
#endif
  return finish();
}
