// The code around a gang's loops runs once for the gang, and its loops see what it did.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// FLAGS: -fopenacc -Wno-depragma-dependence
// DEVICES: host separate

#include "Inputs/device.h"

enum { LANES = 70 };
struct span { int first, length; };

static int take(int *counter) { return (*counter)++; }
static void split(int whole, int *half) { *half = whole / 2; }

static void statements_between_loops(void) {
  int calls[N] = {0}, out[N][LANES];
#pragma acc parallel loop gang copyout(out)
  for (int i = 0; i < N; i++) {
    int tile[LANES], half, found = 0, scratch;
    const int ticket = take(&calls[i]) + 1;
    struct span span = {1, LANES};
    split(i, &half);
    who[i] = thread_id();
    if (i % 5 == 4) {
      memset(out[i], 0, sizeof out[i]);
      continue;
    }
#pragma acc loop vector
    for (int j = 0; j < span.length; j++) {
      scratch = j + half;
      tile[j] = scratch * ticket;
      if (j == i)
        found = 1;
    }
    while (take(&calls[i]) < 3) {
      int first = tile[0];
#pragma acc loop vector
      for (int j = 0; j < LANES; j++)
        tile[j] += first - tile[j] % 1 + found;
    }
#pragma acc loop vector
    for (int j = 0; j < LANES; j++)
      out[i][j] = tile[LANES - 1 - j];
  }
  CHECK_SPREAD();
  CHECK_EACH(calls, N, at % 5 == 4 ? 1 : 4);
  for (int i = 0; i < N; i++)
    CHECK_EACH(out[i], LANES,
               i % 5 == 4 ? 0 : LANES - 1 - at + 4 * (i / 2) + 3 * (i < LANES));
}

static void three_levels(int width) {
  long sums[6], total = 0;
#pragma acc parallel loop gang copyout(sums) reduction(+ : total) num_workers(3)
  for (int g = 0; g < 6; g++) {
    long mine = g;
#pragma acc loop worker reduction(+ : mine)
    for (int w = 0; w < 7; w++) {
      int row[width], high = 0;
#pragma acc loop vector
      for (int v = 0; v < width; v++)
        row[v] = v * w;
      row[0] = 1;
#pragma acc loop vector reduction(max : high)
      for (int v = 0; v < width; v++)
        high = row[width - 1 - v] > high ? row[width - 1 - v] : high;
      mine += high;
    }
    sums[g] = mine;
    total += mine;
  }
  CHECK_EACH(sums, 6, at + 1 + 21 * (width - 1));
  CHECK_EQ(total, 15 + 6 * (1 + 21 * (width - 1)));
}

// Its iterations share the gang's array, so they must not be given to lanes.
static void one_array_for_each_gang(void) {
  int out[N], pair[2];
#pragma acc parallel num_gangs(3) private(pair) copyout(out)
#pragma acc loop gang
  for (int i = 0; i < N; i++) {
    pair[0] = i, pair[1] = pair[0] + 1;
    out[i] = pair[0] * pair[1];
  }
  CHECK_EACH(out, N, at * (at + 1));
}

static void steps_of_a_stencil(int steps) {
  static int from[20][40], to[20][40];
  int step;
  from[10][20] = 1;
#pragma acc kernels
  {
    const int rows = 20 - 1;
    for (step = 0; step < steps; step++) {
      for (int i = 1; i < rows; i++)
        for (int j = 1; j < 39; j++)
          to[i][j] = from[i - 1][j] + from[i + 1][j] + from[i][j - 1] + from[i][j + 1];
      for (int i = 1; i < rows; i++)
        for (int j = 1; j < 39; j++)
          from[i][j] = to[i][j];
    }
  }
  CHECK(step == 4 && from[10][20] == 36 && from[6][20] == 1 && from[9][21] == 24);
}

static void total_is_known_after_the_loop(void) {
  int total = 1, twice = 0;
#pragma acc parallel num_gangs(1) copy(total, twice)
  {
#pragma acc loop vector reduction(+ : total)
    for (int j = 0; j < LANES; j++)
      total += 2;
    twice = 2 * total;
  }
  CHECK_EQ(twice, 2 + 4 * LANES);
}

#pragma acc routine vector
static int scaled_sum(int *row, unsigned long *threads, int factor) {
  int sum = 0, *shared = &factor;
  if (factor == 0)
    return -1;
  ++*shared;
#pragma acc loop vector reduction(+ : sum)
  for (int j = 0; j < N; j++)
    sum += row[j] *= factor, threads[j] = thread_id();
  return sum + row[N - 1];
}

#pragma acc routine gang
static void all_rows(int (*rows)[N], unsigned long (*threads)[N], int *sums) {
#pragma acc loop gang
  for (int i = 0; i < 3; i++) {
    int first = scaled_sum(rows[i], threads[i], i);
    sums[i] = scaled_sum(rows[i], threads[i], 1);
    sums[i] += first;
  }
}

static void routines_with_loops(void) {
  int rows[3][N], sums[3];
  unsigned long threads[3][N];
  for (int j = 0; j < 3 * N; j++)
    rows[j / N][j % N] = 1;
#pragma acc parallel copyout(sums, threads)
  all_rows(rows, threads, sums);
  CHECK(sums[0] == 2 * (N + 1) - 1 && sums[2] == 9 * (N + 1));
  CHECK_EQ(threads[1][0] != threads[1][1], is_gpu());
}

static void scalars_with_no_clause(int parts) {
  int out[N], sums[2], last = 0;
#pragma acc parallel loop gang vector copyout(out)
  for (int i = 0; i < N; i++) {
    for (int k = 0; k <= parts; k++)
      last = i;
    out[i] = last;
  }
  CHECK_EACH(out, N, at);
#pragma acc parallel loop gang copyout(sums)
  for (int i = 0; i < 2; i++) {
    int sum = i;
#pragma acc loop vector
    for (int j = 0; j < N; j++)
      sum += out[j];
    sums[i] = sum;
  }
  CHECK_EACH(sums, 2, 4560 + at);
#pragma acc parallel
  if (parts > 0) {
#pragma acc loop gang
    for (int i = 0; i < N / parts; i++)
      out[i] = 0;
  }
  CHECK_EQ(out[1], 1);
}

static void odd_loops(void) {
  int hits[300] = {0};
#pragma acc parallel loop
  for (unsigned char c = 250; c != 4; c++)
    hits[c]++;
#pragma acc parallel loop
  for (int *p = hits + 299; p >= hits + 290; p -= 3)
    ++*p;
#pragma acc parallel loop collapse(3)
  for (long i = -2; i <= 0; i++)
    for (short j = 5; j > 1; j -= 2)
      for (unsigned k = 0; k < 2; k++)
        hits[100 + 10 * (i + 2) + j + k]++;
  int total = 0;
  for (int i = 0; i < 300; i++)
    total += hits[i] * i;
  CHECK_EQ(total, 1515 + 6 + 1178 + 1374);
}

int main(void) {
  statements_between_loops();
  three_levels(45);
  one_array_for_each_gang();
  steps_of_a_stencil(4);
  total_is_known_after_the_loop();
  routines_with_loops();
  scalars_with_no_clause(getenv("NO_SUCH_VARIABLE") != NULL);
  odd_loops();
  return finish();
}
