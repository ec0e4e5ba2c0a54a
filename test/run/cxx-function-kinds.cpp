// Regions with __func__, exceptions and deduced results.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// FLAGS: -std=c++14

#include "Inputs/check.h"
#include <string.h>

struct Named {
  template <class T> static void member(T) {
    const char *plain = __func__, *pretty = __PRETTY_FUNCTION__;
#pragma omp parallel num_threads(2)
    {
      note_thread();
      CHECK(strcmp(__func__, plain) == 0 && sizeof __func__ == sizeof "member");
      CHECK(strcmp(__PRETTY_FUNCTION__, pretty) == 0);
      [] { CHECK(strcmp(__func__, "operator()") == 0); }();
    }
  }
};

static auto catches_inside() noexcept {
  int caught = 0;
#pragma omp parallel for num_threads(2) reduction(+ : caught)
  for (int i = 0; i < 4; i++)
    try {
      if (i % 2)
        throw i;
    } catch (int thrown) {
      caught += thrown;
    }
  return caught;
}

static int in_handler() try {
  throw 21;
} catch (int thrown) {
  int sum = 0;
#pragma omp parallel num_threads(2) reduction(+ : sum)
  sum += thrown;
  return sum;
}

static const int before_main = catches_inside();

int main() {
  Named::member(1);
  CHECK_TEAM();
  CHECK(before_main == 4 && in_handler() == 42);
  return finish();
}
