// The constructs of a parallel region, inside `target`.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// DEVICES: host separate

#include "Inputs/device.h"

struct best { int value, place; };
#pragma omp declare reduction(better : struct best : omp_out = omp_in.value > omp_out.value ? omp_in : omp_out) \
    initializer(omp_priv = {-1, -1})

static int my_number(void) { return omp_get_thread_num(); }

int main(void) {
  int ring[5], size = 0, entered = 0, sum = 0, last = 0, parts[3] = {0}, outside[2];
#pragma omp target map(ring, size, entered, sum, last, parts, outside)
  {
    int base = 10;
#pragma omp parallel num_threads(5) firstprivate(base)
    {
      int mine = my_number(), token = 0;
      ring[mine] = base += mine;
#pragma omp barrier
      int next = ring[(mine + 1) % omp_get_num_threads()];
#pragma omp single copyprivate(token)
      token = 100, size = omp_get_num_threads();
      ring[mine] = next + token;
#pragma omp critical
      entered += 1;
#pragma omp for reduction(+ : sum) lastprivate(last)
      for (int i = 0; i < N; i++)
        sum += i, last = i, who[i] = thread_id();
#pragma omp master
      sum *= 2;
#pragma omp sections
      {
        parts[0] = 1;
#pragma omp section
        parts[1] = 2;
#pragma omp section
        parts[2] = last;
      }
    }
    outside[0] = omp_get_num_threads() + omp_in_parallel(), outside[1] = base;
  }
  check_who(1, __LINE__);
  CHECK(size == 5 && entered == 5 && sum == N * (N - 1) && last == N - 1);
  CHECK_EACH(ring, 5, 110 + (at + 1) % 5);
  CHECK(parts[0] == 1 && parts[1] == 2 && parts[2] == N - 1);
  CHECK(outside[0] == 1 && outside[1] == 10);

  int team[N], thread[N];
#pragma omp target teams distribute parallel for num_teams(3) num_threads(2) \
    dist_schedule(static, 8) schedule(static, 2)
  for (int i = 0; i < N; i++)
    team[i] = omp_get_team_num(), thread[i] = omp_get_thread_num();
  CHECK_EACH(team, N, at / 8 % 3);
  CHECK_EACH(thread, N, at / 2 % 2);

  struct best best = {-1, -1};
  int i, j, bins[3] = {0};
#pragma omp target teams distribute parallel for collapse(2) lastprivate(i, j) \
    reduction(better : best) reduction(+ : bins)
  for (i = 0; i < 9; i++)
    for (j = 0; j < 40; j += 3) {
      int value = 500 - (i - 4) * (i - 4) - (j - 21) * (j - 21);
      if (value > best.value)
        best = (struct best){value, 100 * i + j};
      bins[i % 3]++;
    }
  CHECK(best.value == 500 && best.place == 421 && i == 9 && j == 42);
  CHECK_EACH(bins, 3, 42);
  return finish();
}
