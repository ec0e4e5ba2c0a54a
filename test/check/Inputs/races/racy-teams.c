// Regions with races.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "data.h"

void racy_teams_all_update(void) {
#pragma omp parallel
  x++;
}

void racy_teams_all_update_element(void) {
#pragma omp parallel
  a[3] += 2;
}

void racy_teams_missing_for(void) {
#pragma omp parallel
  for (int i = 0; i < N; i++)
    a[i] += i;
}

void racy_teams_number_shared(void) {
#pragma omp parallel
  {
    x = omp_get_thread_num();
    a[x] = 1;
  }
}

void racy_teams_neighbour(void) {
#pragma omp parallel
  {
    int me = omp_get_thread_num();
    a[me] = me;
    b[me] = a[me + 1];
  }
}

void racy_teams_first_thread_writes(void) {
#pragma omp parallel
  {
    if (omp_get_thread_num() == 0)
      x = 1;
    else
      b[omp_get_thread_num()] = x;
  }
}

void racy_teams_nowait_then_single(void) {
#pragma omp parallel
  {
#pragma omp for nowait
    for (int i = 0; i < N; i++)
      a[i] = i;
#pragma omp single
    x = a[9] + a[N - 1];
  }
}

void racy_teams_nowait_then_all(void) {
#pragma omp parallel
  {
#pragma omp for nowait
    for (int i = 0; i < N; i++)
      a[i] = i;
    b[omp_get_thread_num()] = a[0];
  }
}

void racy_teams_nowait_shifted(void) {
#pragma omp parallel
  {
#pragma omp for schedule(static) nowait
    for (int i = 0; i < N - 1; i++)
      a[i] = i;
#pragma omp for schedule(static)
    for (int i = 0; i < N - 1; i++)
      b[i] = a[i + 1];
  }
}

void racy_teams_nowait_reversed(void) {
#pragma omp parallel
  {
#pragma omp for nowait
    for (int i = 0; i < N; i++)
      a[i] = i;
#pragma omp for
    for (int i = 0; i < N; i++)
      b[i] = a[N - 1 - i];
  }
}

void racy_teams_nowait_dynamic(void) {
#pragma omp parallel
  {
#pragma omp for schedule(dynamic) nowait
    for (int i = 0; i < N; i++)
      a[i] = i;
#pragma omp for
    for (int i = 0; i < N; i++)
      b[i] = a[i];
  }
}

void racy_teams_nowait_overwrite(void) {
#pragma omp parallel
  {
#pragma omp for nowait
    for (int i = 1; i < N; i++)
      b[i] = a[i - 1];
#pragma omp for
    for (int i = 1; i < N; i++)
      a[i] = i;
  }
}

void racy_teams_nowait_reduction(void) {
#pragma omp parallel
  {
#pragma omp for reduction(+ : x) nowait
    for (int i = 0; i < N; i++)
      x += i;
    b[omp_get_thread_num()] = x;
  }
}

void racy_teams_nowait_next_step(void) {
#pragma omp parallel
  for (int t = 0; t < 3; t++) {
#pragma omp for
    for (int i = 1; i < N; i++)
      b[i] = a[i - 1];
#pragma omp for nowait
    for (int i = 1; i < N; i++)
      a[i] = b[i] + 1;
  }
}

void racy_teams_single_nowait(void) {
#pragma omp parallel
  {
#pragma omp single nowait
    x = 5;
#pragma omp for
    for (int i = 0; i < N; i++)
      a[i] = x;
  }
}

void racy_teams_two_singles(void) {
#pragma omp parallel
  {
#pragma omp single nowait
    x = 5;
#pragma omp single
    y = x;
  }
}

void racy_teams_read_before_single(void) {
#pragma omp parallel
  {
    b[omp_get_thread_num()] = x;
#pragma omp single
    x = 7;
  }
}

void racy_teams_master_then_loop(void) {
#pragma omp parallel
  {
#pragma omp master
    x = 5;
#pragma omp for
    for (int i = 0; i < N; i++)
      a[i] = x;
  }
}

void racy_teams_master_then_single(void) {
#pragma omp parallel
  {
#pragma omp masked
    x = 5;
#pragma omp single
    y = x;
  }
}

void racy_teams_master_then_reduction(void) {
#pragma omp parallel
  {
#pragma omp master
    x = 0;
#pragma omp for reduction(+ : x)
    for (int i = 0; i < N; i++)
      x += i;
  }
}

void racy_teams_two_filters(void) {
#pragma omp parallel
  {
#pragma omp masked filter(0)
    x = 1;
#pragma omp masked filter(1)
    x = 2;
  }
}

void racy_teams_sections_write(void) {
#pragma omp parallel sections
  {
#pragma omp section
    x = 1;
#pragma omp section
    x = 2;
  }
}

void racy_teams_sections_read(void) {
#pragma omp parallel sections
  {
#pragma omp section
    x = 1;
#pragma omp section
    y = x;
  }
}

void racy_teams_sections_overlap(void) {
#pragma omp parallel sections
  {
#pragma omp section
    for (int i = 0; i < N / 2 + 1; i++)
      a[i] = 1;
#pragma omp section
    for (int i = N / 2; i < N; i++)
      a[i] = 2;
  }
}

void racy_teams_sections_counter(void) {
  int i;
#pragma omp parallel sections
  {
#pragma omp section
    for (i = 0; i < M; i++)
      a[i] = 1;
#pragma omp section
    for (i = 0; i < M; i++)
      b[i] = 2;
  }
}

void racy_teams_sections_nowait(void) {
#pragma omp parallel
  {
#pragma omp sections nowait
    {
#pragma omp section
      x = 1;
#pragma omp section
      y = 2;
    }
    b[omp_get_thread_num()] = x + y;
  }
}

void racy_teams_critical_names(void) {
#pragma omp parallel
  {
#pragma omp critical(one)
    x++;
#pragma omp critical(two)
    x += 2;
  }
}

void racy_teams_critical_and_plain(void) {
#pragma omp parallel
  {
#pragma omp critical
    x++;
    b[omp_get_thread_num()] = x;
  }
}

void racy_teams_atomic_and_plain(void) {
#pragma omp parallel for
  for (int i = 0; i < N; i++) {
#pragma omp atomic
    x++;
    a[i] = x;
  }
}

void racy_teams_atomic_and_critical(void) {
#pragma omp parallel sections
  {
#pragma omp section
    {
#pragma omp atomic
      x++;
    }
#pragma omp section
    {
#pragma omp critical
      x++;
    }
  }
}

void racy_teams_two_locks(void) {
  omp_lock_t locks[2];
  for (int i = 0; i < 2; i++)
    omp_init_lock(&locks[i]);
#pragma omp parallel num_threads(2)
  {
    omp_set_lock(&locks[omp_get_thread_num()]);
    x++;
    omp_unset_lock(&locks[omp_get_thread_num()]);
  }
}

void racy_teams_flush_alone(void) {
#pragma omp parallel sections
  {
#pragma omp section
    {
      x = 1;
#pragma omp flush
    }
#pragma omp section
    {
#pragma omp flush
      y = x;
    }
  }
}

void racy_teams_barrier_too_early(void) {
#pragma omp parallel
  {
    int me = omp_get_thread_num();
#pragma omp barrier
    a[me] = me;
    b[me] = a[0];
  }
}

void racy_teams_nested_regions(void) {
#pragma omp parallel num_threads(2)
  {
#pragma omp parallel for num_threads(2)
    for (int i = 0; i < N; i++)
      a[i] += i;
  }
}

void racy_teams_scope_nowait(void) {
#pragma omp parallel
  {
#pragma omp scope nowait
    {
      a[omp_get_thread_num()] = 1;
    }
#pragma omp master
    x = a[1];
  }
}

void racy_teams_teams_update(void) {
#pragma omp teams num_teams(2)
  a[0] += 1;
}

void racy_teams_two_gang_loops(void) {
#pragma acc parallel num_gangs(2) copy(a, b)
  {
#pragma acc loop gang
    for (int i = 0; i < N; i++)
      a[i] = i;
#pragma acc loop gang
    for (int i = 0; i < N; i++)
      b[i] = a[N - 1 - i];
  }
}
