//===- lambdas.cpp - Launches from C++ ------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include <depragma/rt.h>
#include <openacc.h>

#include <complex>
#include <cstdio>
#include <cstdlib>
#include <string>

#define CHECK(test) check(test, __LINE__)

namespace {

void check(bool holds, int line) {
  if (holds)
    return;
  std::fprintf(stderr, "%s:%d: failed\n", __FILE__, line);
  std::_Exit(1);
}

int late = std::getenv("DEPRAGMA_DEVICE") ? 42 : 0;
DP_DECLARE(declare_late, DP_OBJECT(DP_TO, late));

struct Pair {
  int first, second;
};

int last_of(int value) { return value; }
int last_of(const int *values) { return values[1]; }
int last_of(const Pair &pair) { return pair.second; }
int last_of(int (*function)()) { return function(); }
int seven() { return 7; }

/// Reads a variable of any type in a queued launch.
template <class Type> int read_on_device(Type &variable) {
  int result = 0;
  dp_offload on = dp_acc_device(DP_HERE, 1, 1);
  dp_map maps[] = {DP_OBJECT(DP_FROM, result),
                   depragma::implicit_map(variable, "variable", DP_TO)};
  dp_map_begin(&on, maps, 2);
  auto body = [](int &out, depragma::argument_t<decltype(variable)> in) {
    out = last_of(in) + DP_GLOBAL(late);
  };
  dp_run(&on, body, dp_gangs(1), depragma::mapped(&on, result),
         depragma::argument(&on, variable));
  dp_map_end(&on);
  acc_wait(1);
  return result - 42;
}

void test_arguments() {
  const int array[2] = {1, 2};
  Pair pair = {3, 4};
  int scalar = 5, block[2] = {0, 6}, *pointer = block;
  int (*function)() = seven;
  CHECK(read_on_device(array) == 2 && read_on_device(pair) == 4);
  CHECK(read_on_device(scalar) == 5 && read_on_device(function) == 7);
  int *copy = static_cast<int *>(acc_copyin(block, sizeof block));
  copy[1] = 8;
  CHECK(read_on_device(pointer) == 8);
  acc_delete(block, sizeof block);
}

void test_reductions() {
  long count = 0;
  std::complex<double> sum;
  Pair step = {1, 2};
  dp_offload on = dp_acc_device(DP_HERE, 1, 2);
  dp_map maps[] = {DP_OBJECT(DP_TO | DP_FROM, count),
                   DP_OBJECT(DP_TO | DP_FROM, sum),
                   DP_OBJECT(DP_FIRSTPRIVATE, step)};
  dp_map_begin(&on, maps, 3);
  step.first = 100;
  auto body = [](long &gangs, std::complex<double> &total, Pair &by,
                 const std::string &word) {
    std::complex<double> mine(by.first, by.second);
    depragma::gang_reduce<depragma::add>(total, mine);
    depragma::gang_reduce<depragma::add>(gangs, word.back() == 'x' ? 1L : 0L);
  };
  // The string cannot be copied as bytes, and so must be used before it dies.
  dp_run(&on, body, dp_gangs(50), depragma::mapped(&on, count),
         depragma::mapped(&on, sum), depragma::snapshot(&on, step),
         std::string(100, 'x'));
  dp_map_end(&on);
  acc_wait(2);
  CHECK(count == 50 && sum == std::complex<double>(50, 100));
}

} // namespace

int main() {
  test_arguments();
  test_reductions();
}
