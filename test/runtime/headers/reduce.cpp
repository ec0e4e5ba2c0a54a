// Reducers for arithmetic types, classes and arrays.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "expect.h"
#include <complex>
#include <limits>
#include <string>
#include <type_traits>

namespace {
// Reduces one value from each thread but the last, which has only the identity.
template <class Reducer, class Type> Type reduced(Type total, Type each) {
  auto body = [&] {
    EXPECT(dp_team_size() == TEAM);
    Type mine = depragma::initial<Reducer>(total), term = each;
    if (dp_thread_num() != TEAM - 1)
      depragma::combine<Reducer>(mine, term);
    depragma::reduce<Reducer>(total, mine);
  };
  dp_parallel(body, dp_threads(TEAM));
  return total;
}

template <class Type> void ordered_type() {
  const Type top = std::numeric_limits<Type>::max();
  const Type bottom = std::numeric_limits<Type>::lowest();
  EXPECT(reduced<depragma::min>(top, top) == top);
  EXPECT(reduced<depragma::max>(bottom, bottom) == bottom);
  EXPECT(reduced<depragma::min>(top, bottom) == bottom);
  EXPECT(reduced<depragma::add>(Type(1), Type(2)) == Type(7));
  EXPECT(reduced<depragma::mul>(Type(3), Type(2)) == Type(24));
  EXPECT(reduced<depragma::logical_and>(Type(1), Type(2)) == Type(1));
  EXPECT(reduced<depragma::logical_or>(Type(0), Type(0)) == Type(0));
}

template <class Type> void integer_type() {
  ordered_type<Type>();
  EXPECT(reduced<depragma::bit_and>(Type(7), Type(13)) == Type(5));
  EXPECT(reduced<depragma::bit_or>(Type(1), Type(4)) == Type(5));
  EXPECT(reduced<depragma::bit_xor>(Type(0), Type(4)) == Type(4));
}

struct Base {
  int count = 0;
};
struct Derived : Base {
  int tag = 9;
};
struct Tally {
  typedef Base type;
  static void combine(Base &out, Base &in) { out.count += in.count; }
  static Base initial(Base &) { return Base(); }
};
struct Longest {
  typedef std::string type;
  static void combine(type &out, type &in) {
    if (in.size() > out.size())
      out = in;
  }
  static type initial(type &original) { return original; }
};
struct OnlyPlus {
  int value;
  OnlyPlus operator+(OnlyPlus other) const { return {value + other.value}; }
};
enum class Level { low, high };

template <class Type>
using chosen = depragma::reducer_for<Type, Tally, Longest, depragma::add>;
static_assert(std::is_same<chosen<const std::string[2][2]>, Longest>(), "");
static_assert(std::is_same<chosen<Derived>, Tally>(), "");
static_assert(std::is_same<chosen<int>, depragma::add>(), "");

void classes() {
  typedef std::complex<double> complex;
  EXPECT(reduced<depragma::mul>(complex(2), complex(0, 1)) == complex(0, -2));
  EXPECT((reduced<depragma::add, std::string>("a", "b") == "abbb"));
  EXPECT((reduced<depragma::min, std::string>("c", "b") == "b"));
  EXPECT((reduced<Longest, std::string>("a", "bcd") == "bcd"));
  EXPECT(reduced<depragma::add>(OnlyPlus{1}, OnlyPlus{2}).value == 7);
  EXPECT(reduced<depragma::max>(Level::low, Level::high) == Level::high);
  Derived one;
  one.count = 1;
  Derived all = reduced<Tally>(one, one);
  EXPECT(all.count == 4 && all.tag == 9);
}

template <class Type>
void arrays(int rows, const Type &each, const Type &total) {
  Type grid[100][3] = {};
  auto body = [&] {
    depragma::private_array<depragma::add, Type[3]> copy(grid, rows);
    for (int row = 0; row < rows; row++)
      copy.data()[row][2] += each;
    copy.reduce();
  };
  dp_parallel(body, dp_threads(TEAM));
  for (int row = 0; row < 100; row++)
    EXPECT(grid[row][0] == Type() &&
           grid[row][2] == (row < rows ? total : Type()));
  depragma::private_array<depragma::add, Type> alone(grid[0], 1);
  *alone.data() = each;
  alone.combine();
  EXPECT(grid[0][0] == each);
}
} // namespace

int main() {
  integer_type<bool>();
  integer_type<signed char>();
  integer_type<unsigned short>();
  integer_type<long>();
  ordered_type<float>();
  ordered_type<long double>();
  classes();
  for (int rows : {0, 2, 100}) {
    arrays<double>(rows, 1, TEAM);
    arrays<std::string>(rows, "a", "aaaa");
  }
}
