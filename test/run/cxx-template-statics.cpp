// Reductions of a template's static arrays, whole and in part.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Inputs/check.h"

template <class T> struct Counts {
  void run() {
    static unsigned whole[4], part[8];
    static unsigned *through = part;
#pragma omp parallel num_threads(2)
    {
#pragma omp for reduction(+ : whole) reduction(+ : part[2:4])
      for (int i = 0; i < 12; i++)
        whole[i % 4]++, part[2 + i % 4]++, note_thread();
#pragma omp for reduction(+ : through[2:4])
      for (int i = 0; i < 12; i++)
        through[2 + i % 4]++;
#pragma omp single
#pragma omp taskloop reduction(+ : whole) reduction(+ : through[2:4])
      for (int i = 0; i < 12; i++)
        whole[i % 4]++, through[2 + i % 4]++;
    }
    CHECK_EQ(whole[3], 6);
    CHECK_EQ(part[1], 0);
    CHECK_EQ(part[5], 9);
  }
};

int main() {
  Counts<int>().run();
  CHECK_TEAM();
  return finish();
}
