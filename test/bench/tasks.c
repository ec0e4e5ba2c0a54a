//===- tasks.c - Programs of small tasks, with no cut-off -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// usage: tasks KERNEL THREADS
//
// Prints the nanoseconds of one run, after checking its result.

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void fail(const char *message) {
  fprintf(stderr, "tasks: %s\n", message);
  exit(1);
}

/// A chain of multiplications; 100 steps take about 0.1 microseconds.
static __attribute__((noinline)) unsigned long churn(unsigned long value,
                                                     int steps) {
  for (int i = 0; i < steps; i++) {
    value = value * 6364136223846793005UL + 1442695040888963407UL;
    // Clang would fold eight steps into one.
    __asm__("" : "+r"(value));
  }
  return value;
}

static long fibonacci(int n) {
  long x, y;
  if (n < 2)
    return n;
#pragma omp task shared(x)
  x = fibonacci(n - 1);
#pragma omp task shared(y)
  y = fibonacci(n - 2);
#pragma omp taskwait
  return x + y;
}

enum { QUEENS = 10 };

static int is_safe(const char *columns, int row) {
  for (int i = 0; i < row; i++)
    if (columns[i] == columns[row] || abs(columns[i] - columns[row]) == row - i)
      return 0;
  return 1;
}

static long queens(const char *columns, int row) {
  long counts[QUEENS], total = 0;
  if (row == QUEENS)
    return 1;
  for (int column = 0; column < QUEENS; column++) {
#pragma omp task shared(counts)
    {
      char own[QUEENS];
      memcpy(own, columns, (size_t)row);
      own[row] = (char)column;
      counts[column] = is_safe(own, row) ? queens(own, row + 1) : 0;
    }
  }
#pragma omp taskwait
  for (int column = 0; column < QUEENS; column++)
    total += counts[column];
  return total;
}

enum { SIDE = 200 };
static unsigned long grid[SIDE][SIDE][8];

static long wavefront(int steps) {
  for (int i = 1; i < SIDE; i++)
    for (int j = 1; j < SIDE; j++) {
#pragma omp task depend(in : grid[i - 1][j], grid[i][j - 1])                   \
    depend(out : grid[i][j])
      *grid[i][j] = churn(*grid[i - 1][j] ^ 3 * *grid[i][j - 1], steps);
    }
#pragma omp taskwait
  return (long)*grid[SIDE - 1][SIDE - 1];
}

enum { PRODUCTS = 40000 };
static unsigned long products[PRODUCTS][8];

static long producer(int steps) {
  unsigned long total = 0;
  for (int i = 0; i < PRODUCTS; i++) {
#pragma omp task
    *products[i] = churn((unsigned long)i, steps);
  }
#pragma omp taskwait
  for (int i = 0; i < PRODUCTS; i++)
    total ^= *products[i];
  return (long)total;
}

/// A node has four children or, a little more than three times in four, none.
/// Most subtrees are tiny, and a few hold nearly all the work.
static long unbalanced(unsigned long seed, int children) {
  long sizes[children], total = 1;
  for (int i = 0; i < children; i++) {
#pragma omp task shared(sizes)
    {
      unsigned long own = churn(seed + (unsigned long)i, 200);
      own ^= own >> 29;
      sizes[i] = (own >> 40) % 1000 < 249 ? unbalanced(own, 4) : 1;
    }
  }
#pragma omp taskwait
  for (int i = 0; i < children; i++)
    total += sizes[i];
  return total;
}

static long run(const char *kernel) {
  const char none[QUEENS] = {0};
  if (strcmp(kernel, "fibonacci") == 0)
    return fibonacci(28);
  if (strcmp(kernel, "queens") == 0)
    return queens(none, 0);
  if (strncmp(kernel, "wavefront", 9) == 0)
    return wavefront(kernel[9] ? 1000 : 100);
  if (strncmp(kernel, "producer", 8) == 0)
    return producer(kernel[8] ? 1000 : 100);
  if (strcmp(kernel, "unbalanced") != 0)
    fail("no such kernel");
  return unbalanced(7, 500);
}

static long run_in_team(const char *kernel, int threads) {
  long result = 0;
#pragma omp parallel num_threads(threads)
#pragma omp single
  result = run(kernel);
  return result;
}

int main(int argc, char **argv) {
  if (argc != 3)
    fail("usage: tasks KERNEL THREADS");
  int threads = (int)strtol(argv[2], NULL, 10);
  // Outside a region every runtime runs each task at once.
  long expected = run(argv[1]);
  run_in_team(argv[1], threads);
  memset(grid, 0, sizeof grid);
  memset(products, 0, sizeof products);
  double start = omp_get_wtime();
  long result = run_in_team(argv[1], threads);
  double seconds = omp_get_wtime() - start;
  if (result != expected)
    fail("the result is wrong");
  printf("%.0f\n", seconds * 1e9);
  return 0;
}
