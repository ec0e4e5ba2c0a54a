// One rewrite of a template serves all its instantiations.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// FLAGS: -std=c++17

#include "Inputs/check.h"

struct Money {
  long cents;
  Money &operator+=(const Money &other) { return cents += other.cents, *this; }
};
#pragma omp declare reduction(+ : Money : omp_out += omp_in) initializer(omp_priv = Money{0})

template <class T, class Index> T total(const T *cells, Index count) {
  T sum{};
#pragma omp parallel for num_threads(2) reduction(+ : sum)
  for (Index i = 0; i < count; ++i)
    note_thread(), sum += cells[i];
  return sum;
}

// Whether `value` is written depends on the instantiation.
template <class Action> int apply(Action action) {
  int value = 1;
#pragma omp parallel num_threads(2)
#pragma omp single
  action(value);
  return value;
}

template <int Threads, int Depth, class... Terms> int variadic(Terms... terms) {
  int sum = 0;
#pragma omp parallel for num_threads(Threads) collapse(2) schedule(static, Depth) reduction(+ : sum)
  for (int i = 0; i < Depth; i++)
    for (int j = 0; j < int(sizeof...(Terms)); j++) {
      if constexpr (Threads > 2)
        sum += (terms + ...);
      else
        sum += omp_get_num_threads();
    }
  return sum;
}

template <class T> int copied(T &original) {
  T copy{};
  int sizes = 0;
#pragma omp parallel num_threads(2) firstprivate(original) private(copy) reduction(+ : sizes)
  sizes += int(sizeof original + sizeof copy);
  return sizes;
}

template <class T> struct Holder { T held = 0; };
template <class T> struct Adder : Holder<T> {
  template <class Step> void add(Step step) {
#pragma omp parallel num_threads(3)
#pragma omp atomic
    this->held += step;
  }
};

template <class T> void never_instantiated(T &range) {
#pragma omp parallel for
  for (typename T::size_type i = 0; i < range.size(); i++)
    range.template get<0>(i)++;
}

int main() {
  const double reals[] = {0.5, 1, 2};
  const Money coins[] = {{1}, {20}, {300}};
  CHECK_EQ(total(reals, 3u), 3.5);
  CHECK_TEAM();
  CHECK_EQ(total(coins, short(3)).cents, 321);
  CHECK_EQ(apply([](int) {}), 1);
  CHECK_EQ(apply([](int &value) { value = 7; }), 7);
  CHECK_EQ((variadic<3, 2>(1, 2, 3)), 36);
  CHECK_EQ((variadic<2, 1>()), 0);
  char letter = 'a', letters[2][3] = {};
  CHECK(copied(letter) == 4 && copied(letters) == 24);
  Adder<long> whole;
  Adder<float> real;
  whole.add(2), real.add(0.5);
  CHECK(whole.held == 6 && real.held == 1.5);
  return finish();
}
