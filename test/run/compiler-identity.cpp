// A directive that is chosen by a test of the compiler is translated.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// FLAGS: -std=c++20

#include "Inputs/check.h"
#include <compare>
#include <tuple>

#if defined(__GNUC__) && !defined(__clang__)
#define BUILT_BY_GCC
#endif

static int lastThread() {
  int most = 0;
#ifdef BUILT_BY_GCC
#pragma omp parallel for schedule(static) num_threads(2) reduction(max : most)
#else
#pragma omp parallel for schedule(static, 4) num_threads(2) reduction(max : most)
#endif
  for (int i = 0; i < 100; i++) {
    note_thread();
    most = omp_get_thread_num() > most ? omp_get_thread_num() : most;
  }
  return most;
}

static int teamByAttribute() {
  int team = 0;
  const std::tuple<int, int> parts{1, 2};
#if __has_cpp_attribute(omp::directive)
  [[omp::directive(parallel num_threads(std::apply(
      [](int a, int b) { return a + b; }, parts)))]]
#endif
  if (omp_get_thread_num() == 0)
    team = omp_get_num_threads();
  return team;
}

int main() {
  CHECK_EQ(lastThread(), 1);
  CHECK_TEAM();
  CHECK_EQ(teamByAttribute(), 3);
  return finish();
}
