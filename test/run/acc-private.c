// Private and firstprivate copies of scalars, arrays, sections and structs.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// FLAGS: -fopenacc
// DEVICES: host separate

#include "Inputs/device.h"

struct pair {
  int first, second;
};

int main(void) {
  int out[N], scratch[4] = {9, 9, 9, 9}, seeds[3] = {1, 2, 3}, one = 1;
  int *heap = calloc(8, sizeof *heap);
  struct pair pair = {4, 5};
#pragma acc parallel loop private(scratch, heap[0 : 8], pair)
  for (int i = 0; i < N; i++) {
    for (int j = 0; j < 4; j++)
      scratch[j] = heap[2 * j] = pair.first = i;
    out[i] = scratch[3] + heap[6] + pair.first;
    who[i] = thread_id();
  }
  CHECK_SPREAD();
  CHECK_EACH(out, N, 3 * at);
  CHECK(scratch[3] == 9 && heap[6] == 0 && pair.first == 4);

  // Each gang starts afresh, though a thread runs several.
  int sum = 0;
  heap[3] = 20;
#pragma acc parallel num_gangs(9) firstprivate(seeds, pair, heap[2 : 2])       \
    reduction(+ : sum)
  sum += ++seeds[2] + ++pair.second + ++heap[3] + ++one;
  CHECK_EQ(sum, 9 * (4 + 6 + 21 + 2));
  CHECK(seeds[2] == 3 && pair.second == 5 && heap[3] == 20 && one == 1);

#pragma acc serial firstprivate(seeds) private(scratch) copy(sum)
  {
    scratch[0] = seeds[0]++;
    sum = scratch[0] + seeds[0];
  }
  CHECK(sum == 3 && seeds[0] == 1 && scratch[0] == 9);
  free(heap);
  return finish();
}
