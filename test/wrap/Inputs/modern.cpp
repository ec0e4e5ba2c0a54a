// C++20's features, and the library, used across statements.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "expect.h"
#include <initializer_list>
#include <new>
#include <typeinfo>
#include <utility>

namespace outer {
int level = 1;
struct Meters { int count; };
int length(Meters m) { return m.count; }
Meters operator""_m(unsigned long long n) { return {int(n)}; }
inline namespace v1 { int version = 2; }
} // namespace outer
int level = 10;

void lookup() {
  namespace o = outer;
  using outer::operator""_m;
  int sum = 0;
  sum += length(3_m) + level;
  {
    using outer::level;
    level += o::version;
    sum += level + ::level;
  }
  {
    int level = 100;
    level += ::level + outer::level;
    sum += level;
  }
  EXPECT(sum, 139);
}

struct Owner {
  int *held;
  explicit Owner(int *p) : held(p) {}
  Owner(Owner &&other) : held(std::exchange(other.held, nullptr)) {}
  ~Owner() {
    if (held)
      ++*held;
  }
};
int category(const int &) { return 1; }
int category(int &) { return 2; }
int category(int &&) { return 3; }
int category(const volatile int &) { return 4; }

void overloads(int plain, const int fixed, int &&named, volatile int shaky) {
  int kinds = 0, released = 0;
  Owner owner(&released);
  kinds = category(plain) * 10 + category(fixed);
  kinds = kinds * 10 + category(named);
  kinds = kinds * 10 + category(std::move(plain));
  kinds = kinds * 10 + category(shaky);
  {
    Owner taken = std::move(owner);
    released += 10;
  }
  EXPECT(kinds, 21234);
  EXPECT(released + !owner.held, 12);
  EXPECT(typeid(plain) == typeid(int) && noexcept(plain + fixed), 1);
}

int twice(int n) { return 2 * n; }
struct Empty {};
struct [[gnu::packed]] Packed {
  char tag = 1;
  int value = 2;
  void bump() {
    value += tag;
    this->tag++;
  }
};
struct Mixed {
  [[no_unique_address]] Empty nothing;
  static constexpr int limit = 4;
  const int fixed = 5;
  int row[2] = {6, 7}, *cursor = row;
  struct { int inner = 8; } nested;
  int walk() && {
    cursor++;
    nested.inner += *cursor + fixed + limit;
    return nested.inner;
  }
  int walk() const & { return category(row[0]) + category(limit); }
};

void odd_objects(int (&function)(int), int (&row)[2], decltype(nullptr) none) {
  alignas(32) unsigned char space[sizeof(Packed)];
  std::initializer_list<int> list = {1, 2, 3};
  thread_local int mine = 1;
  Packed *packed = nullptr;
  const Mixed mixed;
  int sum = 0;
  packed = new (space) Packed;
  packed->bump();
  for (int i = 0; int item : list)
    sum += item * ++i;
  row[1] = function(row[0]) + mine++;
  sum += row[1] + (none == nullptr) + packed->value;
  EXPECT(sum, 25);
  EXPECT(Mixed().walk() + mixed.walk(), 26);
  EXPECT((unsigned long)space % 32 + alignof(decltype(sum)), 4);
}

struct Point { int x, y; };
template <class T> concept Small = sizeof(T) < sizeof(long);

template <Point Origin, int &Counter, auto Function, template <class> class Box>
int arguments(Small auto step) {
  Box<decltype(step)> box{step};
  int sum = Origin.x;
  Counter += Function(Origin.y);
  if constexpr (requires { box.begin(); step << 1; })
    sum += *box.begin();
  sum += [&]<class T>(T factor) { return factor * step; }(Counter);
  return sum;
}

template <class... Ts> int captured_packs(Ts &&...values) {
  int sum = 0;
  auto later = [... copies = values, &sum]() mutable {
    ((copies *= 2), ...);
    sum += (copies + ...);
  };
  later();
  sum += (category(std::forward<Ts>(values)) + ...);
  return sum;
}

inline int &counter() {
  static int count;
  count++;
  return count;
}

struct Chain {
  int value, doubled = [this] {
    int result = 0;
    result = value * 2;
    return result;
  }();
  Chain() : Chain(4) { value += doubled; }
  Chain(int value) try : value(value) {
    value++;
    this->value += value;
  } catch (...) {
  }
};

int at_start = [] {
  int sum = 0;
  for (int i = 0; i < 4; i++)
    sum += counter();
  return sum;
}();

int main() {
  int row[2] = {3, 0};
  lookup();
  overloads(1, 2, 3, 4);
  odd_objects(twice, row, nullptr);
  EXPECT((arguments<Point{1, 2}, level, twice, std::initializer_list>(3)), 46);
  EXPECT(captured_packs(row[0], 5), 21);
  EXPECT(Chain().value + at_start, 27);
  return failures;
}
