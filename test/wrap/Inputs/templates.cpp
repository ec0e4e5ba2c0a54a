// Templates, lambdas and constants, used across statements.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "expect.h"

template <class A, class B> constexpr bool same = false;
template <class A> constexpr bool same<A, A> = true;
template <int N> struct Tag { static constexpr int value = N; };
template <class T> T offset = T(2);

constexpr int triangle(int n) {
  int sum = 0;
  for (int i = 1; i <= n; i++)
    sum += i;
  return sum;
}

template <class T> struct Store {
  T item{};
  template <class U> U as() const { return U(item); }
};

template <class T, int N> struct Ring : Store<T> {
  T cells[N] = {};
  template <class U> void fill(U from);
};

template <class T, int N> template <class U> void Ring<T, N>::fill(U from) {
  static int calls;
  calls++;
  for (T &cell : cells)
    cell = from++ + offset<T>;
  if constexpr (N > 2)
    this->item = cells[2];
  else
    Store<T>::item = calls;
  cells[0] += this->template as<int>();
}

template <class T> int forwarded(T &&value, int other) {
  int result = 0;
  value += 1;
  result += value + other;
  result += same<T, int &> * 100;
  return result;
}

void templates() {
  Ring<long, 3> three;
  Ring<char, 2> two;
  int x = 1;
  three.fill(10);
  two.fill(1.5);
  two.fill(1.5);
  EXPECT(three.cells[0] + two.cells[0], 31);
  EXPECT(forwarded(x, x), 103);
  EXPECT(forwarded(5, 1) + x, 9);
}

void constants() {
  constexpr int size = triangle(3);
  const int extra = 2;
  constexpr auto square = [](int n) { int r = n; r *= n; return r; };
  int sum = 0;
  {
    char buffer[size + extra];
    static_assert(sizeof buffer == 8 && square(size) == 36);
    sum += Tag<size * extra>::value;
  }
  switch (sum) {
  case size * extra:
    sum += triangle(sum);
  }
  EXPECT(sum, 90);
}

struct Counter {
  int count = 0;
  int run(int step) {
    auto shared = [this, step] { count += step; };
    auto copied = [*this]() mutable {
      count += 100;
      return count;
    };
    shared();
    count += copied();
    return count;
  }
};

void lambdas() {
  int total = 0, seed = 5;
  auto next = [state = seed]() mutable {
    state *= 2;
    return state;
  };
  auto add = [&](auto amount) {
    total += amount;
    [&, amount] { total += amount * seed; }();
  };
  auto factorial = [](auto self, int n) -> int {
    int result = 1;
    if (n > 1)
      result = n * self(self, n - 1);
    return result;
  };
  void (*plain)(int &) = [](int &n) { n++; };
  next();
  add(next());
  add(1L);
  plain(total);
  total += factorial(factorial, 4);
  EXPECT(total, 151);
  EXPECT(Counter().run(3), 103);
}

template <class... Ts> int packs(Ts... values) {
  int sum = 0;
  ((values += 1), ...);
  sum += (values + ... + 0);
  sum += sizeof...(values) + (sizeof(Ts) + ... + 0);
  return sum;
}

void bindings() {
  struct { int whole; unsigned part : 3; } pair = {1, 2};
  int row[2] = {3, 4};
  auto &[whole, part] = pair;
  auto [first, second] = row;
  whole += first;
  part += 7;
  second++;
  EXPECT(pair.whole + pair.part + second + row[1], 14);
}

void declared_types() {
  int plain = 1, &alias = plain;
  {
    decltype(plain) copy = plain;
    decltype(auto) bound = alias;
    copy += 10;
    bound += copy;
  }
  EXPECT(plain, 12);
  EXPECT((same<decltype(plain), int> && same<decltype((plain)), int &>), 1);
}

int main() {
  templates();
  constants();
  lambdas();
  EXPECT(packs(1, 'a', 2L) + packs(), 119);
  bindings();
  declared_types();
  return failures;
}
