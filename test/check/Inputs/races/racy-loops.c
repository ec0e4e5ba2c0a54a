// Loops with races.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "data.h"

static void bump(int *p) {
  ++*p;
}

static void shift(int *to, const int *from, int n) {
#pragma omp parallel for
  for (int i = 0; i < n; i++)
    to[i] = from[i] + 1;
}

static void orphaned_shift(void) {
#pragma omp for
  for (int i = 1; i < N; i++)
    a[i] = a[i - 1] + 1;
}

void racy_loops_flow(void) {
#pragma omp parallel for
  for (int i = 1; i < N; i++)
    a[i] = a[i - 1] + 1;
}

void racy_loops_anti(void) {
#pragma omp parallel for
  for (int i = 0; i < N - 1; i++)
    a[i] = a[i + 1] + 1;
}

void racy_loops_output(void) {
#pragma omp parallel for
  for (int i = 0; i < N - 1; i++) {
    a[i] = i;
    a[i + 1] = -i;
  }
}

void racy_loops_far(void) {
#pragma omp parallel for
  for (int i = 0; i < N / 2 + 4; i++)
    a[i + N / 2 - 4] = a[i] + 1;
}

void racy_loops_reversed(void) {
#pragma omp parallel for
  for (int i = 0; i < N; i++)
    a[N - 1 - i] = a[i] + 1;
}

void racy_loops_doubled(void) {
#pragma omp parallel for
  for (int i = 0; i < N / 2; i++)
    a[2 * i + 1] = a[i] + 1;
}

void racy_loops_halved(void) {
#pragma omp parallel for
  for (int i = 0; i < N; i++)
    a[i % 4] += i;
}

void racy_loops_first_element(void) {
#pragma omp parallel for
  for (int i = 0; i < N; i++)
    a[i] = a[i] + a[0];
}

void racy_loops_descending(void) {
#pragma omp parallel for
  for (int i = N - 1; i > 0; i--)
    a[i - 1] = a[i] + 1;
}

void racy_loops_strided(void) {
#pragma omp parallel for
  for (int i = 2; i < N; i += 2)
    a[i] = a[i - 2] + 1;
}

void racy_loops_unknown_length(void) {
  int n = size();
#pragma omp parallel for
  for (int i = 0; i < n - 1; i++)
    a[i] = a[i + 1] + 1;
}

void racy_loops_rows(void) {
#pragma omp parallel for
  for (int i = 1; i < M; i++)
    for (int j = 0; j < M; j++)
      m[i][j] = m[i - 1][j] + 1;
}

void racy_loops_inner_loop(void) {
  for (int i = 0; i < M; i++) {
#pragma omp parallel for
    for (int j = 1; j < M; j++)
      m[i][j] = m[i][j - 1] + 1;
  }
}

void racy_loops_collapsed(void) {
#pragma omp parallel for collapse(2) schedule(static, 1)
  for (int i = 0; i < M; i++)
    for (int j = 1; j < M; j++)
      m[i][j] = m[i][j - 1] + 1;
}

void racy_loops_transposed(void) {
#pragma omp parallel for
  for (int i = 0; i < M; i++)
    for (int j = 0; j < M; j++)
      m[i][j] = m[j][i] + 1;
}

void racy_loops_flattened(void) {
  int w = size() / M;
#pragma omp parallel for
  for (int i = 1; i < M; i++)
    for (int j = 0; j < w; j++)
      a[i * w + j] = a[(i - 1) * w + j] + 1;
}

void racy_loops_column_sums(void) {
#pragma omp parallel for
  for (int i = 0; i < M; i++)
    for (int j = 0; j < M; j++)
      a[j] += m[i][j];
}

void racy_loops_heap(void) {
  int *p = calloc(N, sizeof *p);
#pragma omp parallel for
  for (int i = 1; i < N; i++)
    p[i] = p[i - 1] + 1;
  free(p);
}

void racy_loops_alias(void) {
  int *p = a + 1;
#pragma omp parallel for
  for (int i = 0; i < N - 1; i++)
    p[i] = a[i] + 1;
}

void racy_loops_row_pointer(void) {
#pragma omp parallel for
  for (int i = 1; i < M; i++) {
    int *row = m[i];
    for (int j = 0; j < M; j++)
      row[j] = m[i - 1][j] + 1;
  }
}

void racy_loops_member(void) {
#pragma omp parallel for
  for (int i = 0; i < N; i++)
    pair.first += i;
}

void racy_loops_through_pointer(void) {
  int *p = &x;
#pragma omp parallel for
  for (int i = 0; i < N; i++)
    *p += i;
}

void racy_loops_scratch_array(void) {
  int t[2];
#pragma omp parallel for
  for (int i = 0; i < N; i++) {
    t[0] = i;
    t[1] = a[i];
    b[i] = t[0] + t[1];
  }
}

void racy_loops_static_local(void) {
#pragma omp parallel for
  for (int i = 0; i < N; i++) {
    static int t[1];
    t[0] = i;
    b[i] = t[0];
  }
}

void racy_loops_sum(void) {
#pragma omp parallel for
  for (int i = 0; i < N; i++)
    x += a[i];
}

void racy_loops_temporary(void) {
#pragma omp parallel for
  for (int i = 0; i < N; i++) {
    x = a[i] + i;
    b[i] = x;
  }
}

void racy_loops_counter(void) {
  int j;
#pragma omp parallel for
  for (int i = 0; i < M; i++)
    for (j = 0; j < M; j++)
      m[i][j % M] = i;
}

void racy_loops_maximum(void) {
#pragma omp parallel for
  for (int i = 0; i < N; i++)
    if (a[i] + i > x)
      x = a[i] + i;
}

void racy_loops_compaction(void) {
#pragma omp parallel for
  for (int i = 0; i < N; i++)
    b[x++ % N] = i;
}

void racy_loops_histogram(void) {
#pragma omp parallel for
  for (int i = 0; i < N; i++)
    b[a[i]]++;
}

void racy_loops_data_dependent(void) {
#pragma omp parallel for
  for (int i = 1; i < N; i++)
    if (b[i] == 0)
      a[i] = a[i - 1] + 1;
}

void racy_loops_in_callee(void) {
#pragma omp parallel for
  for (int i = 0; i < N; i++)
    bump(&x);
}

void racy_loops_overlapping_arguments(void) {
  shift(a + 1, a, N - 1);
}

void racy_loops_dynamic(void) {
#pragma omp parallel for schedule(dynamic)
  for (int i = 4; i < N; i++)
    a[i] = a[i - 4] + 1;
}

void racy_loops_chunked(void) {
#pragma omp parallel for schedule(dynamic, 8)
  for (int i = 1; i < N; i++)
    a[i] = a[i - 1] + 1;
}

void racy_loops_guided(void) {
#pragma omp parallel for schedule(guided)
  for (int i = 1; i < N; i++)
    a[i] = a[i - 1] + 1;
}

void racy_loops_outside_ordered(void) {
#pragma omp parallel for ordered
  for (int i = 0; i < N; i++) {
    a[0] += i;
#pragma omp ordered
    x++;
  }
}

void racy_loops_short_sink(void) {
#pragma omp parallel for ordered(1) schedule(static, 1)
  for (int i = 2; i < N; i++) {
#pragma omp ordered depend(sink : i - 2)
    a[i] = a[i - 1] + 1;
#pragma omp ordered depend(source)
  }
}

void racy_loops_orphaned(void) {
#pragma omp parallel
  orphaned_shift();
}

void racy_loops_loop_construct(void) {
#pragma omp parallel loop
  for (int i = 1; i < N; i++)
    a[i] = a[i - 1] + 1;
}

void racy_loops_taskloop_flow(void) {
#pragma omp parallel
#pragma omp single
#pragma omp taskloop
  for (int i = 1; i < N; i++)
    a[i] = a[i - 1] + 1;
}

void racy_loops_taskloop_sum(void) {
#pragma omp parallel
#pragma omp single
#pragma omp taskloop grainsize(4)
  for (int i = 0; i < N; i++)
    x += i;
}

void racy_loops_simd_flow(void) {
#pragma omp simd
  for (int i = 1; i < N; i++)
    a[i] = a[i - 1] + 1;
}

void racy_loops_simd_safelen(void) {
#pragma omp simd safelen(8)
  for (int i = 4; i < N; i++)
    a[i] = a[i - 4] + 1;
}

void racy_loops_simd_sum(void) {
#pragma omp simd
  for (int i = 0; i < N; i++)
    x += a[i];
}

void racy_loops_for_simd(void) {
#pragma omp parallel for simd
  for (int i = 1; i < N; i++)
    a[i] = a[i - 1] + 1;
}

void racy_loops_target_loop(void) {
#pragma omp target teams distribute parallel for map(a)
  for (int i = 1; i < N; i++)
    a[i] = a[i - 1] + 1;
}

void racy_loops_target_sum(void) {
#pragma omp target parallel for map(x)
  for (int i = 0; i < N; i++)
    x += i;
}

void racy_loops_distribute(void) {
#pragma omp teams distribute num_teams(2)
  for (int i = 1; i < N; i++)
    a[i] = a[i - 1] + 1;
}

void racy_loops_gang_flow(void) {
#pragma acc parallel loop gang num_gangs(2) copy(a)
  for (int i = 1; i < N; i++)
    a[i] = a[i - 1] + 1;
}

void racy_loops_gang_element(void) {
#pragma acc parallel loop gang num_gangs(2) copy(a)
  for (int i = 0; i < N; i++)
    a[0] += i;
}
