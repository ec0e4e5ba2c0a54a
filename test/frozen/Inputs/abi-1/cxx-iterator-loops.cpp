// Loops over random-access iterators.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// FLAGS: -std=c++11 -Wpedantic

#include <depragma/rt.h>
DP_TRANSLATED_FOR(DP_OPENMP | DP_OPENACC);

#line 5
#include "Inputs/check.h"
#include <vector>

template <class Iterator> int total(Iterator first, Iterator last) {
  int sum = 0;
  { /* omp parallel for num_threads(3) reduction(+ : sum) */
    auto &dp_sum_original = sum;
    auto total_parallel_1 = [&]() {
#line 11
      Iterator dp_at_first = first;
#line 11
      const dp_index dp_at_trips = DP_TRIPS(dp_at_first, !=, last, 1);
      int sum = 0;
      dp_range dp_mine = dp_static_range(0, dp_at_trips);
      Iterator at = DP_ADVANCE(dp_at_first, dp_mine.begin, 1);
#line 11
      for (dp_index dp_k = dp_mine.begin; dp_k < dp_mine.end; dp_k++, ++at)
        note_thread(), sum += *at;
      depragma::reduce<depragma::add>(dp_sum_original, sum);
    };
    dp_parallel(total_parallel_1, dp_threads(3));
  }
#line 13
  return sum;
}

int main() {
  std::vector<int> cells = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10}, none;
  CHECK_EQ(total(cells.cbegin(), cells.cend()), 55);
  CHECK_TEAM();
  CHECK_EQ(total(cells.rbegin(), cells.rbegin() + 3), 27);
  CHECK_EQ(total(cells.data(), cells.data() + 4), 10);
  CHECK_EQ(total(none.begin(), none.end()), 0);

  int sum = 0, step = 3;
  std::vector<int>::iterator at;
  { /* omp parallel for num_threads(2) lastprivate(at) schedule(dynamic) */
    auto &dp_at_original = at;
    auto main_parallel_1 = [&](int step) {
#line 27
      std::vector<int>::iterator dp_at_first = cells.begin();
#line 27
      auto dp_at_bound = cells.end() - 1;
#line 27
      const dp_index dp_at_step = (dp_index)step;
      const dp_index dp_at_trips = DP_TRIPS(dp_at_first, <, dp_at_bound, dp_at_step);
      dp_loop dp_work = dp_loop_start(0, dp_at_trips, DP_DYNAMIC, DP_DEFAULT_CHUNK);
      for (dp_range dp_mine; dp_loop_next(&dp_work, &dp_mine);) {
        for (dp_index dp_k = dp_mine.begin; dp_k < dp_mine.end; dp_k++) {
          std::vector<int>::iterator at = DP_ADVANCE(dp_at_first, dp_k, dp_at_step);
#line 28
          *at = -*at;
        }
        if (dp_mine.last) {
          dp_at_original = DP_ADVANCE(dp_at_first, dp_at_trips, dp_at_step);
        }
      }
    };
    dp_parallel(main_parallel_1, dp_threads(2), step);
  }
#line 29
  CHECK(at == cells.begin() + 9 && cells[6] == -7 && cells[9] == 10);
  { /* omp parallel for reduction(+ : sum) */
    auto &dp_sum_original = sum;
    auto main_parallel_2 = [&]() {
#line 31
      auto dp_down_first = cells.end();
#line 31
      auto dp_down_bound = cells.begin();
      const dp_index dp_down_trips = DP_TRIPS(dp_down_first, >, dp_down_bound, -2);
      int sum = 0;
      dp_range dp_mine = dp_static_range(0, dp_down_trips);
      for (dp_index dp_k = dp_mine.begin; dp_k < dp_mine.end; dp_k++) {
        auto down = DP_ADVANCE(dp_down_first, dp_k, -2);
#line 32
        sum += down[-1];
      }
      depragma::reduce<depragma::add>(dp_sum_original, sum);
    };
    dp_parallel(main_parallel_2, DP_DEFAULT_THREADS);
  }
#line 33
  CHECK_EQ(sum, 22);
  { /* omp parallel for reduction(+ : sum) collapse(2) num_threads(4) */
    auto &dp_sum_original = sum;
    auto main_parallel_3 = [&]() {
#line 35
      auto dp_a_first = cells.begin() + 1;
#line 35
      auto dp_a_bound = cells.begin() + 2;
      const dp_index dp_a_trips = DP_TRIPS(dp_a_first, <=, dp_a_bound, 1);
#line 36
      std::vector<int>::const_iterator dp_b_first = cells.begin() + 7;
#line 36
      auto dp_b_bound = cells.cend();
      const dp_index dp_b_trips = DP_TRIPS(dp_b_first, <, dp_b_bound, 1);
      int sum = 0;
      dp_range dp_mine = dp_static_range(0, dp_a_trips * dp_b_trips);
      for (dp_rows dp_row = dp_rows_of(dp_mine, dp_b_trips); dp_next_row(&dp_row);) {
        auto a = DP_ADVANCE(dp_a_first, dp_row.index, 1);
        std::vector<int>::const_iterator b = DP_ADVANCE(dp_b_first, dp_row.begin, 1);
#line 36
        for (dp_index dp_k = dp_row.begin; dp_k < dp_row.end; dp_k++, ++b)
          sum += *a * *b;
      }
      depragma::reduce<depragma::add>(dp_sum_original, sum);
    };
    dp_parallel(main_parallel_3, dp_threads(4));
  }
#line 38
  CHECK_EQ(sum, 157);
  { /* omp parallel for reduction(+ : sum) */
    auto &dp_sum_original = sum;
    auto main_parallel_4 = [&]() {
      int sum = 0;
#line 40
      dp_range dp_mine = dp_static_range(0, (dp_index)(cells.size()));
#line 40
      for (std::size_t i = (std::size_t)dp_mine.begin; i < (std::size_t)dp_mine.end; i++)
        sum++;
      depragma::reduce<depragma::add>(dp_sum_original, sum);
    };
    dp_parallel(main_parallel_4, DP_DEFAULT_THREADS);
  }
#line 42
  CHECK_EQ(sum, 167);
  return finish();
}
