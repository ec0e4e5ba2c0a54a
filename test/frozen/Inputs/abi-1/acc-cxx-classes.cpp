// A container that keeps itself on the device, through `this`.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// FLAGS: -fopenacc
// DEVICES: host separate

#include <depragma/rt.h>
DP_TRANSLATED_FOR(DP_OPENMP | DP_OPENACC);

#line 6
#include "Inputs/device.h"

template <class T> class Field {
public:
  explicit Field(int count) : count(count), values(new T[count]()) {
    { /* acc enter data copyin(this[0 : 1], values[0 : count]) */
      dp_offload dp_on = dp_acc_device(DP_HERE, 1, DP_SYNC);
      const dp_map dp_maps[] = {
        DP_SECTION(DP_TO, this, 0, 1),
        DP_ATTACHED(DP_TO, values, 0, count),
      };
      dp_map_enter(&dp_on, dp_maps, 2);
    }
#line 12
  }
  Field(const Field &) = delete;
  ~Field() {
    { /* acc exit data delete(values[0 : count], this[0 : 1]) */
      dp_offload dp_on = dp_acc_device(DP_HERE, 1, DP_SYNC);
      const dp_map dp_maps[] = {
        DP_ATTACHED(DP_ALLOC, values, 0, count),
        DP_SECTION(DP_ALLOC, this, 0, 1),
      };
      dp_map_exit(&dp_on, dp_maps, 2);
    }
#line 16
    delete[] values;
  }
  /* acc routine seq */
  T &operator[](int i) const { return values[i]; }
  void fetch() {
    { /* acc update self(values[0 : count]) */
      dp_offload dp_on = dp_acc_device(DP_HERE, 1, DP_SYNC);
      const dp_map dp_maps[] = {DP_SECTION(DP_FROM, values, 0, count)};
      dp_map_update(&dp_on, dp_maps, 1);
    }
#line 22
  }
  void shift(T);
  void ramp() {
    { /* acc parallel loop present(this[0 : 1]) */
      auto &dp_count_outer = count;
      auto ramp_parallel_1 = [&](unsigned long (&who)[96],
          decltype(dp_count_outer) count, DP_UNUSED decltype(this) dp_this) {
#line 26
        dp_range dp_mine = dp_gang_range(0, count);
#line 26
        for (int i = (int)dp_mine.begin; i < (int)dp_mine.end; i++)
          (*dp_this)[i] = dp_this->step() * i, who[i] = thread_id();
      };
      dp_offload dp_on = dp_acc_device(DP_HERE, 1, DP_SYNC);
      const dp_map dp_maps[] = {
        DP_SECTION(DP_PRESENT, this, 0, 1),
        DP_OBJECT(DP_TO | DP_FROM | DP_IMPLICIT, who),
        DP_SECTION(DP_TO | DP_FROM | DP_IMPLICIT, this, 0, 1),
      };
      dp_map_begin(&dp_on, dp_maps, 3);
      dp_run(&dp_on, ramp_parallel_1, dp_gangs(DP_ALL_CORES),
          depragma::mapped(&dp_on, who), depragma::mapped(&dp_on, count),
          dp_on_device(&dp_on, this));
      dp_map_end(&dp_on);
    }
#line 28
  }
  T sum() const {
    T total = 0;
    { /* acc parallel loop reduction(+ : total) present(values[0 : count]) */
      auto &dp_count_outer = count;
      auto sum_parallel_1 = [&](decltype(total) &dp_total_original,
          decltype(values) values, decltype(dp_count_outer) count) {
        depragma::private_t<decltype(total)> total = depragma::initial<depragma::add>(dp_total_original);
#line 32
        dp_range dp_mine = dp_gang_range(0, count);
#line 32
        for (int i = (int)dp_mine.begin; i < (int)dp_mine.end; i++)
          total += values[i];
        depragma::gang_reduce<depragma::add>(dp_total_original, total);
      };
      dp_offload dp_on = dp_acc_device(DP_HERE, 1, DP_SYNC);
      const dp_map dp_maps[] = {
        DP_ATTACHED(DP_PRESENT, values, 0, count),
        DP_OBJECT(DP_TO | DP_FROM | DP_IMPLICIT, total),
        DP_MEMBER(DP_TO | DP_IMPLICIT, this, count),
      };
      dp_map_begin(&dp_on, dp_maps, 3);
      dp_run(&dp_on, sum_parallel_1, dp_gangs(DP_ALL_CORES),
          depragma::mapped(&dp_on, total), dp_on_device(&dp_on, values),
          depragma::mapped(&dp_on, count));
      dp_map_end(&dp_on);
    }
#line 34
    return total;
  }

private:
  T step() const { return count / 48; }
  int count;
  T *values;
};

template <class U> void Field<U>::shift(U amount) {
  { /* acc parallel loop present(values[0 : count]) */
    auto &dp_count_outer = count;
    auto shift_parallel_1 = [&](decltype(values) values,
        decltype(dp_count_outer) count,
        DP_UNUSED depragma::argument_t<decltype((amount))> amount) {
#line 45
      dp_range dp_mine = dp_gang_range(0, count);
#line 45
      for (int i = (int)dp_mine.begin; i < (int)dp_mine.end; i++)
        values[i] += amount;
    };
    dp_offload dp_on = dp_acc_device(DP_HERE, 1, DP_SYNC);
    const dp_map dp_maps[] = {
      DP_ATTACHED(DP_PRESENT, values, 0, count),
      DP_MEMBER(DP_TO | DP_IMPLICIT, this, count),
      depragma::implicit_map(amount, "amount", DP_TO | DP_FROM | DP_IMPLICIT),
    };
    dp_map_begin(&dp_on, dp_maps, 3);
    dp_run(&dp_on, shift_parallel_1, dp_gangs(DP_ALL_CORES),
        dp_on_device(&dp_on, values), depragma::mapped(&dp_on, count),
        depragma::argument(&dp_on, amount));
    dp_map_end(&dp_on);
  }
#line 47
}

template <class T> void add(Field<T> &to, const Field<T> &from) {
  { /* acc parallel loop present(to, from) */
    auto add_parallel_1 = [&](DP_UNUSED depragma::argument_t<decltype((to))> to,
        DP_UNUSED depragma::argument_t<decltype((from))> from) {
#line 51
      dp_range dp_mine = dp_gang_range(0, N);
#line 51
      for (int i = (int)dp_mine.begin; i < (int)dp_mine.end; i++)
        to[i] += from[i];
    };
    dp_offload dp_on = dp_acc_device(DP_HERE, 1, DP_SYNC);
    const dp_map dp_maps[] = {
      depragma::map_or_pointee(to, "to", DP_PRESENT),
      depragma::map_or_pointee(from, "from", DP_PRESENT),
    };
    dp_map_begin(&dp_on, dp_maps, 2);
    dp_run(&dp_on, add_parallel_1, dp_gangs(DP_ALL_CORES),
        depragma::argument(&dp_on, to), depragma::argument(&dp_on, from));
    dp_map_end(&dp_on);
  }
#line 53
}

struct Counter {
  int hits[N] = {}, step = 2, launches = 0;
  void run();
};

void Counter::run() {
  { /* acc kernels */
    auto &dp_hits_outer = hits;
    auto &dp_step_outer = step;
    auto &dp_launches_outer = launches;
    auto run_kernels_1 = [&](unsigned long (&who)[96],
        decltype(dp_hits_outer) hits, decltype(dp_step_outer) step,
        decltype(dp_launches_outer) launches) {
#line 63
      launches++;
      { /* a loop with independent iterations */
        auto run_loop_1 = [&]() {
#line 64
          dp_range dp_mine = dp_static_range(0, N);
#line 64
          for (int i = (int)dp_mine.begin; i < (int)dp_mine.end; i++)
            hits[i] += step, who[i] = thread_id();
        };
        const int dp_if =
          2147483647 >= (dp_index)N &&
          DP_APART(who, 0, (dp_index)N - 1, &step, 0, 0) &&
          DP_APART(hits, 0, (dp_index)N - 1, who, 0, (dp_index)N - 1);
        dp_parallel(run_loop_1, (dp_if ? DP_DEFAULT_THREADS : DP_ONE_THREAD));
      }
    };
    dp_offload dp_on = dp_acc_device(DP_HERE, 1, DP_SYNC);
    const dp_map dp_maps[] = {
      DP_MEMBER(DP_TO | DP_FROM | DP_IMPLICIT, this, launches),
      DP_MEMBER(DP_TO | DP_FROM | DP_IMPLICIT, this, hits),
      DP_MEMBER(DP_TO | DP_IMPLICIT, this, step),
      DP_OBJECT(DP_TO | DP_FROM | DP_IMPLICIT, who),
    };
    dp_map_begin(&dp_on, dp_maps, 4);
    dp_run(&dp_on, run_kernels_1, dp_gangs(1),
        depragma::mapped(&dp_on, who), depragma::mapped(&dp_on, hits),
        depragma::mapped(&dp_on, step), depragma::mapped(&dp_on, launches));
    dp_map_end(&dp_on);
  }
#line 67
}

int main() {
  Field<double> a(N), b(N);
  a.ramp();
  CHECK_SPREAD();
  add(b, a);
  add(b, a);
  CHECK_HEAP_BY_DEVICE(b[3], 12, 0);
  CHECK_EQ(b.sum(), 2 * N * (N - 1));
  b.fetch();
  CHECK_EACH(b, N, 4 * at);
  b.shift(2);
  CHECK_EQ(b.sum(), 2 * N * N);

  Counter counter;
  counter.run();
  CHECK_SPREAD();
  CHECK(counter.launches == 1 && counter.hits[N - 1] == 2);
  return finish();
}
