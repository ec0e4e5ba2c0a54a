// Classes, the standard library, and lambdas that reach a region through a template.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// FLAGS: -fopenacc -std=c++20
// DEVICES: host separate

#include "Inputs/device.h"
#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <limits>
#include <numeric>
#include <span>
#include <tuple>
#include <utility>

namespace geometry {
enum class Side : char { Left = -1, Right = 1 };
constexpr double scale = 2.5;
constexpr std::array<int, 3> primes{2, 3, 5};

template <class T, int Size> struct Vector {
  T parts[Size] = {};
  T &operator[](int i) { return parts[i]; }
  T operator[](int i) const { return parts[i]; }
  template <int Index> T get() const { return parts[Index]; }
  T sqrt() const { return std::sqrt(parts[0]); }
  explicit operator bool() const { return parts[0] != 0; }
  friend Vector operator+(Vector left, const Vector &right) {
    for (int i = 0; i < Size; i++)
      left[i] += right[i];
    return left;
  }
  bool operator==(const Vector &) const = default;
};
} // namespace geometry

class Shape {
public:
  explicit Shape(int sides = 3) : sides(sides) {}
  virtual ~Shape() = default;
  int corners() const { return sides; }

private:
  int sides;
};

struct Square : Shape {
  Square() : Shape(4) {}
  int corners() const { return Shape::corners() + extra; }
  int extra = 10;
};

class Guard {
public:
  explicit Guard(double &count) : count(count) { count += 1; }
  Guard(const Guard &other) : count(other.count) { count += 10; }
  ~Guard() { count += 100; }

private:
  double &count;
};

template <class... Values> static auto sum(Values... values) { return (values + ...); }
template <class... Values> static int less(Values... values) { return (values - ...); }

template <class Body> static void for_all(Body body) {
#pragma acc parallel loop
  for (int i = 0; i < N; i++)
    body(i), who[i] = thread_id();
  CHECK_SPREAD();
}

template <class T> static void add(T *data, T value) {
  for_all([=](int i) { data[i] += value; });
}

static void lambdas() {
  int whole[N] = {}, *first = whole, step = 2;
  float real[N] = {};
#pragma acc data copy(whole, real)
  {
    int *on_device = first;
    float *real_on_device = real;
#pragma acc host_data use_device(on_device, real_on_device)
    {
      for_all([=](int i) { on_device[i] = i; });
      auto scale = [&](int i) { on_device[i] *= step; };
      for_all([&](int i) { scale(i); });
      add(on_device, 1);
      add(real_on_device, 0.5f);
    }
  }
  CHECK_EACH(whole, N, 2 * at + 1);
  CHECK_EACH(real, N, 0.5);
}

int main() {
  using geometry::Side;
  constexpr int cases = 12;
  double got[N][cases] = {};
  Square square;
#pragma acc parallel loop copy(got) copyin(square)
  for (int i = 0; i < N; i++) {
    auto &out = got[i];
    const int one = i / N + 1;
    out[0] = std::min(cases, 20 * one) + std::max({1, 4 * one, 2}) + std::clamp(9, 0, one);
    std::complex<double> z(1, 2 * one);
    z *= std::complex<double>(3, 4);
    out[1] = z.real() + 100 * z.imag() + std::abs(std::complex<double>(3, 4 * one));
    geometry::Vector<float, 2> v{{1, 2}}, zero;
    out[2] = (v + v).get<1>() + v.get<0>() * v.sqrt() + bool(v) + bool(zero) + (v != zero);
    out[3] = geometry::scale * geometry::primes[one] + int(one ? Side::Left : Side::Right);
    out[4] = square.corners();
    {
      Guard first(out[5]);
      Guard second = first;
    }
    auto [low, high] = std::make_pair(one, 2.5);
    std::tuple<int, char> both{3, 'a'};
    out[6] = low + high + std::get<0>(both);
    std::array<int, 4> values{4, 1, one + 2};
    std::swap(values[0], values.at(3 * one));
    for (int each : values)
      out[7] = 10 * out[7] + each;
    out[8] = std::accumulate(values.begin(), values.end(), 0) + std::span(values).size();
    out[9] = sum(one, 2, 0.5) + std::sqrt(4 * one) + std::pow(2.f, 3) + std::abs(-1.5);
    if constexpr (sizeof(int) == 4)
      out[10] = std::numeric_limits<short>::max() + less(one, 5, 4);
    auto twice = [&out, one](auto x) { return out[11] += 2 * x * one; };
    twice(1), twice(0.25);
  }
  const double want[cases] = {17, 1000, 7, 6.5, 14, 211, 6.5, 134, 12, 15, 32767, 2.5};
  for (int i = 0; i < N; i++)
    CHECK_EACH(got[i], cases, want[at]);
  lambdas();
  return finish();
}
