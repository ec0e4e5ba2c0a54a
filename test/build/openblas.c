// A library that has another OpenMP runtime works beside ours.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Debian keeps its OpenMP build in a folder of its own.
// RUN: sh -c 'PKG_CONFIG_PATH=$(echo /usr/lib/*/openblas-openmp/pkgconfig) \
// RUN:   pkg-config --cflags --libs openblas > %t.flags'
// RUN: sed -i 's/-L\([^ ]*\)/& -Wl,-rpath,\1/' %t.flags
// RUN: %depragma-cc -fopenmp -O1 %s @%t.flags -o %t
// RUN: %t | FileCheck %s
// CHECK: theirs: OpenMP, 2 threads, 0 wrong
// CHECK: ours: 3 threads, 0 wrong
// CHECK: threads in all: 4

#include <cblas.h>
#include <dirent.h>
#include <omp.h>
#include <stdio.h>

enum { N = 256 };
static double a[N][N], b[N][N], theirs[N][N], ours[N][N];

static int count_wrong(double product[N][N]) {
  int wrong = 0;
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      wrong += product[i][j] != (double)N * i * j;
  return wrong;
}

int main(void) {
  omp_set_num_threads(3);
#pragma omp parallel for
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) {
      a[i][j] = i;
      b[i][j] = j;
    }
  cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, N, N, N, 1, *a, N, *b,
              N, 0, *theirs, N);
  printf("theirs: %s, %d threads, %d wrong\n",
         openblas_get_parallel() == OPENBLAS_OPENMP ? "OpenMP" : "other",
         openblas_get_num_threads(), count_wrong(theirs));

  int team = 0;
#pragma omp parallel reduction(+ : team)
  {
    team++;
#pragma omp for
    for (int i = 0; i < N; i++)
      for (int j = 0; j < N; j++)
        ours[i][j] = cblas_ddot(N, a[i], 1, &b[0][j], N);
  }
  printf("ours: %d threads, %d wrong\n", team, count_wrong(ours));

  int threads = 0;
  DIR *tasks = opendir("/proc/self/task");
  for (struct dirent *entry; (entry = readdir(tasks));)
    threads += entry->d_name[0] != '.';
  printf("threads in all: %d\n", threads);
}
