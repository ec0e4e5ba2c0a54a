// Classes and operands that only just have what their directives need.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Inputs/check.h"

struct Flag {
  explicit operator bool() const { return true; }
};
struct Three {
  template <class Number> explicit operator Number() const { return 3; }
};

static void conversions() {
  Flag flag;
#pragma omp parallel if (flag) num_threads(Three())
  {
    note_thread();
    CHECK_EQ(omp_get_num_threads(), 3);
  }
  CHECK_TEAM();
}

class Secret {
  int value = 5;
  Secret() {}
  Secret(const Secret &other) : value(other.value + 1) {}
  Secret &operator=(const Secret &) = default;
  ~Secret() {}
  operator int() const { return 2; }
  template <class> friend void befriended();

public:
  static void member() {
    Secret own, last;
    [&] {
#pragma omp parallel for firstprivate(own) lastprivate(last) num_threads(own)
      for (int i = 0; i < 4; i++)
        last.value = own.value + i;
    }();
    CHECK_EQ(last.value, 9);
  }
};

template <class> void befriended() {
  Secret own;
#pragma omp parallel private(own)
  CHECK_EQ(own.value, 5);
}

namespace far {
struct Hidden {
  int value;
  friend Hidden operator+(Hidden a, Hidden b) { return {a.value + b.value}; }
};
template <class T> struct Box {
  T value;
};
template <class T> void operator|=(Box<T> &a, const Box<T> &b) {
  a.value |= b.value;
}
template <class T> bool operator>(Box<T> a, Box<T> b) {
  return a.value > b.value;
}
} // namespace far

struct Bare {
  explicit Bare(int given) : value(given) {}
  int value;
};
#pragma omp declare reduction(+ : Bare : omp_out.value += omp_in.value) \
    initializer(omp_priv(0))

static void reductions() {
  far::Hidden sum = {0};
  far::Box<int> bits = {0}, least = {9};
  Bare count(0);
#pragma omp parallel for reduction(+ : sum, count) reduction(| : bits) \
    reduction(min : least)
  for (int i = 1; i <= 4; i++) {
    sum.value += i;
    count.value++;
    bits.value |= 1 << i;
    least.value = i < least.value ? i : least.value;
  }
  CHECK_EQ(sum.value, 10);
  CHECK_EQ(count.value, 4);
  CHECK_EQ(bits.value, 30);
  CHECK_EQ(least.value, 1);
}

/// Its copy constructor is explicit, and takes no constant.
struct Picky {
  Picky() {}
  explicit Picky(Picky &) : copied(true) {}
  bool copied = false;
};

template <class T> static void copies() {
  T generic;
  Picky known;
#pragma omp parallel firstprivate(generic, known)
  CHECK(generic.copied && known.copied);
}

static void operands() {
  int a[4] = {}, next = 0;
  long total = 0;
#pragma omp parallel for reduction(+ : a[1:3])
  for (int i = 1; i < 4; i++) {
    a[i] += i;
#pragma omp atomic
    total += sizeof total + (&total - &total);
  }
  CHECK_EQ(total, 3 * sizeof total);
#pragma omp parallel for ordered(1)
  for (int i = 3; i >= 0; i--) {
#pragma omp ordered doacross(sink : 1 + i)
    next = 10 * next + a[i];
#pragma omp ordered doacross(source :)
  }
  CHECK_EQ(next, 3210);
}

int main() {
  conversions();
  Secret::member();
  befriended<int>();
  reductions();
  copies<Picky>();
  operands();
  return finish();
}
