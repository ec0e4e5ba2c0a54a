// Generated names give way to the user's, and the user's to the runtime's.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// RUN: %translates %s %t.c
// RUN: %runs %t.c %S/Inputs/team.c

int team(void);

static int main_parallel_1 = 1;
struct main_parallel_1_data { int mine; };

int main(void) {
  int dp_data = 10, dp_mine = 100, dp_range = 1000, sum = 0;
#pragma omp parallel for reduction(+ : sum)
  for (int i = 0; i < 1; i++)
    sum += main_parallel_1 + dp_data + dp_mine + dp_range * (team() == 3);
  return sum != 1111;
}

// CHECK: static int main_parallel_1 = 1;
// CHECK: int dp_data = 10, {{.*}} dp_range_2 = 1000, sum = 0;
// CHECK: dp_parallel(main_parallel_1_2, &dp_data_2,
// CHECK: sum += main_parallel_1 + dp_data + {{.*}} + dp_range_2 *
