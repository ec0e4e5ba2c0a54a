// simd loops, alone and combined, with their data clauses.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Inputs/check.h"

#pragma omp declare reduction(merge : int : omp_out |= omp_in)

static float dot(const float *a, const float *b, int n) {
  float sum = 1;
#pragma omp simd reduction(+ : sum) aligned(a, b : 32) simdlen(4) safelen(8)
  for (int i = 0; i < n; i++)
    sum += a[i] * b[i];
  return sum;
}

int main(void) {
  _Alignas(32) float a[64], b[64];
  int i, j, last = 0, at = 3, scratch = -1, bits = 0, bins[2] = {0, 0}, sum = 0;
#pragma omp parallel for simd num_threads(2) schedule(simd : static) private(scratch)
  for (i = 0; i < 64; i++) {
    scratch = i % 4;
    a[i] = (float)scratch, b[i] = 2;
  }
  CHECK_EQ(dot(a, b, 64), 193);

#pragma omp simd lastprivate(last) linear(at : 2) reduction(merge : bits) reduction(+ : bins)
  for (i = 0; i < 10; i++)
    last = at, at += 2, bits |= 1 << i, bins[i % 2]++;
  CHECK(i == 10 && last == 21 && at == 23 && bits == 1023 && bins[1] == 5);
#pragma omp simd collapse(2) reduction(+ : sum) if (simd : at > 0) nontemporal(a)
  for (i = 0; i < 3; i++)
    for (j = 8; j > 0; j -= 2)
      sum += i * j + (int)a[0];
  CHECK(i == 3 && j == 0 && sum == 60);

#pragma omp parallel num_threads(3)
  {
    note_thread();
#pragma omp for simd reduction(+ : sum) lastprivate(last) schedule(dynamic, 8)
    for (int k = 0; k < 64; k++)
      sum += (int)a[k], last = k;
    CHECK(sum == 156 && last == 63);
#pragma omp for simd linear(at) collapse(2)
    for (int row = 0; row < 8; row++)
      for (int column = 0; column < 8; column++)
        b[8 * row + column] = (float)at++;
#pragma omp for
    for (int row = 0; row < 8; row++) {
      float top = 0;
#pragma omp simd reduction(max : top)
      for (int column = 0; column < 8; column++)
        top = b[8 * row + column] > top ? b[8 * row + column] : top;
      CHECK_EQ(top, 30 + 8 * row);
    }
  }
  CHECK_TEAM();
  CHECK_EQ(at, 87);

  int order[8], length = 0;
#pragma omp simd
  for (i = 0; i < 8; i++) {
#pragma omp ordered simd
    order[length++] = i;
  }
  CHECK(length == 8 && order[5] == 5);
  return finish();
}
