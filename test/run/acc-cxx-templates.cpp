// Templates, references and lambdas in and around regions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// FLAGS: -fopenacc -std=c++17
// DEVICES: host separate

#include "Inputs/device.h"
#include <array>
#include <complex>
#include <vector>

template <class Body> void for_each_index(int n, Body body) {
#pragma acc parallel loop
  for (int i = 0; i < n; i++)
    body(i), who[i] = thread_id();
  CHECK_SPREAD();
}

template <class T, int Size> T sum(const T (&values)[Size]) {
  T total = T();
#pragma acc parallel loop reduction(+ : total) copyin(values)
  for (int i = 0; i < Size; i++)
    total += values[i];
  return total;
}

template <class Array, class T> void fill(Array &array, T value) {
#pragma acc parallel loop
  for (int i = 0; i < N; i++)
    array[i] = value;
}

static void count_into(int &count, const int &step, int *&cursor) {
#pragma acc parallel loop reduction(+ : count) copy(cursor[0 : N])
  for (int i = 0; i < N; i++)
    count += step, cursor[i] += step;
}

int main() {
  std::vector<int> numbers(N);
  int *data = numbers.data(), count = 1;
#pragma acc data copy(data[0 : N])
  {
#pragma acc host_data use_device(data)
    for_each_index(N, [=](int i) { data[i] = i; });
    CHECK_HEAP_BY_DEVICE(numbers[4], 4, 0);
  }
  count_into(count, 2, data);
  CHECK_EQ(count, 2 * N + 1);
  CHECK_EACH(numbers, N, at + 2);

  auto scale = [&](auto factor) {
#pragma acc parallel loop copy(data[0 : N])
    for (int i = 0; i < N; i++) {
      auto times = [factor](int x) { return x * factor; };
      data[i] = times(data[i]);
    }
  };
  scale(3);
  CHECK_EACH(numbers, N, 3 * at + 6);

  std::complex<double> turns[N];
  std::array<long, N> wide;
  float plain[N];
  fill(turns, std::complex<double>(1, 2));
  fill(wide, 5);
  fill(plain, 0.5f);
  CHECK(sum(turns) == std::complex<double>(N, 2 * N) && sum(plain) == N / 2);
#pragma acc parallel loop
  for (long &each : wide)
    each++;
  CHECK_EACH(wide, N, 6);
  return finish();
}
