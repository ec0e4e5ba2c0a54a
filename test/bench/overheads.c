//===- overheads.c - The cost of one use of each OpenMP construct ---------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// usage: overheads KERNEL THREADS DELAY
//
// Prints nanoseconds. Each body spins for DELAY steps, and the time of the same
// delays run serially is subtracted, as in the EPCC microbenchmarks.

#define _GNU_SOURCE
#include <omp.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int threads;
static int delay_steps;

/// A chain of multiplications that every compiler leaves alone.
static __attribute__((noinline)) void delay(void) {
  unsigned long value = 3;
  for (int i = 0; i < delay_steps; i++) {
    value *= value;
    __asm__ volatile("" : "+r"(value));
  }
  __asm__ volatile("" : : : "memory");
}

static struct {
  _Alignas(128) long count;
  int cpu;
} tallies[1024];

static void work(void) {
  delay();
  tallies[omp_get_thread_num()].count++;
}

/// The calls of work() since the last time.
static long collect(void) {
  long total = 0;
  for (int i = 0; i < threads; i++) {
    total += tallies[i].count;
    tallies[i].count = 0;
  }
  return total;
}

// Each kernel puts `uses` delays on its critical path, and returns whether its
// result is right.

static int serial(long uses) {
  for (long use = 0; use < uses; use++)
    delay();
  return 1;
}

static int parallel(long uses) {
  for (long use = 0; use < uses; use++) {
#pragma omp parallel
    work();
  }
  return collect() == uses * threads;
}

static int reduction(long uses) {
  long sum = 0;
  int count = threads;
  for (long use = 0; use < uses; use++) {
#pragma omp parallel for reduction(+ : sum)
    for (int i = 0; i < count; i++) {
      delay();
      sum += i + use;
    }
  }
  return 2 * sum == uses * count * (count - 1 + uses - 1);
}

static int barrier(long uses) {
#pragma omp parallel
  for (long use = 0; use < uses; use++) {
    work();
#pragma omp barrier
  }
  return collect() == uses * threads;
}

static int single(long uses) {
#pragma omp parallel
  for (long use = 0; use < uses; use++) {
#pragma omp single
    work();
  }
  return collect() == uses;
}

/// A use is one iteration on each thread, in loops of 1024 such uses.
static int dynamic(long uses) {
#pragma omp parallel
  for (long left = uses; left > 0; left -= 1024) {
    long count = (left < 1024 ? left : 1024) * threads;
#pragma omp for schedule(dynamic, 1)
    for (long i = 0; i < count; i++)
      work();
  }
  return collect() == uses * threads;
}

static int critical(long uses) {
  long entries = 0;
#pragma omp parallel
  for (long use = omp_get_thread_num(); use < uses; use += threads) {
#pragma omp critical
    {
      delay();
      entries++;
    }
  }
  return entries == uses;
}

static int false_if(long uses) {
  for (long use = 0; use < uses; use++) {
#pragma omp parallel if (threads < 0)
    work();
  }
  return collect() == uses;
}

typedef int kernel(long uses);

static const struct {
  const char *name;
  kernel *run;
} kernels[] = {{"parallel", parallel}, {"reduction", reduction},
               {"barrier", barrier},   {"single", single},
               {"dynamic", dynamic},   {"critical", critical},
               {"false-if", false_if}};

static void fail(const char *message) {
  fprintf(stderr, "overheads: %s\n", message);
  exit(1);
}

static double seconds(kernel *run, long uses) {
  double start = omp_get_wtime();
  if (!run(uses))
    fail("wrong result");
  return omp_get_wtime() - start;
}

static int compare(const void *a, const void *b) {
  double left = *(const double *)a, right = *(const double *)b;
  return (left > right) - (left < right);
}

/// The median of some batches of a millisecond or more, in seconds for a use.
static double measure(kernel *run, int batches) {
  double times[9];
  long uses = 16;
  while (seconds(run, uses) < 1e-3 || seconds(run, uses) < 1e-3)
    uses *= 2;
  for (int i = 0; i < batches; i++)
    times[i] = seconds(run, uses) / (double)uses;
  qsort(times, (size_t)batches, sizeof times[0], compare);
  return times[batches / 2];
}

static void sign_in(void) {
  work();
  tallies[omp_get_thread_num()].cpu = sched_getcpu();
}

static int on_one_cpu(void) {
  for (int i = 1; i < threads; i++)
    if (tallies[i].cpu != tallies[0].cpu)
      return 0;
  return threads > 1;
}

/// Also waits for the kernel to spread the new threads, which can take longer
/// than the whole measurement.
static void check_team(void) {
  double start = omp_get_wtime();
  while (omp_get_wtime() - start < (on_one_cpu() ? 1 : 0.005)) {
#pragma omp parallel
    sign_in();
    for (int i = 0; i < threads; i++)
      if (tallies[i].count != 1)
        fail("the team is not of the size asked for");
    collect();
  }
}

int main(int argc, char **argv) {
  if (argc != 4)
    fail("usage: overheads KERNEL THREADS DELAY");
  threads = (int)strtol(argv[2], NULL, 10);
  delay_steps = (int)strtol(argv[3], NULL, 10);
  if (threads < 1 || threads > (int)(sizeof tallies / sizeof tallies[0]))
    fail("the number of threads is out of range");
  omp_set_num_threads(threads);

  for (size_t i = 0; i < sizeof kernels / sizeof kernels[0]; i++) {
    if (strcmp(argv[1], kernels[i].name) != 0)
      continue;
    double reference = delay_steps ? measure(serial, 3) : 0;
    check_team();
    printf("%.2f\n", (measure(kernels[i].run, 7) - reference) * 1e9);
    return 0;
  }
  fail("no such kernel");
}
