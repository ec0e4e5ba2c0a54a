// The user's names win over those of generated code.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Inputs/check.h"

#define dp_work 3
#define dp_row "taken"

static int main_parallel_1 = 1, dp = 2;
struct main_parallel_1_data { int taken; };
static int main_parallel_2(void) { return 4; }

static int locals_named_as_the_runtime(int dp_range, int dp_barrier) {
  int dp_index = 0, dp_parallel = 1;
#pragma omp parallel num_threads(2)
  {
#pragma omp for reduction(+ : dp_index)
    for (int dp_loop = 0; dp_loop < dp_range; dp_loop++)
      dp_index += dp_barrier * dp_parallel;
  }
  return dp_index;
}

#define SPELT(name) ((int)sizeof(#name) + name)
#define DIRECTIVE(words) _Pragma(#words)

static int names_in_strings(int dp_range) {
  int dp_index = 0;
  _Pragma("omp parallel num_threads(2) reduction(+:dp_index)")
  dp_index += SPELT(dp_range);
  DIRECTIVE(omp parallel num_threads(2) reduction(+ : dp_index))
  dp_index += 100;
  return dp_index;
}

int main(void) {
  int dp_data = 1, dp_arg = 2, dp_mine = 3, dp_sum = 5, sum = 0, dp_i = 0;
  int begin = 1, end = 4, last = 0, data = 0;
  struct main_parallel_1_data record = {1};
#pragma omp parallel for num_threads(2) reduction(+ : sum) lastprivate(last)
  for (int i = begin; i < end; i++) {
    note_thread();
    sum += dp_data + dp_arg + dp_mine + dp_sum + dp_i;
    last = i + main_parallel_1 + record.taken + dp;
  }
  CHECK_TEAM();
  CHECK(sum == 33 && last == 7);
#pragma omp parallel for num_threads(2) collapse(2) schedule(dynamic, dp_work)
  for (int i = 0; i < dp_work; i++)
    for (int j = 0; j < main_parallel_2(); j++)
#pragma omp atomic
      data += (int)sizeof dp_row;
  CHECK_EQ(data, 72);
  CHECK_EQ(locals_named_as_the_runtime(4, 5), 20);
  CHECK_EQ(names_in_strings(1), 220);
  return finish();
}
