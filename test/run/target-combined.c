// `target`, `teams`, `distribute` and `loop`, apart and combined.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// DEVICES: host separate

#include "Inputs/device.h"

int main(void) {
  int a[N] = {0}, sum = 0, last = 0, i, teams[3] = {0};
#pragma omp target teams distribute parallel for simd
  for (i = 0; i < N; i++)
    a[i] += i, who[i] = thread_id();
  CHECK_SPREAD();
#pragma omp target teams distribute reduction(+ : sum) lastprivate(last)
  for (i = 0; i < N; i++)
    sum += a[i], last = i, who[i] = thread_id();
  CHECK_SPREAD();
  CHECK(sum == 4560 && last == N - 1);
#pragma omp target parallel for schedule(static, 5)
  for (i = 0; i < N; i++)
    a[i]++, who[i] = thread_id();
  CHECK_SPREAD();
#pragma omp target teams loop collapse(2)
  for (i = 0; i < N / 4; i++)
    for (int j = 0; j < 4; j++)
      a[4 * i + j]++, who[4 * i + j] = thread_id();
  CHECK_SPREAD();
#pragma omp target parallel loop
  for (i = 0; i < N; i++)
    a[i]++, who[i] = thread_id();
  CHECK_SPREAD();
#pragma omp target simd
  for (i = 0; i < N; i++)
    a[i]++, who[i] = thread_id();
  CHECK_ONE_THREAD();

#pragma omp target map(sum)
#pragma omp teams num_teams(3) thread_limit(2) reduction(+ : sum)
  {
    teams[omp_get_team_num()] = omp_get_num_teams();
#pragma omp distribute dist_schedule(static, 2)
    for (int block = 0; block < N; block += 8) {
#pragma omp parallel for reduction(+ : sum)
      for (int j = block; j < block + 8; j++)
        a[j]++, sum += omp_get_num_threads() <= 2;
    }
  }
  CHECK_EQ(sum, 4560 + N);
  CHECK_EACH(teams, 3, 3);

#pragma omp teams distribute
  for (i = 0; i < N; i++)
    a[i]++, who[i] = thread_id();
  CHECK_SPREAD();
  CHECK_EACH(a, N, at + 6);
  return finish();
}
