/* cxx_atomic.h - The atomic construct in C++
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */

#ifndef DP_RT_CXX_ATOMIC_H
#define DP_RT_CXX_ATOMIC_H

#include "atomic.h"
#include "cxx_traits.h"

/* See atomic.h for what these do. x travels as an address, since a reference
 * cannot bind to a packed member. */
#define DP_ATOMIC_AT(x)                                                        \
  ::depragma::detail::atomic<::depragma::plain<decltype(x)>> {                 \
    dp_cell_at(const_cast<void *>(static_cast<const volatile void *>(&(x))),   \
               sizeof(x), __alignof__(x))                                      \
  }
#define DP_ATOMIC_VALUE(x, value)                                              \
  static_cast<::depragma::plain<decltype(x)>>(value)

#define DP_ATOMIC_READ(x, order) (DP_ATOMIC_AT(x).dp_cxx_read(order))
#define DP_ATOMIC_WRITE(x, value, order)                                       \
  (DP_ATOMIC_AT(x).dp_cxx_write(DP_ATOMIC_VALUE(x, value), order))
#define DP_ATOMIC_SWAP(x, value, order)                                        \
  (DP_ATOMIC_AT(x).dp_cxx_swap(DP_ATOMIC_VALUE(x, value), order))
#define DP_ATOMIC_APPLY(x, op, operand, order, left, wanted)                   \
  (DP_ATOMIC_AT(x).dp_cxx_apply(                                               \
      ::depragma::detail::operation<DP_OPERATOR(op)>(),                        \
      ::depragma::detail::truth<left(false, true)>(), (operand),               \
      ::depragma::detail::wanted, order))
#define DP_ATOMIC_COMPARE(x, op, expected, desired, old, order)                \
  (DP_ATOMIC_AT(x).dp_cxx_compare(                                             \
      ::depragma::detail::relation<DP_RELATION(op)>(),                         \
      static_cast<                                                             \
          ::depragma::detail::compared_with<decltype(x), decltype(expected)>>( \
          expected),                                                           \
      DP_ATOMIC_VALUE(x, desired), (old), order))

/* The operations convert their operands as the user's statement did. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wdouble-promotion"
#pragma GCC diagnostic ignored "-Wfloat-conversion"
#pragma GCC diagnostic ignored "-Wfloat-equal"
#pragma GCC diagnostic ignored "-Wsign-compare"
#pragma GCC diagnostic ignored "-Wsign-conversion"

extern "C++" {
namespace depragma {
namespace detail {

template <int Operator> struct operation;
template <int Relation> struct relation;

#define DP_DEFINE_OPERATOR(name, op)                                           \
  template <> struct name {                                                    \
    template <class Left, class Right>                                         \
    static DP_CXX_INLINE auto of(Left dp_left, Right dp_right)                 \
        -> decltype(dp_left op dp_right) {                                     \
      return dp_left op dp_right;                                              \
    }                                                                          \
  }
DP_DEFINE_OPERATOR(operation<DP_OPERATOR(+)>, +);
DP_DEFINE_OPERATOR(operation<DP_OPERATOR(-)>, -);
DP_DEFINE_OPERATOR(operation<DP_OPERATOR(*)>, *);
DP_DEFINE_OPERATOR(operation<DP_OPERATOR(/)>, /);
DP_DEFINE_OPERATOR(operation<DP_OPERATOR(%)>, %);
DP_DEFINE_OPERATOR(operation<DP_OPERATOR(&)>, &);
DP_DEFINE_OPERATOR(operation<DP_OPERATOR(|)>, |);
DP_DEFINE_OPERATOR(operation<DP_OPERATOR(^)>, ^);
DP_DEFINE_OPERATOR(operation<DP_OPERATOR(<<)>, <<);
DP_DEFINE_OPERATOR(operation<DP_OPERATOR(>>)>, >>);
DP_DEFINE_OPERATOR(operation<DP_OPERATOR(&&)>, &&);
DP_DEFINE_OPERATOR(operation<DP_OPERATOR(||)>, ||);
DP_DEFINE_OPERATOR(relation<DP_RELATION(==)>, ==);
DP_DEFINE_OPERATOR(relation<DP_RELATION(<)>, <);
DP_DEFINE_OPERATOR(relation<DP_RELATION(>)>, >);
#undef DP_DEFINE_OPERATOR

/* The type in which to pass what x is compared with. A literal 0 is a null
 * pointer only until it is passed. */
template <class Type, class Expected>
using compared_with = typename choose<is_pointer<plain<Type>>::value &&
                                          !is_pointer<plain<Expected>>::value,
                                      plain<Type>, plain<Expected>>::type;

enum wanted { dp_x_old, dp_x_new };

template <class Type> struct atomic {
  dp_cell dp_self;

  DP_CXX_INLINE Type dp_cxx_read(int dp_order) const {
    Type dp_seen;
    dp_cell_enter(dp_self, DP_ADDRESS(dp_seen), dp_order);
    dp_cell_leave(dp_self, dp_order);
    return dp_seen;
  }

  DP_CXX_INLINE void dp_cxx_write(Type dp_new, int dp_order) const {
    dp_cell_store(dp_self, DP_ADDRESS(dp_new), dp_order);
  }

  DP_CXX_INLINE Type dp_cxx_swap(Type dp_new, int dp_order) const {
    Type dp_old;
    dp_cell_swap(dp_self, DP_ADDRESS(dp_old), DP_ADDRESS(dp_new), dp_order);
    return dp_old;
  }

  template <int Operator, bool Reversed, class Operand>
  DP_CXX_INLINE Type dp_cxx_apply(operation<Operator> dp_how,
                                  truth<Reversed> dp_side, Operand dp_by,
                                  wanted dp_which, int dp_order) const {
    typedef truth<is_integer<Type>::value && !__is_same(Type, bool) &&
                  (is_integer<Operand>::value || __is_enum(Operand))>
        integers;
    Type dp_old, dp_new;
    if (fetch_op(dp_old, Operator, Reversed, dp_by, dp_order, integers()))
      return dp_which == dp_x_old ? dp_old
                                  : result(dp_how, dp_side, dp_old, dp_by);
    dp_cell_enter(dp_self, DP_ADDRESS(dp_old), DP_RELAXED);
    do
      dp_new = result(dp_how, dp_side, dp_old, dp_by);
    while (!dp_cell_commit(dp_self, DP_ADDRESS(dp_old), DP_ADDRESS(dp_new),
                           dp_order));
    return dp_which == dp_x_old ? dp_old : dp_new;
  }

  template <class Test, class Expected, class Old>
  DP_CXX_INLINE int dp_cxx_compare(Test, Expected dp_expected, Type dp_desired,
                                   Old &dp_old, int dp_order) const {
    Type dp_found;
    bool dp_holds;
    dp_cell_enter(dp_self, DP_ADDRESS(dp_found), dp_order);
    do
      dp_holds = Test::of(dp_found, dp_expected);
    while (dp_holds && !dp_cell_commit(dp_self, DP_ADDRESS(dp_found),
                                       DP_ADDRESS(dp_desired), dp_order));
    if (!dp_holds)
      dp_cell_leave(dp_self, dp_order);
    dp_old = dp_found;
    return dp_holds;
  }

  template <class How, class Operand>
  static DP_CXX_INLINE Type result(How, no, Type dp_old, Operand dp_by) {
    return static_cast<Type>(How::of(dp_old, dp_by));
  }
  template <class How, class Operand>
  static DP_CXX_INLINE Type result(How, yes, Type dp_old, Operand dp_by) {
    return static_cast<Type>(How::of(dp_by, dp_old));
  }

  template <class Operand>
  DP_CXX_INLINE bool fetch_op(Type &dp_old, int dp_op, bool dp_reversed,
                              Operand dp_by, int dp_order, yes) const {
    return dp_cell_fetch_op(dp_self, &dp_old, dp_op, dp_reversed,
                            static_cast<dp_count>(dp_by), dp_order);
  }
  template <class Operand>
  DP_CXX_INLINE bool fetch_op(Type &, int, bool, Operand, int, no) const {
    return false;
  }
};

} // namespace detail
} // namespace depragma
}

#pragma GCC diagnostic pop

#endif
