// Checks a parallel loop inside a generic lambda, with a second lambda in its body reaching the outer captures.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include <cstdio>
#include <omp.h>
#include <vector>
int main() {
  std::vector<long> out(40, 0);
  int offset = 7, team = 0;
  auto fill = [&out, &team, offset, calls = 0](auto scale) mutable {
    ++calls;
#pragma omp parallel for num_threads(4)
    for (int i = 0; i < 40; i++) {
      if (i == 0) team = omp_get_num_threads();
      auto store = [&, i] { out[i] += static_cast<long>(scale * i) + offset * calls; };
      store();
    }
  };
  offset = -1000; // the closure holds its own copy
  fill(2);
  fill(0.5);
  if (team < 2) { std::printf("only %d thread\n", team); return 1; }
  for (int i = 0; i < 40; i++)
    if (out[i] != 2 * i + i / 2 + 21) {
      std::printf("out[%d] is %ld, want %d\n", i, out[i], 2 * i + i / 2 + 21);
      return 1;
    }
  return 0;
}
