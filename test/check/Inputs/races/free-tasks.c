// Tasks without races.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "data.h"

static int mine, *buffer;
#pragma omp threadprivate(mine, buffer)

static __attribute__((noinline)) void fill(int *to, int value) {
  for (int j = 0; j < M; j++)
    to[j] = value;
}

static int fibonacci(int n) {
  int u, v;
  if (n < 2)
    return n;
#pragma omp task shared(u)
  u = fibonacci(n - 1);
#pragma omp task shared(v)
  v = fibonacci(n - 2);
#pragma omp taskwait
  return u + v;
}

void free_tasks_siblings(void) {
#pragma omp parallel
#pragma omp single
  {
#pragma omp task
    x = 1;
#pragma omp task
    y = 2;
  }
}

void free_tasks_taskwait(void) {
#pragma omp parallel
#pragma omp single
  {
#pragma omp task
    x = 1;
#pragma omp taskwait
    y = x;
  }
}

void free_tasks_before_task(void) {
#pragma omp parallel
#pragma omp single
  {
    x = 1;
#pragma omp task
    y = x;
  }
}

void free_tasks_barrier(void) {
#pragma omp parallel num_threads(4)
  {
#pragma omp master
    {
#pragma omp task
      x = 1;
    }
#pragma omp barrier
    a[omp_get_thread_num()] = x;
  }
}

void free_tasks_end_of_region(void) {
#pragma omp parallel
#pragma omp master
  {
#pragma omp task
    {
#pragma omp task
      x = 1;
    }
  }
  y = x;
}

void free_tasks_copied_counter(void) {
  int k;
#pragma omp parallel
#pragma omp single
  for (k = 0; k < N; k++) {
#pragma omp task firstprivate(k)
    a[k] = 1;
  }
}

void free_tasks_recursion(void) {
  x = fibonacci(12);
}

void free_tasks_taskgroup(void) {
#pragma omp parallel
#pragma omp single
  {
#pragma omp taskgroup
    {
#pragma omp task
      {
#pragma omp task
        x = 1;
      }
    }
    y = x;
  }
}

void free_tasks_grandchild(void) {
#pragma omp parallel
#pragma omp single
  {
#pragma omp task
    {
#pragma omp task
      x = 1;
#pragma omp taskwait
    }
#pragma omp taskwait
    y = x;
  }
}

void free_tasks_out_in(void) {
#pragma omp parallel
#pragma omp single
  {
#pragma omp task depend(out : x)
    x = 1;
#pragma omp task depend(in : x)
    y = x;
#pragma omp task depend(in : x)
    a[0] = x;
#pragma omp task depend(out : x)
    x = 2;
  }
}

void free_tasks_transitive(void) {
#pragma omp parallel
#pragma omp single
  {
#pragma omp task depend(out : x)
    a[0] = 1;
#pragma omp task depend(in : x) depend(out : y)
    y = 1;
#pragma omp task depend(in : y)
    a[0]++;
  }
}

void free_tasks_chain(void) {
#pragma omp parallel
#pragma omp single
  for (int i = 1; i < N; i++) {
#pragma omp task depend(in : a[i - 1]) depend(out : a[i])
    a[i] = a[i - 1] + 1;
  }
}

void free_tasks_mutexinoutset(void) {
#pragma omp parallel
#pragma omp single
  for (int i = 0; i < M; i++) {
#pragma omp task depend(mutexinoutset : x)
    x += i;
  }
}

void free_tasks_inoutset(void) {
#pragma omp parallel
#pragma omp single
  {
#pragma omp task depend(inoutset : a)
    a[0] = 1;
#pragma omp task depend(inoutset : a)
    a[1] = 1;
#pragma omp task depend(in : a)
    x = a[0] + a[1];
  }
}

void free_tasks_all_memory(void) {
#pragma omp parallel
#pragma omp single
  {
#pragma omp task depend(out : x)
    x = 1;
#pragma omp task depend(inout : omp_all_memory)
    y = x;
#pragma omp task depend(in : y)
    x = y;
  }
}

void free_tasks_depobj(void) {
  omp_depend_t on;
#pragma omp depobj(on) depend(inout : x)
#pragma omp parallel
#pragma omp single
  {
#pragma omp task depend(depobj : on)
    x = 1;
#pragma omp task depend(in : x)
    y = x;
  }
}

void free_tasks_taskwait_depend(void) {
#pragma omp parallel
#pragma omp single
  {
#pragma omp task depend(out : x)
    x = 1;
#pragma omp taskwait depend(in : x)
    y = x;
  }
}

void free_tasks_undeferred(void) {
#pragma omp parallel
#pragma omp single
  {
#pragma omp task if (0)
    x = 1;
    y = x;
  }
}

void free_tasks_undeferred_depend(void) {
#pragma omp parallel
#pragma omp single
  {
#pragma omp task depend(out : x)
    x = 1;
#pragma omp task if (0) depend(in : x)
    y = x;
    x = 2;
  }
}

void free_tasks_final(void) {
#pragma omp parallel
#pragma omp single
  {
#pragma omp task final(1)
    {
#pragma omp task
      x = 1;
      y = x;
    }
  }
}

void free_tasks_detached(void) {
#pragma omp parallel
#pragma omp single
  {
    omp_event_handle_t event;
#pragma omp task detach(event) depend(out : x)
    y = 1;
#pragma omp task
    {
      x = 1;
      omp_fulfill_event(event);
    }
#pragma omp task depend(in : x)
    a[0] = x + y;
  }
}

void free_tasks_reduction(void) {
#pragma omp parallel
#pragma omp single
  {
#pragma omp taskgroup task_reduction(+ : x)
    for (int i = 0; i < N; i++) {
#pragma omp task in_reduction(+ : x)
      x += i;
    }
    y = x;
  }
}

void free_tasks_critical(void) {
#pragma omp parallel
#pragma omp single
  for (int i = 0; i < N; i++) {
#pragma omp task
    {
#pragma omp critical
      x += i;
    }
  }
}

void free_tasks_by_thread(void) {
#pragma omp parallel num_threads(4)
  {
    a[omp_get_thread_num()]++;
#pragma omp single nowait
    for (int i = 0; i < N; i++) {
#pragma omp task
      a[omp_get_thread_num()] += i;
    }
    a[omp_get_thread_num()]++;
  }
}

void free_tasks_threadprivate(void) {
#pragma omp parallel
#pragma omp single
  for (int i = 0; i < N; i++) {
#pragma omp task
    mine += i;
  }
}

void free_tasks_threadprivate_buffer(void) {
#pragma omp parallel
  {
    buffer = calloc(1, sizeof *buffer);
#pragma omp single
    for (int i = 0; i < N; i++) {
#pragma omp task
      *buffer += i;
    }
    free(buffer);
  }
}

void free_tasks_own_locals(void) {
#pragma omp parallel
#pragma omp single
  for (int i = 0; i < N; i++) {
#pragma omp task
    {
      int t[M];
      fill(t, i);
      a[i] = t[1];
    }
  }
}

void free_tasks_own_blocks(void) {
#pragma omp parallel
#pragma omp single
  for (int i = 0; i < N; i++) {
    int *p = malloc(M * sizeof *p);
#pragma omp task
    {
      fill(p, i);
      free(p);
    }
  }
}

void free_tasks_region_in_task(void) {
#pragma omp parallel
#pragma omp single
  for (int i = 0; i < M; i++) {
#pragma omp task
    {
#pragma omp parallel for num_threads(2)
      for (int j = 0; j < M; j++)
        m[i][j] = j;
    }
  }
}

void free_tasks_wait_each(void) {
#pragma omp parallel
#pragma omp single
  for (int i = 0; i < M; i++) {
#pragma omp task
    x += i;
#pragma omp taskwait
  }
}

void free_tasks_nogroup(void) {
#pragma omp parallel
#pragma omp single
  {
#pragma omp taskloop nogroup
    for (int i = 0; i < N; i++)
      a[i] = i;
#pragma omp taskwait
    x = a[5];
  }
}

void free_tasks_target_depend(void) {
#pragma omp target map(a) nowait depend(out : a)
  a[0] = 1;
#pragma omp target map(a) nowait depend(inout : a)
  a[0]++;
#pragma omp taskwait
  x = a[0];
}

void free_tasks_one_queue(void) {
#pragma acc data copy(a, b)
  {
#pragma acc parallel loop async(1)
    for (int i = 0; i < N; i++)
      a[i] = i;
#pragma acc parallel loop async(1)
    for (int i = 0; i < N; i++)
      b[i] = a[i];
#pragma acc wait(1)
  }
  x = b[3];
}
