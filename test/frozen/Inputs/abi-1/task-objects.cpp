// Tasks copy objects once, when they are created, and destroy each copy.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// THREADS: 2 64
// FLAGS: -std=c++11

#include <depragma/rt.h>
DP_TRANSLATED_FOR(DP_OPENMP | DP_OPENACC);

#line 6
#include "Inputs/check.h"
#include "Inputs/tasks.h"

static int alive, copies;

struct Job {
  int id;
  const Job *self = this;
  char padding[300];

  explicit Job(int id = 0) : id(id) { raise_flag(&alive); }
  Job(const Job &other) : Job(other.id) { raise_flag(&copies); }
  Job &operator=(const Job &other) { return id = other.id, *this; }
  ~Job() { __atomic_fetch_sub(&alive, 1, __ATOMIC_RELAXED), id = -1; }
  int value() const { return self == this ? id : -1; }
};
/* omp declare reduction(+ : Job : omp_out.id += omp_in.id) */
namespace {
struct declared_reduction {
  using dp_reduced = Job;
  using type DP_UNUSED = dp_reduced;
  DP_UNUSED static void combine(dp_reduced &omp_out, DP_UNUSED dp_reduced &omp_in) {
    omp_out.id += omp_in.id;
  }
  DP_UNUSED static dp_reduced initial(DP_UNUSED dp_reduced &omp_orig) {
    dp_reduced omp_priv = dp_reduced();
    return omp_priv;
  }
};
} // namespace

#line 24
static int seen[600];

template <class Type> static void submit(const Type &given, int slot) {
  Type several[2] = {Type(1), Type(2)};
  { /* omp task */
    auto submit_task_1 = [&](int slot, DP_UNUSED decltype(given) &given,
        DP_UNUSED decltype(several) &several) {
#line 29
      seen[slot] = given.value() + several[1].value();
    };
    dp_spawn(submit_task_1, DP_DEFERRABLE, slot, depragma::keep(given),
        depragma::keep(several));
  }
#line 30
  several[1].id = -9;
}

struct Tree {
  long visits = 0;

  template <class Count> Count size(Count depth) {
    Count left = 0, right = 0;
    if (depth == 0)
      return 1;
    { /* omp task shared(left) */
      auto size_task_1 = [&](DP_UNUSED decltype(depth) &depth) {
#line 41
        left = size(depth - 1);
      };
      dp_spawn(size_task_1, DP_DEFERRABLE, depragma::keep(depth));
    }
    { /* omp task shared(right) depend(out : right) */
      auto size_task_2 = [&](DP_UNUSED decltype(depth) &depth) {
#line 44
        right = size(depth - 1);
#line 46
        DP_ATOMIC_UPDATE(visits, +, 1, DP_RELAXED);
      };
      dp_task_clauses dp_clauses;
      dp_clauses_begin(&dp_clauses);
      dp_depend(&dp_clauses, DP_DEPEND_OUT, right);
      dp_spawn_closure(size_task_2, DP_DEFERRABLE, &dp_clauses,
          depragma::keep(depth));
    }
    dp_taskwait();
#line 49
    return left + right;
  }
};

int main() {
  Tree tree;
  int arrived = 0, bins[4] = {0}, *some = bins;
  { /* omp parallel */
    auto main_parallel_1 = [&](int *some) {
      { /* omp single */
        if (dp_single()) {
#line 58
          {
            auto meet = [&] {
              {
                if (__builtin_is_constant_evaluated()) {
#line 61
                  {
                    note_thread();
                    raise_flag(&arrived);
                    await(&arrived, 2);
                  }
                } else { /* omp task */
                  auto main_task_1 = [&]() {
#line 62
                    note_thread();
                    raise_flag(&arrived);
                    await(&arrived, 2);
                  };
                  dp_spawn(main_task_1, DP_DEFERRABLE);
                }
              }
#line 66
            };
            meet();
            meet();
            dp_taskwait();
            for (int i = 0; i < 600; i++)
              submit(Job(i), i);
            dp_taskwait();
            CHECK_EQ(copies, 3 * 600);
            CHECK_EQ(tree.size(10L) + tree.visits, 1024 + 1023);

            Job start(3), sum(1);
            { /* omp taskloop firstprivate(start) lastprivate(start) num_tasks(10) reduction(+ : sum, some[1 : 2]) */
              Job dp_sum_partial = depragma::initial<declared_reduction>(sum);
              dp_task_reduction dp_sum_partial_record;
              dp_reduction_begin(&dp_sum_partial_record, DP_ADDRESS(sum), 0,
                  DP_ADDRESS(sum), DP_ADDRESS(dp_sum_partial), sizeof dp_sum_partial);
              depragma::private_array<depragma::add, int> dp_some_partial_copy(&some[1], (dp_size)2);
              DP_UNUSED __typeof__(&some[0]) dp_some_partial = (__typeof__(&some[0]))dp_rebase(dp_some_partial_copy.data(), &some[1], &some[0]);
              dp_task_reduction dp_some_partial_record;
              dp_reduction_begin(&dp_some_partial_record, DP_ADDRESS(some[0]), 0,
                  dp_some_partial_copy.original(), dp_some_partial_copy.data(), dp_some_partial_copy.bytes());
              dp_taskgroup_begin();
              { /* omp taskloop */
                auto &dp_start_original = start;
                auto &dp_sum_original = *DP_REDUCED(__builtin_addressof(sum));
                auto main_taskloop_1 = [&](DP_UNUSED decltype(start) &dp_start_kept,
                    int *dp_some_original) {
                  Job start(dp_start_kept);
                  Job sum = depragma::initial<declared_reduction>(dp_sum_original);
                  depragma::private_array<depragma::add, int> dp_some_copy(&dp_some_original[1], (dp_size)2);
                  DP_UNUSED __typeof__(&dp_some_original[0]) some = (__typeof__(&dp_some_original[0]))dp_rebase(dp_some_copy.data(), &dp_some_original[1], &dp_some_original[0]);
#line 79
                  dp_range dp_mine = dp_taskloop_range(0, 100);
#line 79
                  for (int i = (int)dp_mine.begin; i < (int)dp_mine.end; i++) {
                    sum.id += start.id++;
                    some[1 + i % 2]++;
                  }
                  if (dp_mine.last) {
                    dp_start_original = start;
                  }
                  dp_gang_lock();
                  depragma::combine<declared_reduction>(*DP_PARTIAL(__builtin_addressof(dp_sum_original)), sum);
                  dp_gang_unlock();
                  dp_gang_lock();
                  dp_some_copy.combine(DP_PARTIAL(dp_some_copy.original()));
                  dp_gang_unlock();
                };
                dp_task_clauses dp_clauses;
                dp_clauses_begin(&dp_clauses);
                dp_num_tasks(&dp_clauses, 10);
                dp_taskloop_closure(main_taskloop_1, DP_DEFERRABLE, &dp_clauses,
                    depragma::keep(start), DP_REDUCED(some));
              }
              dp_taskgroup_end();
              depragma::combine<declared_reduction>(sum, dp_sum_partial);
              dp_reduction_end();
              dp_some_partial_copy.combine();
              dp_reduction_end();
            }
#line 83
            CHECK_EQ(start.value(), 13);
            CHECK_EQ(sum.value() + bins[2], 1 + 10 * 75 + 50);
          }
        }
        dp_barrier();
      }
      dp_drain_tasks();
    };
    dp_parallel(main_parallel_1, DP_DEFAULT_THREADS, some);
  }
#line 86
  CHECK_TEAM();
  for (int i = 0; i < 600; i++)
    CHECK_EQ(seen[i], i + 2);
  CHECK_EQ(alive, 0);
  return finish();
}
