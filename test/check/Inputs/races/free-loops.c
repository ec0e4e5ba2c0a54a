// Loops without races.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "data.h"

static void tally(int *own) {
#pragma omp for
  for (int i = 0; i < N; i++)
    own[0] += i;
}

void free_loops_own_element(void) {
#pragma omp parallel for
  for (int i = 0; i < N; i++)
    a[i] = a[i] + b[i];
}

void free_loops_stencil(void) {
#pragma omp parallel for
  for (int i = 1; i < N - 1; i++)
    b[i] = a[i - 1] + a[i + 1];
}

void free_loops_even_odd(void) {
#pragma omp parallel for
  for (int i = 0; i < N / 2; i++)
    a[2 * i] = a[2 * i + 1];
}

void free_loops_red_black(void) {
  for (int c = 0; c < 2; c++) {
#pragma omp parallel for
    for (int i = 1 + c; i < N - 1; i += 2)
      a[i] = a[i - 1] + a[i + 1];
  }
}

void free_loops_parity_test(void) {
#pragma omp parallel for
  for (int i = 1; i < N; i++)
    if (i % 2)
      a[i] = a[i - 1];
}

void free_loops_halves(void) {
#pragma omp parallel for
  for (int i = 0; i < N / 2; i++)
    a[i] = a[i + N / 2];
}

void free_loops_unknown_halves(void) {
  int h = size() / 2;
#pragma omp parallel for
  for (int i = 0; i < h; i++)
    a[i] += a[i + h];
}

void free_loops_swap_ends(void) {
#pragma omp parallel for
  for (int i = 0; i < N / 2; i++) {
    int t = a[i];
    a[i] = a[N - 1 - i];
    a[N - 1 - i] = t;
  }
}

void free_loops_within_row(void) {
#pragma omp parallel for
  for (int i = 0; i < M; i++)
    for (int j = 1; j < M; j++)
      m[i][j] = m[i][j - 1] + 1;
}

void free_loops_row_by_row(void) {
  for (int i = 1; i < M; i++) {
#pragma omp parallel for
    for (int j = 1; j < M; j++)
      m[i][j] = m[i - 1][j - 1] + 1;
  }
}

void free_loops_triangle(void) {
#pragma omp parallel for
  for (int i = 0; i < M; i++)
    for (int j = 0; j < i; j++)
      m[i][j] = m[j][i];
}

void free_loops_elimination(void) {
  for (int k = 0; k < M; k++) {
#pragma omp parallel for
    for (int i = k + 1; i < M; i++)
      for (int j = k + 1; j < M; j++)
        m[i][j] -= m[i][k] * m[k][j];
  }
}

void free_loops_flattened(void) {
  int w = size() / M;
#pragma omp parallel for collapse(2)
  for (int i = 0; i < M; i++)
    for (int j = 0; j < w; j++)
      a[i * w + j] += j;
}

void free_loops_blocks(void) {
  int n = size();
#pragma omp parallel for
  for (int s = 0; s < n; s += M)
    for (int i = s; i < (s + M < n ? s + M : n); i++)
      a[i]++;
}

void free_loops_tree_sum(void) {
  for (int d = 1; d < N; d *= 2) {
#pragma omp parallel for
    for (int i = 0; i < N; i += 2 * d)
      a[i] += a[i + d];
  }
}

void free_loops_permutation(void) {
  for (int i = 0; i < N; i++)
    b[i] = N - 1 - i;
#pragma omp parallel for
  for (int i = 0; i < N; i++)
    a[b[i]] += i;
}

void free_loops_one_iteration(void) {
#pragma omp parallel for
  for (int i = 0; i < N; i++)
    if (i == N - 1)
      a[0] += i;
}

void free_loops_skipped(void) {
#pragma omp parallel for
  for (int i = 0; i < N; i++) {
    if (i != 3)
      continue;
    a[0]++;
  }
}

void free_loops_private_array(void) {
  int t[2];
#pragma omp parallel for private(t)
  for (int i = 0; i < N; i++) {
    t[0] = i;
    t[1] = a[i];
    b[i] = t[0] + t[1];
  }
}

void free_loops_own_buffer(void) {
#pragma omp parallel
  {
    int *t = malloc(sizeof *t);
#pragma omp for schedule(dynamic)
    for (int i = 0; i < N; i++) {
      *t = i;
      b[i] = *t;
    }
    free(t);
  }
}

void free_loops_by_thread(void) {
#pragma omp parallel for schedule(dynamic) num_threads(4)
  for (int i = 0; i < N; i++)
    a[omp_get_thread_num()] += i;
}

void free_loops_reduction(void) {
#pragma omp parallel for reduction(+ : x) reduction(max : y)
  for (int i = 0; i < N; i++) {
    x += a[i];
    if (i > y)
      y = i;
  }
}

void free_loops_array_reduction(void) {
  int *p = a;
#pragma omp parallel for reduction(+ : p[0 : M])
  for (int i = 0; i < N; i++)
    p[i % M]++;
}

void free_loops_atomic_bins(void) {
#pragma omp parallel for
  for (int i = 0; i < N; i++) {
#pragma omp atomic
    a[i % 4]++;
  }
}

void free_loops_captured_slot(void) {
#pragma omp parallel for
  for (int i = 0; i < N; i++) {
    int k;
#pragma omp atomic capture
    k = x++;
    a[k] = i;
  }
}

void free_loops_last_value(void) {
#pragma omp parallel for lastprivate(x) schedule(guided)
  for (int i = 0; i < N; i++) {
    x = i;
    a[i] = x;
  }
}

void free_loops_linear(void) {
  int k = 0;
#pragma omp parallel for linear(k)
  for (int i = 0; i < N; i++) {
    a[k] = i;
    k++;
  }
}

void free_loops_ordered(void) {
#pragma omp parallel for ordered schedule(dynamic)
  for (int i = 1; i < N; i++) {
#pragma omp ordered
    a[i] = a[i - 1] + 1;
  }
}

void free_loops_doacross(void) {
#pragma omp parallel for ordered(1) schedule(dynamic)
  for (int i = 1; i < N; i++) {
#pragma omp ordered depend(sink : i - 1)
    a[i] = a[i - 1] + 1;
#pragma omp ordered depend(source)
  }
}

void free_loops_scan(void) {
#pragma omp parallel for reduction(inscan, + : x)
  for (int i = 0; i < N; i++) {
    x += a[i];
#pragma omp scan inclusive(x)
    b[i] = x;
  }
}

void free_loops_within_chunk(void) {
#pragma omp parallel for schedule(static, 4)
  for (int i = 0; i < N; i++)
    a[i / 4] += i;
}

void free_loops_serial(void) {
#pragma omp parallel for if (0)
  for (int i = 1; i < N; i++)
    a[i] = a[i - 1] + 1;
}

void free_loops_orphaned(void) {
#pragma omp parallel
  {
    int own[N] = {0};
    tally(own);
  }
}

void free_loops_taskloop(void) {
#pragma omp parallel
#pragma omp single
#pragma omp taskloop reduction(+ : x)
  for (int i = 0; i < N; i++) {
    a[i] = i;
    x += i;
  }
}

void free_loops_simd_anti(void) {
#pragma omp simd
  for (int i = 0; i < N - 1; i++)
    a[i] = a[i + 1] + 1;
}

void free_loops_simd_safelen(void) {
#pragma omp simd safelen(4)
  for (int i = 4; i < N; i++)
    a[i] = a[i - 4] + 1;
}

void free_loops_simd_sum(void) {
#pragma omp parallel for simd reduction(+ : x)
  for (int i = 0; i < N; i++)
    x += a[i];
}

void free_loops_target_loop(void) {
#pragma omp target teams distribute parallel for map(a) reduction(+ : x)
  for (int i = 0; i < N; i++)
    x += a[i]++;
}

void free_loops_distribute(void) {
#pragma omp teams distribute num_teams(2)
  for (int i = 0; i < M; i++) {
#pragma omp parallel for
    for (int j = 0; j < M; j++)
      m[i][j] += j;
  }
}

void free_loops_gangs(void) {
  int t[1];
#pragma acc parallel loop gang private(t) copy(m)
  for (int i = 0; i < M; i++) {
    t[0] = i;
#pragma acc loop seq
    for (int j = 1; j < M; j++)
      m[i][j] = m[i][j - 1] + t[0];
  }
}

void free_loops_kernels(void) {
#pragma acc kernels copy(a)
  for (int i = 1; i < N; i++)
    a[i] = a[i - 1] + 1;
}
