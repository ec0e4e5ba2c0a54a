// Regions without races.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "data.h"

static int mine;
#pragma omp threadprivate(mine)
static omp_lock_t guard;

static void enter(void) {
  omp_set_lock(&guard);
}

static void meet(void) {
#pragma omp barrier
}

void free_teams_own_slot(void) {
#pragma omp parallel num_threads(4)
  a[omp_get_thread_num()]++;
}

void free_teams_neighbour(void) {
#pragma omp parallel num_threads(4)
  {
    int me = omp_get_thread_num();
    a[me] = me;
#pragma omp barrier
    b[me] = a[me + 1];
  }
}

void free_teams_own_block(void) {
  int n = size();
#pragma omp parallel
  {
    int me = omp_get_thread_num(), all = omp_get_num_threads();
    for (int i = me * n / all; i < (me + 1) * n / all; i++)
      a[i]++;
  }
}

void free_teams_cyclic(void) {
#pragma omp parallel
  for (int i = omp_get_thread_num(); i < N; i += omp_get_num_threads())
    a[i]++;
}

void free_teams_first_thread(void) {
#pragma omp parallel
  if (omp_get_thread_num() == 0)
    a[0]++;
}

void free_teams_alone(void) {
#pragma omp parallel
  {
    int all = omp_get_num_threads();
    if (all == 1) {
      x++;
      a[0]++;
    }
  }
}

void free_teams_two_loops(void) {
#pragma omp parallel
  {
#pragma omp for
    for (int i = 0; i < N; i++)
      a[i] = i;
#pragma omp for
    for (int i = 0; i < N; i++)
      b[i] = a[N - 1 - i];
  }
}

void free_teams_same_schedule(void) {
#pragma omp parallel
  {
#pragma omp for schedule(static) nowait
    for (int i = 0; i < N; i++)
      a[i] = i;
#pragma omp for schedule(static)
    for (int i = 0; i < N; i++)
      b[i] = a[i];
  }
}

void free_teams_other_array(void) {
#pragma omp parallel
  {
#pragma omp for schedule(dynamic) nowait
    for (int i = 0; i < N; i++)
      a[i] = i;
#pragma omp for
    for (int i = 0; i < N; i++)
      b[i] = i;
  }
}

void free_teams_barrier_in_callee(void) {
#pragma omp parallel
  {
#pragma omp for nowait
    for (int i = 0; i < N; i++)
      a[i] = i;
    meet();
#pragma omp single
    x = a[9];
  }
}

void free_teams_time_steps(void) {
#pragma omp parallel
  for (int t = 0; t < 3; t++) {
#pragma omp for
    for (int i = 1; i < N; i++)
      b[i] = a[i - 1];
#pragma omp for
    for (int i = 1; i < N; i++)
      a[i] = b[i] + 1;
  }
}

void free_teams_single(void) {
#pragma omp parallel
  {
#pragma omp single
    x = 5;
#pragma omp for
    for (int i = 0; i < N; i++)
      a[i] = x;
  }
}

void free_teams_copyprivate(void) {
#pragma omp parallel num_threads(4)
  {
    int v;
#pragma omp single copyprivate(v)
    v = size();
    a[omp_get_thread_num()] = v;
  }
}

void free_teams_two_masters(void) {
#pragma omp parallel
  {
#pragma omp master
    x = 5;
#pragma omp master
    y = x;
  }
}

void free_teams_master_barrier(void) {
#pragma omp parallel
  {
#pragma omp master
    x = 0;
#pragma omp barrier
#pragma omp for reduction(+ : x)
    for (int i = 0; i < N; i++)
      x += i;
#pragma omp single
    y = x;
  }
}

void free_teams_sections(void) {
#pragma omp parallel sections
  {
#pragma omp section
    for (int i = 0; i < N / 2; i++)
      a[i] = 1;
#pragma omp section
    for (int i = N / 2; i < N; i++)
      a[i] = 2;
  }
}

void free_teams_sections_private(void) {
#pragma omp parallel sections private(x) reduction(+ : y) num_threads(2)
  {
#pragma omp section
    {
      x = 1;
      y += x;
    }
#pragma omp section
    {
      x = 2;
      y += x;
    }
#pragma omp section
    {
      x = 3;
      y += x;
    }
  }
}

void free_teams_sections_members(void) {
#pragma omp parallel sections
  {
#pragma omp section
    pair.first = 1;
#pragma omp section
    pair.second = 2;
  }
}

void free_teams_critical(void) {
#pragma omp parallel
  {
#pragma omp critical(one)
    a[0]++;
#pragma omp critical(two)
    a[1]++;
#pragma omp critical(one)
    a[0] += 2;
  }
}

void free_teams_work_queue(void) {
#pragma omp parallel
  for (;;) {
    int k;
#pragma omp critical
    k = x++;
    if (k >= N)
      break;
    a[k]++;
  }
}

void free_teams_lock(void) {
  omp_lock_t lock;
  omp_init_lock(&lock);
#pragma omp parallel
  {
    omp_set_lock(&lock);
    a[0]++;
    omp_unset_lock(&lock);
  }
  omp_destroy_lock(&lock);
}

void free_teams_wrapped_lock(void) {
  omp_init_lock(&guard);
#pragma omp parallel
  {
    enter();
    a[0]++;
    omp_unset_lock(&guard);
  }
}

void free_teams_flag(void) {
#pragma omp parallel num_threads(2)
  if (omp_get_thread_num() == 0) {
    x = 1;
#pragma omp atomic write seq_cst
    y = 1;
  } else {
    int seen = 0;
    while (!seen) {
#pragma omp atomic read seq_cst
      seen = y;
    }
    a[0] = x;
  }
}

void free_teams_threadprivate(void) {
#pragma omp parallel copyin(mine)
  mine++;
}

void free_teams_firstprivate_array(void) {
#pragma omp parallel firstprivate(a)
  a[0]++;
}

void free_teams_nested(void) {
#pragma omp parallel num_threads(2)
  {
    int row = omp_get_thread_num();
#pragma omp parallel for num_threads(2)
    for (int j = 0; j < M; j++)
      m[row][j]++;
  }
}

void free_teams_teams(void) {
#pragma omp teams num_teams(2)
  a[omp_get_team_num()]++;
}

void free_teams_updated_host(void) {
#pragma acc data copy(a)
  {
#pragma acc parallel loop
    for (int i = 0; i < N; i++)
      a[i] = i;
#pragma acc update self(a)
    x = a[3];
  }
}

void free_teams_updated_device(void) {
#pragma omp target data map(to : a) map(from : b)
  {
    for (int i = 0; i < N; i++)
      a[i] = i;
#pragma omp target update to(a)
#pragma omp target
    for (int i = 0; i < N; i++)
      b[i] = a[i];
  }
  x = b[0];
}

void free_teams_scratch_on_device(void) {
  a[0] = 1;
#pragma acc data create(a) copyout(b)
  {
#pragma acc parallel loop
    for (int i = 0; i < N; i++)
      a[i] = i;
#pragma acc parallel loop
    for (int i = 0; i < N; i++)
      b[i] = a[i];
  }
  x = b[0];
}
