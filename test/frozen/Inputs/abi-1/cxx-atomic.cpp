// Atomic constructs on references, members and dependent types.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// FLAGS: -std=c++11 -Wpedantic

#include <depragma/rt.h>
DP_TRANSLATED_FOR(DP_OPENMP | DP_OPENACC);

#line 5
#include "Inputs/check.h"

template <class T> struct Cells {
  T data[2];
  T &operator[](int at) { return data[at]; }
};

template <class T, int Step> void contend() {
  Cells<T> cells = {{0, 0}};
  T &second = cells[1], highest = 0;
  { /* omp parallel for num_threads(4) */
    auto contend_parallel_1 = [&]() {
#line 16
      dp_range dp_mine = dp_static_range(0, 100);
#line 16
      for (int i = (int)dp_mine.begin; i < (int)dp_mine.end; i++) {
        T ticket;
        note_thread();
#line 20
        DP_ATOMIC_UPDATE(cells[0], +, Step, DP_RELAXED);
#line 22
        ticket = DP_ATOMIC_OP_FETCH(second, +, 1, DP_RELAXED);
        { /* omp atomic compare */
          depragma::plain<decltype(highest)> dp_before;
#line 24
          (void)DP_ATOMIC_COMPARE(highest, <, ticket, ticket, dp_before, DP_RELAXED), (void)dp_before;
        }
        ticket = DP_ATOMIC_READ(second, DP_RELAXED);
        CHECK(ticket >= 1 && ticket <= 100);
      }
    };
    dp_parallel(contend_parallel_1, dp_threads(4));
  }
#line 29
  CHECK_TEAM();
  CHECK(cells[0] == 100 * Step && second == 100 && highest == 100);
}

struct Flags {
  bool any = false;
  unsigned low : 8, high : 8;
  Flags() : low(0), high(0) {}
  void mark() {
#line 39
    DP_ATOMIC_WRITE(any, true, DP_RELAXED);
    { /* omp atomic */
      dp_atomic_lock();
#line 41
      low++;
      dp_atomic_unlock();
    }
    { /* omp atomic */
      dp_atomic_lock();
#line 43
      this->high = this->high + 2;
      dp_atomic_unlock();
    }
#line 44
  }
};

int main() {
  contend<unsigned char, 2>();
  contend<long, -3>();
  contend<double, 5>();
  Flags flags;
  { /* omp parallel for num_threads(4) */
    auto main_parallel_1 = [&]() {
#line 53
      dp_range dp_mine = dp_static_range(0, 100);
#line 53
      for (int i = (int)dp_mine.begin; i < (int)dp_mine.end; i++)
        flags.mark();
    };
    dp_parallel(main_parallel_1, dp_threads(4));
  }
#line 55
  CHECK(flags.any && flags.low == 100 && flags.high == 200);
  return finish();
}
