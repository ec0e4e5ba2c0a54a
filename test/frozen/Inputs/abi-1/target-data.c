// Data regions, reference counts, `update` and the modifiers of `map`.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// DEVICES: host separate

#include <depragma/rt.h>
DP_TRANSLATED_FOR(DP_OPENMP | DP_OPENACC);

#line 5
#include "Inputs/device.h"

struct add_target_1_data { int *a; int amount; unsigned long *who; };
static void add_target_1(void *dp_arg);

#line 7
static void add(int *a, int amount) {
  { /* omp target teams distribute parallel for map(present, alloc : a[:N]) */
    dp_offload dp_on = dp_omp_device(DP_HERE, 1, DP_DEFAULT_DEVICE);
    const dp_map dp_maps[] = {
      DP_SECTION(DP_PRESENT, a, 0, N),
      DP_OBJECT(DP_TO | DP_FROM | DP_IMPLICIT, who),
    };
    dp_map_begin(&dp_on, dp_maps, 2);
    struct add_target_1_data dp_data = {dp_on_device(&dp_on, a), amount,
        dp_on_device(&dp_on, who)};
    dp_run(&dp_on, add_target_1, &dp_data, sizeof dp_data,
        dp_teams_of(DP_ONE_TEAM_BY_DEFAULT, 0, DP_DEFAULT_THREADS));
    dp_map_end(&dp_on);
  }
#line 11
  CHECK_SPREAD();
}

static void add_target_1(void *dp_arg) {
  const struct add_target_1_data *dp_data = dp_arg;
  int *a = dp_data->a;
  int amount = dp_data->amount;
  unsigned long *who = dp_data->who;
#line 9
  dp_range dp_ours = dp_gang_range(0, N);
  dp_range dp_mine = dp_static_range(dp_ours.begin, dp_ours.end);
#line 9
  for (int i = (int)dp_mine.begin; i < (int)dp_mine.end; i++)
    a[i] += amount, who[i] = thread_id();
}

struct main_target_1_data { int *a; int *fresh; int *seen; };
static void main_target_1(void *dp_arg);

struct main_target_2_data { int *a; int *seen; };
static void main_target_2(void *dp_arg);

struct main_target_3_data { int *a; int *seen; };
static void main_target_3(void *dp_arg);

struct main_target_4_data { int *a; };
static void main_target_4(void *dp_arg);

#line 14
int main(void) {
  int a[N] = {0}, fresh[4] = {0}, seen = 0, device = omp_get_default_device();
  { /* omp target data map(a) map(alloc : fresh) */
    dp_offload dp_on = dp_omp_device(DP_HERE, 1, DP_DEFAULT_DEVICE);
    const dp_map dp_maps[] = {
      DP_OBJECT(DP_TO | DP_FROM, a),
      DP_OBJECT(DP_ALLOC, fresh),
    };
    dp_map_begin(&dp_on, dp_maps, 2);
#line 18
    add(a, 1);
    CHECK_BY_DEVICE(a[0], 1, 0);
    { /* omp target update from(a[0 : 2]) */
      dp_offload dp_on = dp_omp_device(DP_HERE, 1, DP_DEFAULT_DEVICE);
      const dp_map dp_maps[] = {DP_SECTION(DP_FROM | DP_IF_PRESENT, a, 0, 2)};
      dp_map_update(&dp_on, dp_maps, 1);
    }
#line 21
    CHECK_EQ(a[1], 1);
    CHECK_BY_DEVICE(a[2], 1, 0);
    a[0] = 10;
    { /* omp target map(to : a) map(from : seen) */
      dp_offload dp_on = dp_omp_device(DP_HERE, 1, DP_DEFAULT_DEVICE);
      const dp_map dp_maps[] = {
        DP_OBJECT(DP_TO, a),
        DP_OBJECT(DP_FROM, seen),
        DP_OBJECT(DP_TO | DP_FROM | DP_IMPLICIT, fresh),
      };
      dp_map_begin(&dp_on, dp_maps, 3);
      struct main_target_1_data dp_data = {dp_on_device(&dp_on, a),
          dp_on_device(&dp_on, fresh), dp_on_device(&dp_on, &seen)};
      dp_run(&dp_on, main_target_1, &dp_data, sizeof dp_data,
          dp_teams(1, 0));
      dp_map_end(&dp_on);
    }
#line 26
    if (!is_gpu()) // Its fresh memory may hold anything.
      CHECK_BY_DEVICE(seen, 10, 0);
    { /* omp target map(always, close, to : a[0 : 1]) map(from : seen) */
      dp_offload dp_on = dp_omp_device(DP_HERE, 1, DP_DEFAULT_DEVICE);
      const dp_map dp_maps[] = {
        DP_SECTION(DP_TO | DP_ALWAYS, a, 0, 1),
        DP_OBJECT(DP_FROM, seen),
      };
      dp_map_begin(&dp_on, dp_maps, 2);
      struct main_target_2_data dp_data = {dp_on_device(&dp_on, a),
          dp_on_device(&dp_on, &seen)};
      dp_run(&dp_on, main_target_2, &dp_data, sizeof dp_data,
          dp_teams(1, 0));
      dp_map_end(&dp_on);
    }
#line 30
    CHECK_EQ(seen, 10);
    a[0] = 1;
    { /* omp target update to(a[:1]) device(device) */
      dp_offload dp_on = dp_omp_device(DP_HERE, 1, device);
      const dp_map dp_maps[] = {DP_SECTION(DP_TO | DP_IF_PRESENT, a, 0, 1)};
      dp_map_update(&dp_on, dp_maps, 1);
    }
    dp_map_end(&dp_on);
  }
#line 34
  CHECK_EACH(a, N, 1);

  { /* omp target enter data map(to : a) */
    (void)a;
    dp_offload dp_on = dp_omp_device(DP_HERE, 1, DP_DEFAULT_DEVICE);
    const dp_map dp_maps[] = {DP_OBJECT(DP_TO, a)};
    dp_map_enter(&dp_on, dp_maps, 1);
  }
  { /* omp target enter data map(alloc : a) */
    (void)a;
    dp_offload dp_on = dp_omp_device(DP_HERE, 1, DP_DEFAULT_DEVICE);
    const dp_map dp_maps[] = {DP_OBJECT(DP_ALLOC, a)};
    dp_map_enter(&dp_on, dp_maps, 1);
  }
  { /* omp target enter data map(alloc : a) */
    (void)a;
    dp_offload dp_on = dp_omp_device(DP_HERE, 1, DP_DEFAULT_DEVICE);
    const dp_map dp_maps[] = {DP_OBJECT(DP_ALLOC, a)};
    dp_map_enter(&dp_on, dp_maps, 1);
  }
#line 39
  add(a, 2);
  { /* omp target exit data map(release : a) */
    (void)a;
    dp_offload dp_on = dp_omp_device(DP_HERE, 1, DP_DEFAULT_DEVICE);
    const dp_map dp_maps[] = {DP_OBJECT(DP_ALLOC, a)};
    dp_map_exit(&dp_on, dp_maps, 1);
  }
  { /* omp target exit data map(from : a) */
    (void)a;
    dp_offload dp_on = dp_omp_device(DP_HERE, 1, DP_DEFAULT_DEVICE);
    const dp_map dp_maps[] = {DP_OBJECT(DP_FROM, a)};
    dp_map_exit(&dp_on, dp_maps, 1);
  }
#line 42
  CHECK_BY_DEVICE(a[0], 3, 1);
  { /* omp target exit data map(from : a) */
    (void)a;
    dp_offload dp_on = dp_omp_device(DP_HERE, 1, DP_DEFAULT_DEVICE);
    const dp_map dp_maps[] = {DP_OBJECT(DP_FROM, a)};
    dp_map_exit(&dp_on, dp_maps, 1);
  }
#line 44
  CHECK_EACH(a, N, 3);

  { /* omp target enter data map(to : a) */
    (void)a;
    dp_offload dp_on = dp_omp_device(DP_HERE, 1, DP_DEFAULT_DEVICE);
    const dp_map dp_maps[] = {DP_OBJECT(DP_TO, a)};
    dp_map_enter(&dp_on, dp_maps, 1);
  }
  { /* omp target enter data map(to : a) */
    (void)a;
    dp_offload dp_on = dp_omp_device(DP_HERE, 1, DP_DEFAULT_DEVICE);
    const dp_map dp_maps[] = {DP_OBJECT(DP_TO, a)};
    dp_map_enter(&dp_on, dp_maps, 1);
  }
  { /* omp target if(seen < 0) map(from : seen) */
    dp_offload dp_on = dp_omp_device(DP_HERE, (seen < 0) ? 1 : 0, DP_DEFAULT_DEVICE);
    const dp_map dp_maps[] = {
      DP_OBJECT(DP_FROM, seen),
      DP_OBJECT(DP_TO | DP_FROM | DP_IMPLICIT, a),
    };
    dp_map_begin(&dp_on, dp_maps, 2);
    struct main_target_3_data dp_data = {dp_on_device(&dp_on, a),
        dp_on_device(&dp_on, &seen)};
    dp_run(&dp_on, main_target_3, &dp_data, sizeof dp_data,
        dp_teams(1, 0));
    dp_map_end(&dp_on);
  }
#line 50
  CHECK(a[0] == 4 && seen == 1);
  { /* omp target device(omp_get_initial_device()) */
    dp_offload dp_on = dp_omp_device(DP_HERE, 1, omp_get_initial_device());
    const dp_map dp_maps[] = {DP_OBJECT(DP_TO | DP_FROM | DP_IMPLICIT, a)};
    dp_map_begin(&dp_on, dp_maps, 1);
    struct main_target_4_data dp_data = {dp_on_device(&dp_on, a)};
    dp_run(&dp_on, main_target_4, &dp_data, sizeof dp_data,
        dp_teams(1, 0));
    dp_map_end(&dp_on);
  }
#line 53
  CHECK_EQ(a[0], 5);
  { /* omp target exit data map(delete : a) */
    (void)a;
    dp_offload dp_on = dp_omp_device(DP_HERE, 1, DP_DEFAULT_DEVICE);
    const dp_map dp_maps[] = {DP_OBJECT(DP_FINALIZE, a)};
    dp_map_exit(&dp_on, dp_maps, 1);
  }
#line 55
  CHECK_BY_DEVICE(omp_target_is_present(a, device), 1, 0);
  return finish();
}

static void main_target_1(void *dp_arg) {
  const struct main_target_1_data *dp_data = dp_arg;
  int *a = dp_data->a;
  int *fresh = dp_data->fresh;
  int *seen = dp_data->seen;
#line 25
  *seen = a[0] + fresh[0];
}

static void main_target_2(void *dp_arg) {
  const struct main_target_2_data *dp_data = dp_arg;
  int *a = dp_data->a;
  int *seen = dp_data->seen;
#line 29
  *seen = a[0];
}

static void main_target_3(void *dp_arg) {
  const struct main_target_3_data *dp_data = dp_arg;
  int *a = dp_data->a;
  int *seen = dp_data->seen;
#line 49
  a[0] = 4, *seen = omp_is_initial_device();
}

static void main_target_4(void *dp_arg) {
  const struct main_target_4_data *dp_data = dp_arg;
  int *a = dp_data->a;
#line 52
  a[0] = 5;
}
