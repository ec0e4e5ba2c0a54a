// Checks that variable-length arrays keep their declared extents when shared, pointed to or made firstprivate.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include <omp.h>
#include <stdio.h>
static int run(int rows, int cols, long grid[rows][cols]) {
  int team = 0, wrong = 0, seed[cols];
  typedef long line[cols];
  line *last = &grid[rows - 1];
  const int width = cols;
  for (int c = 0; c < width; c++) seed[c] = c + 1;
  cols = 1; /* the types above must not notice this */
#pragma omp parallel num_threads(3) firstprivate(seed) reduction(+ : wrong)
  {
    int me = omp_get_thread_num();
    wrong += sizeof seed != width * sizeof(int);
    wrong += sizeof *last != width * sizeof(long);
    for (int c = 0; c < width; c++) seed[c] += 100 * me;
#pragma omp single
    team = omp_get_num_threads();
#pragma omp for
    for (int r = 0; r < rows; r++)
      for (int c = 0; c < width; c++) grid[r][c] = 10 * r + seed[c] - 100 * me;
  }
  if (team < 2) { printf("only %d thread\n", team); return 1; }
  if (wrong) { printf("%d wrong sizeof results in the region\n", wrong); return 1; }
  for (int r = 0; r < rows; r++)
    for (int c = 0; c < width; c++)
      if (grid[r][c] != 10 * r + c + 1 || seed[c] != c + 1) {
        printf("at %d,%d: grid %ld, seed %d\n", r, c, grid[r][c], seed[c]);
        return 1;
      }
  return 0;
}
int main(void) {
  long grid[7][5] = {{0}};
  return run(7, 5, grid);
}
