// Members, references, templates and lambdas in `target` regions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// FLAGS: -std=c++17
// DEVICES: host separate

#include <depragma/rt.h>
DP_TRANSLATED_FOR(DP_OPENMP | DP_OPENACC);
#include <depragma/rt/instance.h>
DP_DECLARE_LAUNCHER(ramp_target_1_cuda_bcd8b2cf6e);
DP_DECLARE_LAUNCHER(sum_target_1_cuda_376c02f99f);
DP_DECLARE_LAUNCHER(assign_target_1_cuda_5d043dac02);
DP_DECLARE_LAUNCHER(bump_target_1_cuda_c9438ae55d);
DP_DECLARE_LAUNCHER(main_target_1_cuda_3b98027b90);

#line 6
#include "Inputs/device.h"

template <class T> struct Vector {
  T *values = new T[N]();
  T step = 2;
  Vector() {
    { /* omp target enter data map(to : this[0 : 1], values[0 : N]) */
      dp_offload dp_on = dp_omp_device(DP_HERE, 1, DP_DEFAULT_DEVICE);
      const dp_map dp_maps[] = {
        DP_SECTION(DP_TO, this, 0, 1),
        DP_ATTACHED(DP_TO, values, 0, N),
      };
      dp_map_enter(&dp_on, dp_maps, 2);
    }
#line 13
  }
  ~Vector() {
    { /* omp target exit data map(release : values[0 : N], this[0 : 1]) */
      dp_offload dp_on = dp_omp_device(DP_HERE, 1, DP_DEFAULT_DEVICE);
      const dp_map dp_maps[] = {
        DP_ATTACHED(DP_ALLOC, values, 0, N),
        DP_SECTION(DP_ALLOC, this, 0, 1),
      };
      dp_map_exit(&dp_on, dp_maps, 2);
    }
#line 16
    delete[] values;
  }
  T at(int i) const { return values[i]; }
  void ramp() {
    { /* omp target teams distribute parallel for */
      auto ramp_target_1 = [&](decltype(values) values,
          unsigned long (&who)[96],
          DP_UNUSED depragma::argument_t<decltype((step))> step) {
#line 21
        dp_range dp_ours = dp_gang_range(0, N);
        dp_range dp_mine = dp_static_range(dp_ours.begin, dp_ours.end);
#line 21
        for (int i = (int)dp_mine.begin; i < (int)dp_mine.end; i++)
          values[i] = step * i, who[i] = thread_id();
      };
      dp_offload dp_on = dp_omp_device(DP_HERE, 1, DP_DEFAULT_DEVICE);
      const dp_map dp_maps[] = {
        DP_OBJECT(DP_TO | DP_FROM | DP_IMPLICIT, who),
        DP_SECTION(DP_TO | DP_FROM | DP_IMPLICIT, this, 0, 1),
      };
      dp_map_begin(&dp_on, dp_maps, 2);
      const dp_grid dp_shape = dp_teams_of(DP_ONE_TEAM_BY_DEFAULT, 0, DP_DEFAULT_THREADS);
      const dp_host_variable dp_variables[] = {
          DP_NUMBER((depragma::key_of(1, depragma::type_key<Vector>()))),
              DP_VARIABLE(values), DP_VARIABLE(step), DP_VARIABLE(who)};
      if (!dp_cuda_run(&dp_on, ramp_target_1_cuda_bcd8b2cf6e, dp_variables, 4, dp_shape)) {
        dp_run(&dp_on, ramp_target_1, dp_shape, dp_on_device(&dp_on, values),
            depragma::mapped(&dp_on, who), depragma::argument(&dp_on, step));
      }
      dp_map_end(&dp_on);
    }
#line 23
  }
  T sum() const {
    T total = 0;
    { /* omp target teams loop reduction(+ : total) */
      auto sum_target_1 = [&](decltype(total) &dp_total_original,
          DP_UNUSED decltype(this) dp_this) {
        depragma::private_t<decltype(total)> total = depragma::initial<depragma::add>(dp_total_original);
#line 27
        dp_range dp_mine = dp_gang_range(0, N);
#line 27
        for (int i = (int)dp_mine.begin; i < (int)dp_mine.end; i++)
          total += dp_this->at(i);
        depragma::gang_reduce<depragma::add>(dp_total_original, total);
      };
      dp_offload dp_on = dp_omp_device(DP_HERE, 1, DP_DEFAULT_DEVICE);
      const dp_map dp_maps[] = {
        DP_OBJECT(DP_TO | DP_FROM | DP_IMPLICIT, total),
        DP_SECTION(DP_TO | DP_IMPLICIT, this, 0, 1),
      };
      dp_map_begin(&dp_on, dp_maps, 2);
      const dp_grid dp_shape = dp_teams(DP_ALL_CORES, 0);
      const dp_host_variable dp_variables[] = {
          DP_NUMBER((depragma::key_of(1, depragma::type_key<Vector>()))),
              DP_VARIABLE(*this), DP_VARIABLE(total)};
      if (!dp_cuda_run(&dp_on, sum_target_1_cuda_376c02f99f, dp_variables, 3, dp_shape)) {
        dp_run(&dp_on, sum_target_1, dp_shape,
            depragma::mapped(&dp_on, total), dp_on_device(&dp_on, this));
      }
      dp_map_end(&dp_on);
    }
#line 29
    return total;
  }
};

template <class T> void assign(T &to, T from) {
  { /* omp target map(from : to) */
    auto assign_target_1 = [&](decltype(to) &to,
        DP_UNUSED depragma::argument_t<decltype((from))> from) {
#line 35
      to = from;
    };
    dp_offload dp_on = dp_omp_device(DP_HERE, 1, DP_DEFAULT_DEVICE);
    const dp_map dp_maps[] = {
      DP_OBJECT(DP_FROM, to),
      depragma::implicit_map(from, "from", DP_TO | DP_FROM | DP_IMPLICIT),
    };
    dp_map_begin(&dp_on, dp_maps, 2);
    const dp_grid dp_shape = dp_teams(1, 0);
    const dp_host_variable dp_variables[] = {
        DP_NUMBER((depragma::key_of(1, depragma::type_key<T>()))),
            DP_VARIABLE(to), DP_VARIABLE(from)};
    if (!dp_cuda_run(&dp_on, assign_target_1_cuda_5d043dac02, dp_variables, 3, dp_shape)) {
      dp_run(&dp_on, assign_target_1, dp_shape,
          depragma::mapped(&dp_on, to), depragma::argument(&dp_on, from));
    }
    dp_map_end(&dp_on);
  }
#line 36
}

static void bump(int &scalar, int (&array)[2]) {
  { /* omp target */
    auto bump_target_1 = [&](DP_UNUSED int scalar, int (&array)[2]) {
#line 40
      array[1] = ++scalar;
    };
    dp_offload dp_on = dp_omp_device(DP_HERE, 1, DP_DEFAULT_DEVICE);
    const dp_map dp_maps[] = {DP_OBJECT(DP_TO | DP_FROM | DP_IMPLICIT, array)};
    dp_map_begin(&dp_on, dp_maps, 1);
    const dp_grid dp_shape = dp_teams(1, 0);
    const dp_host_variable dp_variables[] = {
        DP_VARIABLE(array), DP_VARIABLE(scalar)};
    if (!dp_cuda_run(&dp_on, bump_target_1_cuda_c9438ae55d, dp_variables, 2, dp_shape)) {
      dp_run(&dp_on, bump_target_1, dp_shape, scalar,
          depragma::mapped(&dp_on, array));
    }
    dp_map_end(&dp_on);
  }
#line 41
}

int main() {
  Vector<long> v;
  v.ramp();
  CHECK_SPREAD();
  CHECK_HEAP_BY_DEVICE(v.at(3), 6, 0);
  CHECK_EQ(v.sum(), N * (N - 1));

  struct Point {
    int x, y;
  } point = {0, 0};
  int scalar = 0, array[2] = {};
  assign(point, Point{1, 2});
  assign(scalar, 4);
  bump(scalar, array);
  CHECK(point.y == 2 && scalar == 4 && array[1] == 5);

  int out[N];
  auto line = [slope = 3](int i) { return slope * i; };
  [&] {
    { /* omp target teams distribute map(from : out) */
      auto &dp_out_outer = out;
      auto &dp_line_outer = line;
      auto main_target_1 = [&](int scalar, unsigned long (&who)[96],
          decltype(dp_out_outer) out, decltype(dp_line_outer) line) {
#line 63
        dp_range dp_mine = dp_gang_range(0, N);
#line 63
        for (int i = (int)dp_mine.begin; i < (int)dp_mine.end; i++)
          out[i] = line(i) + scalar, who[i] = thread_id();
      };
      dp_offload dp_on = dp_omp_device(DP_HERE, 1, DP_DEFAULT_DEVICE);
      const dp_map dp_maps[] = {
        DP_OBJECT(DP_FROM, out),
        DP_OBJECT(DP_TO | DP_FROM | DP_IMPLICIT, line),
        DP_OBJECT(DP_TO | DP_FROM | DP_IMPLICIT, who),
      };
      dp_map_begin(&dp_on, dp_maps, 3);
      const dp_grid dp_shape = dp_teams(DP_ALL_CORES, 0);
      const dp_host_variable dp_variables[] = {
          DP_VARIABLE(out), DP_VARIABLE(line), DP_VARIABLE(scalar),
              DP_VARIABLE(who)};
      if (!dp_cuda_run(&dp_on, main_target_1_cuda_3b98027b90, dp_variables, 4, dp_shape)) {
        dp_run(&dp_on, main_target_1, dp_shape, scalar,
            depragma::mapped(&dp_on, who), depragma::mapped(&dp_on, out),
            depragma::mapped(&dp_on, line));
      }
      dp_map_end(&dp_on);
    }
#line 65
  }();
  CHECK_SPREAD();
  CHECK_EACH(out, N, 3 * at + 4);
  return finish();
}
