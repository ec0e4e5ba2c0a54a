// Prints how many threads ran a region, and the program's arguments.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include <omp.h>
#include <stdio.h>

int main(int argc, char **argv) {
  int ran[3] = {0, 0, 0};
#pragma omp parallel num_threads(3)
  ran[omp_get_thread_num()] = 1;
  printf("threads: %d\n", ran[0] + ran[1] + ran[2]);
  for (int i = 1; i < argc; i++)
    printf("argument: <%s>\n", argv[i]);
  return 0;
}
