// Every type of dependence, with iterators, objects, events and devices.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// THREADS: 2 64
// DEVICES: host separate

#include <depragma/rt.h>
DP_TRANSLATED_FOR(DP_OPENMP | DP_OPENACC);

#line 6
#include "Inputs/check.h"
#include "Inputs/tasks.h"
#include <pthread.h>

enum { SIDE = 90 };
static unsigned grid[SIDE][SIDE], serial[SIDE][SIDE];

static void wavefront_parallel_1(void *dp_arg);

struct wavefront_task_1_data { int i; int j; };
static void wavefront_task_1(void *dp_arg);

#line 13
static void wavefront(void) {
  grid[0][1] = serial[0][1] = 1;
  { /* omp parallel */
    (void)grid;
    dp_parallel(wavefront_parallel_1, 0, DP_DEFAULT_THREADS);
  }
#line 24
  CHECK_EQ(grid[SIDE - 1][SIDE - 1], serial[SIDE - 1][SIDE - 1]);
}

static void wavefront_parallel_1(void *dp_arg) {
  (void)dp_arg;
  { /* omp single */
    if (dp_single()) {
#line 17
      for (int i = 1; i < SIDE; i++)
        for (int j = 1; j < SIDE; j++) {
          serial[i][j] = 3 * serial[i - 1][j] + serial[i][j - 1];
          { /* omp task depend(in : grid[i - 1][j], grid[i][j - 1]) depend(out : grid[i][j]) */
            dp_task_clauses dp_clauses;
            dp_clauses_begin(&dp_clauses);
            dp_depend(&dp_clauses, DP_DEPEND_IN, grid[i - 1][j]);
            dp_depend(&dp_clauses, DP_DEPEND_IN, grid[i][j - 1]);
            dp_depend(&dp_clauses, DP_DEPEND_OUT, grid[i][j]);
            struct wavefront_task_1_data dp_data = {i, j};
            dp_spawn_with(wavefront_task_1, &dp_data, DP_TASK_DATA(dp_data),
                &dp_clauses);
          }
#line 23
        }
    }
    dp_barrier();
  }
  dp_drain_tasks();
}

static void wavefront_task_1(void *dp_arg) {
  const struct wavefront_task_1_data *dp_data = dp_arg;
  int i = dp_data->i;
  int j = dp_data->j;
#line 22
  grid[i][j] = 3 * grid[i - 1][j] + grid[i][j - 1];
}

struct types_parallel_1_data {
  int *x;
  int *readers;
  int *setters;
  int (*parts)[20];
  int *sum;
};
static void types_parallel_1(void *dp_arg);

struct types_task_1_data { int *x; };
static void types_task_1(void *dp_arg);

struct types_task_2_data { int *x; int *readers; };
static void types_task_2(void *dp_arg);

struct types_task_3_data { int *readers; int *setters; };
static void types_task_3(void *dp_arg);

struct types_task_4_data { int *x; int *setters; };
static void types_task_4(void *dp_arg);

struct types_task_5_data { int i; int *parts; };
static void types_task_5(void *dp_arg);

struct types_task_6_data { int *parts; int *sum; };
static void types_task_6(void *dp_arg);

struct types_task_7_data { int *x; int *sum; };
static void types_task_7(void *dp_arg);

struct types_task_8_data { int *x; };
static void types_task_8(void *dp_arg);

#line 27
static void types(void) {
  int x = 0, readers = 0, setters = 0, parts[20] = {0}, sum = 0;
  { /* omp parallel */
    (void)parts;
    struct types_parallel_1_data dp_data = {&x, &readers, &setters,
        &parts, &sum};
    dp_parallel(types_parallel_1, &dp_data,
        DP_DEFAULT_THREADS | DP_BY_VALUE(dp_data));
  }
#line 73
  CHECK_TEAM();
}

static void types_parallel_1(void *dp_arg) {
  const struct types_parallel_1_data *dp_data = dp_arg;
  int *x = dp_data->x;
  int *readers = dp_data->readers;
  int *setters = dp_data->setters;
  int (*parts)[20] = dp_data->parts;
  int *sum = dp_data->sum;
  { /* omp single */
    if (dp_single()) {
      { /* omp task depend(out : x) */
        dp_task_clauses dp_clauses;
        dp_clauses_begin(&dp_clauses);
        dp_depend(&dp_clauses, DP_DEPEND_OUT, (*x));
        struct types_task_1_data dp_data = {x};
        dp_spawn_with(types_task_1, &dp_data, DP_TASK_DATA(dp_data), &dp_clauses);
      }
#line 34
      // Those of one set wait for each other here, so they must run together.
      for (int i = 0; i < 2; i++) {
        { /* omp task depend(in : x) */
          dp_task_clauses dp_clauses;
          dp_clauses_begin(&dp_clauses);
          dp_depend(&dp_clauses, DP_DEPEND_IN, (*x));
          struct types_task_2_data dp_data = {x, readers};
          dp_spawn_with(types_task_2, &dp_data, DP_TASK_DATA(dp_data), &dp_clauses);
        }
      }
      for (int i = 0; i < 2; i++) {
        { /* omp task depend(inoutset : x) */
          dp_task_clauses dp_clauses;
          dp_clauses_begin(&dp_clauses);
          dp_depend(&dp_clauses, DP_DEPEND_INOUTSET, (*x));
          struct types_task_3_data dp_data = {readers, setters};
          dp_spawn_with(types_task_3, &dp_data, DP_TASK_DATA(dp_data), &dp_clauses);
        }
#line 51
      }
      for (int i = 0; i < 50; i++) {
        { /* omp task depend(mutexinoutset : x) */
          dp_task_clauses dp_clauses;
          dp_clauses_begin(&dp_clauses);
          dp_depend(&dp_clauses, DP_DEPEND_OUT, (*x));
          struct types_task_4_data dp_data = {x, setters};
          dp_spawn_with(types_task_4, &dp_data, DP_TASK_DATA(dp_data), &dp_clauses);
        }
#line 55
      }
      { /* omp taskwait depend(in : x) */
        dp_task_clauses dp_clauses;
        dp_clauses_begin(&dp_clauses);
        dp_depend(&dp_clauses, DP_DEPEND_IN, (*x));
        dp_await_dependences(&dp_clauses);
      }
#line 57
      check_equal((long double)(*x), (long double)(101), "x", __LINE__);

      for (int i = 0; i < 20; i++) {
        { /* omp task depend(out : parts[i : 1]) affinity(parts[i]) */
          dp_task_clauses dp_clauses;
          dp_clauses_begin(&dp_clauses);
          dp_depend(&dp_clauses, DP_DEPEND_OUT, (*parts)[i]);
          struct types_task_5_data dp_data = {i, (*parts)};
          dp_spawn_with(types_task_5, &dp_data, DP_TASK_DATA(dp_data), &dp_clauses);
        }
#line 62
      }
      { /* omp task depend(iterator(long k = 19 : -1 : -1), in : parts[k]) depend(out : sum) */
        dp_task_clauses dp_clauses;
        dp_clauses_begin(&dp_clauses);
        for (long k = 19; (-1) > 0 ? k < (long)(-1) : k > (long)(-1); k += (-1)) {
          dp_depend(&dp_clauses, DP_DEPEND_IN, (*parts)[k]);
        }
        dp_depend(&dp_clauses, DP_DEPEND_OUT, (*sum));
        struct types_task_6_data dp_data = {(*parts), sum};
        dp_spawn_with(types_task_6, &dp_data, DP_TASK_DATA(dp_data), &dp_clauses);
      }
      { /* omp task depend(inout : omp_all_memory) */
        dp_task_clauses dp_clauses;
        dp_clauses_begin(&dp_clauses);
        dp_depend_on_all(&dp_clauses);
        struct types_task_7_data dp_data = {x, sum};
        dp_spawn_with(types_task_7, &dp_data, DP_TASK_DATA(dp_data), &dp_clauses);
      }
      { /* omp taskwait depend(in : x) depend(out : parts[3]) nowait */
        dp_task_clauses dp_clauses;
        dp_clauses_begin(&dp_clauses);
        dp_depend(&dp_clauses, DP_DEPEND_IN, (*x));
        dp_depend(&dp_clauses, DP_DEPEND_OUT, (*parts)[3]);
        dp_spawn_empty(&dp_clauses);
      }
      { /* omp task depend(in : parts[3]) if (0) */
        dp_task_clauses dp_clauses;
        dp_clauses_begin(&dp_clauses);
        dp_depend(&dp_clauses, DP_DEPEND_IN, (*parts)[3]);
        struct types_task_8_data dp_data = {x};
        dp_spawn_with(types_task_8, &dp_data,
            (0 ? DP_DEFERRABLE : DP_UNDEFERRED) | DP_TASK_DATA(dp_data),
            &dp_clauses);
      }
    }
    dp_barrier();
  }
  dp_drain_tasks();
}

static void types_task_1(void *dp_arg) {
  const struct types_task_1_data *dp_data = dp_arg;
  int *x = dp_data->x;
#line 33
  *x = 1;
}

static void types_task_2(void *dp_arg) {
  const struct types_task_2_data *dp_data = dp_arg;
  int *x = dp_data->x;
  int *readers = dp_data->readers;
#define x (*x)
#line 38
  note_thread();
  raise_flag(&(*readers));
  await(&(*readers), 2);
  CHECK_EQ(x, 1);
#undef x
}

static void types_task_3(void *dp_arg) {
  const struct types_task_3_data *dp_data = dp_arg;
  int *readers = dp_data->readers;
  int *setters = dp_data->setters;
#define readers (*readers)
#line 47
  CHECK_EQ(readers, 2);
  raise_flag(&(*setters));
  await(&(*setters), 2);
#undef readers
}

static void types_task_4(void *dp_arg) {
  const struct types_task_4_data *dp_data = dp_arg;
  int *x = dp_data->x;
  int *setters = dp_data->setters;
#line 54
  *x += *setters;
}

static void types_task_5(void *dp_arg) {
  const struct types_task_5_data *dp_data = dp_arg;
  int i = dp_data->i;
  int *parts = dp_data->parts;
  parts[i] = i;
}

static void types_task_6(void *dp_arg) {
  const struct types_task_6_data *dp_data = dp_arg;
  int *parts = dp_data->parts;
  int *sum = dp_data->sum;
#line 65
  for (int i = 0; i < 20; i++)
    *sum += parts[i];
}

static void types_task_7(void *dp_arg) {
  const struct types_task_7_data *dp_data = dp_arg;
  int *x = dp_data->x;
  int *sum = dp_data->sum;
#line 68
  *x = *sum;
}

static void types_task_8(void *dp_arg) {
  const struct types_task_8_data *dp_data = dp_arg;
  int *x = dp_data->x;
#define x (*x)
#line 71
  CHECK_EQ(x, 190);
#undef x
}

struct objects_parallel_1_data { int *x; omp_depend_t *object; };
static void objects_parallel_1(void *dp_arg);

struct objects_task_1_data { int i; int *x; };
static void objects_task_1(void *dp_arg);

struct objects_task_2_data { int *x; };
static void objects_task_2(void *dp_arg);

#line 76
static void objects(void) {
  int x = 0;
  omp_depend_t object;
  DP_DEPOBJ(object, DP_DEPEND_OUT, x);
  { /* omp parallel */
    (void)object;
    struct objects_parallel_1_data dp_data = {&x, &object};
    dp_parallel(objects_parallel_1, &dp_data,
        DP_DEFAULT_THREADS | DP_BY_VALUE(dp_data));
  }
  DP_DEPOBJ_KIND(object, 0);
#line 92
}

static void objects_parallel_1(void *dp_arg) {
  const struct objects_parallel_1_data *dp_data = dp_arg;
  int *x = dp_data->x;
  DP_UNUSED omp_depend_t *object = dp_data->object;
  { /* omp single */
    if (dp_single()) {
#line 83
      for (int i = 0; i < 100; i++) {
        { /* omp task depend(depobj : object) */
          dp_task_clauses dp_clauses;
          dp_clauses_begin(&dp_clauses);
          dp_depend_object(&dp_clauses, (*object));
          struct objects_task_1_data dp_data = {i, x};
          dp_spawn_with(objects_task_1, &dp_data, DP_TASK_DATA(dp_data),
              &dp_clauses);
        }
#line 86
      }
      DP_DEPOBJ_KIND((*object), DP_DEPEND_IN);
      { /* omp task depend(depobj : object) */
        dp_task_clauses dp_clauses;
        dp_clauses_begin(&dp_clauses);
        dp_depend_object(&dp_clauses, (*object));
        struct objects_task_2_data dp_data = {x};
        dp_spawn_with(objects_task_2, &dp_data, DP_TASK_DATA(dp_data),
            &dp_clauses);
      }
    }
    dp_barrier();
  }
  dp_drain_tasks();
}

static void objects_task_1(void *dp_arg) {
  const struct objects_task_1_data *dp_data = dp_arg;
  int i = dp_data->i;
  int *x = dp_data->x;
#line 85
  *x = *x == i ? i + 1 : -1;
}

static void objects_task_2(void *dp_arg) {
  const struct objects_task_2_data *dp_data = dp_arg;
  int *x = dp_data->x;
#define x (*x)
#line 89
  CHECK_EQ(x, 100);
#undef x
}

#line 94
static int delivered;

static void *deliver(void *event) {
  delivered++;
  omp_fulfill_event(*(omp_event_handle_t *)event);
  return NULL;
}

struct events_parallel_1_data {
  int *after;
  omp_event_handle_t *event;
  pthread_t *other;
};
static void events_parallel_1(void *dp_arg);

static void events_task_1(void *dp_arg);

struct events_task_2_data { int *after; };
static void events_task_2(void *dp_arg);

#line 102
static void events(int threads) {
  int after = 0;
  omp_event_handle_t event;
  pthread_t other;
  delivered = 0;
  { /* omp parallel num_threads(threads) */
    (void)event;
    struct events_parallel_1_data dp_data = {&after, &event, &other};
    dp_parallel(events_parallel_1, &dp_data,
        dp_threads(threads) | DP_BY_VALUE(dp_data));
  }
#line 120
  pthread_join(other, NULL);
  CHECK_EQ(after, 6000);
}

static void events_parallel_1(void *dp_arg) {
  const struct events_parallel_1_data *dp_data = dp_arg;
  int *after = dp_data->after;
  omp_event_handle_t *event = dp_data->event;
  pthread_t *other = dp_data->other;
  { /* omp masked */
    if (dp_thread_num() == 0) {
      { /* omp task detach(event) depend(out : delivered) */
        dp_task_clauses dp_clauses;
        dp_clauses_begin(&dp_clauses);
        dp_depend(&dp_clauses, DP_DEPEND_OUT, delivered);
        (*event) = dp_task_event(&dp_clauses);
        dp_spawn_with(events_task_1, 0, DP_DEFERRABLE, &dp_clauses);
      }
#line 113
      // More than a task may have waiting, were it not for the event.
      for (int i = 0; i < 6000; i++) {
        { /* omp task depend(inout : delivered) */
          dp_task_clauses dp_clauses;
          dp_clauses_begin(&dp_clauses);
          dp_depend(&dp_clauses, DP_DEPEND_OUT, delivered);
          struct events_task_2_data dp_data = {after};
          dp_spawn_with(events_task_2, &dp_data, DP_TASK_DATA(dp_data),
              &dp_clauses);
        }
#line 117
      }
      pthread_create(&(*other), NULL, deliver, &(*event));
    }
  }
  dp_drain_tasks();
}

static void events_task_1(void *dp_arg) {
  (void)dp_arg;
}

static void events_task_2(void *dp_arg) {
  const struct events_task_2_data *dp_data = dp_arg;
  int *after = dp_data->after;
#line 116
  *after += delivered;
}

struct devices_parallel_1_data { int (*data)[8]; int *go; int *pointer; };
static void devices_parallel_1(void *dp_arg);

struct devices_task_1_data { int *go; };
static void devices_task_1(void *dp_arg);

struct devices_task_2_data { int *pointer; int i; };
static void devices_task_2(void *dp_arg);

struct devices_target_1_data { int *pointer; int i; };
static void devices_target_1(void *dp_arg);

struct devices_target_2_data { int *data; };
static void devices_target_2(void *dp_arg);

#line 124
static void devices(void) {
  int data[8] = {0}, go = 0, *pointer = data;
  { /* omp parallel */
    struct devices_parallel_1_data dp_data = {&data, &go, pointer};
    dp_parallel(devices_parallel_1, &dp_data,
        DP_DEFAULT_THREADS | DP_BY_VALUE(dp_data));
  }
#line 143
  for (int i = 0; i < 8; i++)
    CHECK_EQ(data[i], 2 * i + 2);
}

static void devices_parallel_1(void *dp_arg) {
  const struct devices_parallel_1_data *dp_data = dp_arg;
  int (*data)[8] = dp_data->data;
  int *go = dp_data->go;
  int *pointer = dp_data->pointer;
  { /* omp single */
    if (dp_single()) {
      { /* omp task depend(out : data) */
        dp_task_clauses dp_clauses;
        dp_clauses_begin(&dp_clauses);
        dp_depend(&dp_clauses, DP_DEPEND_OUT, (*data));
        struct devices_task_1_data dp_data = {go};
        dp_spawn_with(devices_task_1, &dp_data, DP_TASK_DATA(dp_data),
            &dp_clauses);
      }
#line 131
      // These are deferred, or the flag would never be raised.
      for (int i = 0; i < 8; i++) {
        { /* omp target nowait depend(inout : data) map(pointer[i : 1]) */
          dp_task_clauses dp_clauses;
          dp_clauses_begin(&dp_clauses);
          dp_depend(&dp_clauses, DP_DEPEND_OUT, (*data));
          struct devices_task_2_data dp_data = {pointer, i};
          dp_spawn_with(devices_task_2, &dp_data, DP_TASK_DATA(dp_data),
              &dp_clauses);
        }
#line 135
      }
      raise_flag(&(*go));
      { /* omp target enter data map(to : data) depend(inout : data) nowait */
        dp_task_clauses dp_clauses;
        dp_clauses_begin(&dp_clauses);
        dp_depend(&dp_clauses, DP_DEPEND_OUT, (*data));
        dp_await_dependences(&dp_clauses);
        dp_offload dp_on = dp_omp_device(DP_HERE, 1, DP_DEFAULT_DEVICE);
        const dp_map dp_maps[] = {DP_OBJECT(DP_TO, (*data))};
        dp_map_enter(&dp_on, dp_maps, 1);
      }
      { /* omp target teams distribute depend(inout : data) */
        dp_task_clauses dp_clauses;
        dp_clauses_begin(&dp_clauses);
        dp_depend(&dp_clauses, DP_DEPEND_OUT, (*data));
        dp_await_dependences(&dp_clauses);
        dp_offload dp_on = dp_omp_device(DP_HERE, 1, DP_DEFAULT_DEVICE);
        const dp_map dp_maps[] = {DP_OBJECT(DP_TO | DP_FROM | DP_IMPLICIT, (*data))};
        dp_map_begin(&dp_on, dp_maps, 1);
        struct devices_target_2_data dp_data = {dp_on_device(&dp_on, (*data))};
        dp_run(&dp_on, devices_target_2, &dp_data, sizeof dp_data,
            dp_teams(DP_ALL_CORES, 0));
        dp_map_end(&dp_on);
      }
      { /* omp target exit data map(from : data) depend(inout : data) nowait */
        dp_task_clauses dp_clauses;
        dp_clauses_begin(&dp_clauses);
        dp_depend(&dp_clauses, DP_DEPEND_OUT, (*data));
        dp_await_dependences(&dp_clauses);
        dp_offload dp_on = dp_omp_device(DP_HERE, 1, DP_DEFAULT_DEVICE);
        const dp_map dp_maps[] = {DP_OBJECT(DP_FROM, (*data))};
        dp_map_exit(&dp_on, dp_maps, 1);
      }
    }
    dp_barrier();
  }
  dp_drain_tasks();
}

static void devices_task_1(void *dp_arg) {
  const struct devices_task_1_data *dp_data = dp_arg;
  int *go = dp_data->go;
#line 130
  await(&(*go), 1);
}

static void devices_task_2(void *dp_arg) {
  const struct devices_task_2_data *dp_data = dp_arg;
  int *pointer = dp_data->pointer;
  int i = dp_data->i;
  { /* omp target */
    dp_offload dp_on = dp_omp_device(DP_HERE, 1, DP_DEFAULT_DEVICE);
    const dp_map dp_maps[] = {DP_SECTION(DP_TO | DP_FROM, pointer, i, 1)};
    dp_map_begin(&dp_on, dp_maps, 1);
    struct devices_target_1_data dp_data = {dp_on_device(&dp_on, pointer),
        i};
    dp_run(&dp_on, devices_target_1, &dp_data, sizeof dp_data,
        dp_teams(1, 0));
    dp_map_end(&dp_on);
  }
}

static void devices_target_1(void *dp_arg) {
  const struct devices_target_1_data *dp_data = dp_arg;
  int *pointer = dp_data->pointer;
  int i = dp_data->i;
#line 134
  pointer[i] = i + 1;
}

static void devices_target_2(void *dp_arg) {
  const struct devices_target_2_data *dp_data = dp_arg;
  int *data = dp_data->data;
#line 139
  dp_range dp_mine = dp_gang_range(0, 8);
#line 139
  for (int i = (int)dp_mine.begin; i < (int)dp_mine.end; i++)
    data[i] *= 2;
}

#line 147
int main(void) {
  wavefront();
  types();
  objects();
  events(1);
  events(3);
  devices();
  return finish();
}
