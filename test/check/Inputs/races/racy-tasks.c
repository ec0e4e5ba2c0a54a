// Tasks with races.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "data.h"

static int fibonacci(int n) {
  int u = 0, v = 0;
  if (n < 2)
    return n;
#pragma omp task shared(u)
  u = fibonacci(n - 1);
#pragma omp task shared(v)
  v = fibonacci(n - 2);
  int sum = u + v;
#pragma omp taskwait
  return sum;
}

void racy_tasks_siblings(void) {
#pragma omp parallel
#pragma omp single
  {
#pragma omp task
    x = 1;
#pragma omp task
    x = 2;
  }
}

void racy_tasks_producer_consumer(void) {
#pragma omp parallel
#pragma omp single
  {
#pragma omp task
    x = 1;
#pragma omp task
    y = x;
  }
}

void racy_tasks_creator_reads(void) {
#pragma omp parallel
#pragma omp single
  {
#pragma omp task
    x = 1;
    y = x;
  }
}

void racy_tasks_creator_writes(void) {
#pragma omp parallel
#pragma omp single
  {
#pragma omp task
    y = x;
    x = 1;
  }
}

void racy_tasks_creators_counter(void) {
  int k;
#pragma omp parallel
#pragma omp single
  for (k = 0; k < M; k++) {
#pragma omp task
    a[k] = 1;
  }
}

void racy_tasks_tasks_sum(void) {
#pragma omp parallel
#pragma omp single
  for (int i = 0; i < M; i++) {
#pragma omp task
    x += i;
  }
}

void racy_tasks_tasks_chain(void) {
#pragma omp parallel
#pragma omp single
  for (int i = 1; i < M; i++) {
#pragma omp task
    a[i] = a[i - 1] + 1;
  }
}

void racy_tasks_tasks_in_while(void) {
#pragma omp parallel
#pragma omp single
  {
    int left = size();
    while (left > 0) {
#pragma omp task
      x++;
      left /= 2;
    }
  }
}

void racy_tasks_every_thread_spawns(void) {
#pragma omp parallel
  {
#pragma omp task
    x++;
  }
}

void racy_tasks_missing_taskwait(void) {
#pragma omp parallel
#pragma omp single
  x = fibonacci(5);
}

void racy_tasks_taskwait_too_late(void) {
#pragma omp parallel
#pragma omp single
  {
#pragma omp task
    x = 1;
    y = x;
#pragma omp taskwait
  }
}

void racy_tasks_grandchild(void) {
#pragma omp parallel
#pragma omp single
  {
#pragma omp task
    {
#pragma omp task
      x = 1;
    }
#pragma omp taskwait
    y = x;
  }
}

void racy_tasks_before_taskgroup(void) {
#pragma omp parallel
#pragma omp single
  {
#pragma omp task
    x = 1;
#pragma omp taskgroup
    {
#pragma omp task
      y = 1;
    }
    y = x;
  }
}

void racy_tasks_both_in(void) {
#pragma omp parallel
#pragma omp single
  {
#pragma omp task depend(in : x)
    x = 1;
#pragma omp task depend(in : x)
    y = x;
  }
}

void racy_tasks_one_depend(void) {
#pragma omp parallel
#pragma omp single
  {
#pragma omp task depend(out : x)
    x = 1;
#pragma omp task
    y = x;
  }
}

void racy_tasks_other_variable(void) {
#pragma omp parallel
#pragma omp single
  {
#pragma omp task depend(out : x)
    x = 1;
#pragma omp task depend(in : y)
    a[0] = x;
  }
}

void racy_tasks_wrong_element(void) {
#pragma omp parallel
#pragma omp single
  {
#pragma omp task depend(out : a[0])
    a[0] = 1;
#pragma omp task depend(in : a[1])
    y = a[0];
  }
}

void racy_tasks_cousins(void) {
#pragma omp parallel
#pragma omp single
  {
#pragma omp task
    {
#pragma omp task depend(inout : x)
      x++;
    }
#pragma omp task
    {
#pragma omp task depend(inout : x)
      x += 2;
    }
  }
}

void racy_tasks_inoutset(void) {
#pragma omp parallel
#pragma omp single
  {
#pragma omp task depend(inoutset : x)
    x++;
#pragma omp task depend(inoutset : x)
    x += 2;
  }
}

void racy_tasks_taskwait_on_other(void) {
#pragma omp parallel
#pragma omp single
  {
#pragma omp task depend(out : x)
    x = 1;
#pragma omp task depend(out : y)
    y = 1;
#pragma omp taskwait depend(in : y)
    a[0] = x + y;
  }
}

void racy_tasks_undeferred_second(void) {
#pragma omp parallel
#pragma omp single
  {
#pragma omp task
    x = 1;
#pragma omp task if (0)
    y = x;
  }
}

void racy_tasks_nogroup(void) {
#pragma omp parallel
#pragma omp single
  {
#pragma omp taskloop nogroup
    for (int i = 0; i < N; i++)
      a[i] = i;
    x = a[5];
  }
}

void racy_tasks_task_blocks(void) {
#pragma omp parallel
#pragma omp single
  {
#pragma omp task
    for (int i = 0; i < M + 1; i++)
      a[i] = 1;
#pragma omp task
    for (int i = M; i < 2 * M; i++)
      a[i] = 2;
  }
}

void racy_tasks_task_in_sections(void) {
#pragma omp parallel sections
  {
#pragma omp section
    {
#pragma omp task depend(out : x)
      x = 1;
    }
#pragma omp section
    {
#pragma omp task depend(in : x)
      y = x;
    }
  }
}

void racy_tasks_one_thread(void) {
#pragma omp parallel num_threads(1)
  {
#pragma omp task
    x = 1;
#pragma omp task
    x = 2;
  }
}

void racy_tasks_target_nowait(void) {
#pragma omp target map(a) nowait
  a[0] = 1;
  x = a[0];
#pragma omp taskwait
}

void racy_tasks_two_targets(void) {
#pragma omp target map(a) nowait
  a[0] = 1;
#pragma omp target map(a) nowait
  a[0] = 2;
#pragma omp taskwait
}

void racy_tasks_async_then_host(void) {
#pragma acc parallel loop copy(a) async(1)
  for (int i = 0; i < N; i++)
    a[i] = i;
  x = a[3];
#pragma acc wait
}

void racy_tasks_two_queues(void) {
#pragma acc data copy(a, b)
  {
#pragma acc parallel loop async(1)
    for (int i = 0; i < N; i++)
      a[i] = i;
#pragma acc parallel loop async(2)
    for (int i = 0; i < N; i++)
      b[i] = a[i];
#pragma acc wait
  }
}
