// Checks regions whose directive and statement lie in different preprocessor branches, with macros redefined inside.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include <stdio.h>
#ifdef _OPENMP
#include <omp.h>
#endif
#define WEIGHT 1
int main(void) {
  int team = 1, sum = 0, before = WEIGHT;
#if defined(USE_ABSENT_BACKEND)
#pragma omp target teams distribute parallel for map(absent[0 : 4])
#elif defined(_OPENMP)
#pragma omp parallel for num_threads(3) reduction(+ : sum)
#endif
  for (int i = 0; i < 10; i++) {
#ifdef _OPENMP
    int found = omp_get_num_threads();
#else
    int found = 1;
#endif
    if (i == 0) team = found;
    sum += WEIGHT;
#undef WEIGHT
#define WEIGHT 100
#if 0
  } this branch is not C at all {
#endif
    sum += WEIGHT;
  }
  int after = WEIGHT;
  if (team < 2 || sum != 1010 || before != 1 || after != 100) {
    printf("threads %d, sum %d (1010), macro before %d (1), after %d (100)\n", team, sum, before, after);
    return 1;
  }
  return 0;
}
