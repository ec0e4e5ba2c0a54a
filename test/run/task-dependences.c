// Every type of dependence, with iterators, objects, events and devices.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// THREADS: 2 64
// DEVICES: host separate

#include "Inputs/check.h"
#include "Inputs/tasks.h"
#include <pthread.h>

enum { SIDE = 90 };
static unsigned grid[SIDE][SIDE], serial[SIDE][SIDE];

static void wavefront(void) {
  grid[0][1] = serial[0][1] = 1;
#pragma omp parallel
#pragma omp single
  for (int i = 1; i < SIDE; i++)
    for (int j = 1; j < SIDE; j++) {
      serial[i][j] = 3 * serial[i - 1][j] + serial[i][j - 1];
#pragma omp task depend(in : grid[i - 1][j], grid[i][j - 1])                   \
    depend(out : grid[i][j])
      grid[i][j] = 3 * grid[i - 1][j] + grid[i][j - 1];
    }
  CHECK_EQ(grid[SIDE - 1][SIDE - 1], serial[SIDE - 1][SIDE - 1]);
}

static void types(void) {
  int x = 0, readers = 0, setters = 0, parts[20] = {0}, sum = 0;
#pragma omp parallel
#pragma omp single
  {
#pragma omp task depend(out : x)
    x = 1;
    // Those of one set wait for each other here, so they must run together.
    for (int i = 0; i < 2; i++) {
#pragma omp task depend(in : x)
      {
        note_thread();
        raise_flag(&readers);
        await(&readers, 2);
        CHECK_EQ(x, 1);
      }
    }
    for (int i = 0; i < 2; i++) {
#pragma omp task depend(inoutset : x)
      {
        CHECK_EQ(readers, 2);
        raise_flag(&setters);
        await(&setters, 2);
      }
    }
    for (int i = 0; i < 50; i++) {
#pragma omp task depend(mutexinoutset : x)
      x += setters;
    }
#pragma omp taskwait depend(in : x)
    CHECK_EQ(x, 101);

    for (int i = 0; i < 20; i++) {
#pragma omp task depend(out : parts[i : 1]) affinity(parts[i])
      parts[i] = i;
    }
#pragma omp task depend(iterator(long k = 19 : -1 : -1), in : parts[k])        \
    depend(out : sum)
    for (int i = 0; i < 20; i++)
      sum += parts[i];
#pragma omp task depend(inout : omp_all_memory)
    x = sum;
#pragma omp taskwait depend(in : x) depend(out : parts[3]) nowait
#pragma omp task depend(in : parts[3]) if (0)
    CHECK_EQ(x, 190);
  }
  CHECK_TEAM();
}

static void objects(void) {
  int x = 0;
  omp_depend_t object;
#pragma omp depobj(object) depend(inout : x)
#pragma omp parallel
#pragma omp single
  {
    for (int i = 0; i < 100; i++) {
#pragma omp task depend(depobj : object)
      x = x == i ? i + 1 : -1;
    }
#pragma omp depobj(object) update(in)
#pragma omp task depend(depobj : object)
    CHECK_EQ(x, 100);
  }
#pragma omp depobj(object) destroy
}

static int delivered;

static void *deliver(void *event) {
  delivered++;
  omp_fulfill_event(*(omp_event_handle_t *)event);
  return NULL;
}

static void events(int threads) {
  int after = 0;
  omp_event_handle_t event;
  pthread_t other;
  delivered = 0;
#pragma omp parallel num_threads(threads)
#pragma omp masked
  {
#pragma omp task detach(event) depend(out : delivered)
    {
    }
    // More than a task may have waiting, were it not for the event.
    for (int i = 0; i < 6000; i++) {
#pragma omp task depend(inout : delivered)
      after += delivered;
    }
    pthread_create(&other, NULL, deliver, &event);
  }
  pthread_join(other, NULL);
  CHECK_EQ(after, 6000);
}

static void devices(void) {
  int data[8] = {0}, go = 0, *pointer = data;
#pragma omp parallel
#pragma omp single
  {
#pragma omp task depend(out : data)
    await(&go, 1);
    // These are deferred, or the flag would never be raised.
    for (int i = 0; i < 8; i++) {
#pragma omp target nowait depend(inout : data) map(pointer[i : 1])
      pointer[i] = i + 1;
    }
    raise_flag(&go);
#pragma omp target enter data map(to : data) depend(inout : data) nowait
#pragma omp target teams distribute depend(inout : data)
    for (int i = 0; i < 8; i++)
      data[i] *= 2;
#pragma omp target exit data map(from : data) depend(inout : data) nowait
  }
  for (int i = 0; i < 8; i++)
    CHECK_EQ(data[i], 2 * i + 2);
}

int main(void) {
  wavefront();
  types();
  objects();
  events(1);
  events(3);
  devices();
  return finish();
}
