/* cxx_reducers.h - The built-in reduction operators for C++
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */

#ifndef DP_RT_CXX_REDUCERS_H
#define DP_RT_CXX_REDUCERS_H

#include "cxx_traits.h"
#include "reduce.h"

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wfloat-conversion"
#pragma GCC diagnostic ignored "-Wint-in-bool-context"

extern "C++" {
namespace depragma {
namespace detail {

/* The arithmetic types that the runtime combines by itself have a `code`, and
 * the ordered ones a highest and a lowest value. */
template <class Type, bool = is_integer<Type>::value> struct number : no {};

template <class Type> struct number<Type, true> : yes {
  static constexpr bool is_unsigned = static_cast<Type>(-1) > Type();
  static constexpr dp_type code =
      __is_same(Type, bool) ? DP_TYPE_BOOL
                            : DP_INTEGER_TYPE(sizeof(Type), is_unsigned);

  static constexpr Type highest() {
    return static_cast<Type>(
        is_unsigned ? static_cast<Type>(-1)
                    : ((Type(1) << (8 * sizeof(Type) - 2)) - 1) * 2 + 1);
  }
  static constexpr Type lowest() {
    return is_unsigned ? Type() : static_cast<Type>(-highest() - 1);
  }
};

#define DP_DEFINE_REAL(real, its_code, largest)                                \
  template <> struct number<real> : yes {                                      \
    static constexpr dp_type code = its_code;                                  \
    static constexpr real highest() {                                          \
      return static_cast<real>(DP_FLOAT_TOP(largest));                         \
    }                                                                          \
    static constexpr real lowest() { return -highest(); }                      \
  }
DP_DEFINE_REAL(float, DP_TYPE_FLOAT, __FLT_MAX__);
DP_DEFINE_REAL(double, DP_TYPE_DOUBLE, __DBL_MAX__);
DP_DEFINE_REAL(long double, DP_TYPE_LONG_DOUBLE, __LDBL_MAX__);
#undef DP_DEFINE_REAL

#define DP_DEFINE_COMPLEX(real, its_code)                                      \
  __extension__ template <> struct number<__complex__ real> : yes {            \
    static constexpr dp_type code = its_code;                                  \
  }
DP_DEFINE_COMPLEX(float, DP_TYPE_COMPLEX_FLOAT);
DP_DEFINE_COMPLEX(double, DP_TYPE_COMPLEX_DOUBLE);
DP_DEFINE_COMPLEX(long double, DP_TYPE_COMPLEX_LONG_DOUBLE);
#undef DP_DEFINE_COMPLEX

/* A built-in reducer serves any type, so it names none. */
struct built_in : is<void> {};

/* Combines with `op=`, or with `op` for a class that has only that. */
#define DP_DEFINE_REDUCER(name, its_code, op, assign, identity)                \
  struct name : detail::built_in {                                             \
    static constexpr dp_operator code = its_code;                              \
    template <class Type> static Type initial(Type &) { return identity; }     \
    template <class Type> static void combine(Type &dp_out, Type &dp_in) {     \
      name::apply(dp_out, dp_in, detail::rank<1>());                           \
    }                                                                          \
                                                                               \
  private:                                                                     \
    template <class Type>                                                      \
    static auto apply(Type &dp_out, Type &dp_in, detail::rank<1>)              \
        -> decltype(void(dp_out assign dp_in)) {                               \
      dp_out assign dp_in;                                                     \
    }                                                                          \
    template <class Type>                                                      \
    static void apply(Type &dp_out, Type &dp_in, detail::rank<0>) {            \
      dp_out = static_cast<Type>(dp_out op dp_in);                             \
    }                                                                          \
  }

#define DP_DEFINE_LOGICAL(name, its_code, op, identity)                        \
  struct name : detail::built_in {                                             \
    static constexpr dp_operator code = its_code;                              \
    template <class Type> static Type initial(Type &) { return identity; }     \
    template <class Type> static void combine(Type &dp_out, Type &dp_in) {     \
      dp_out = static_cast<Type>(dp_out op dp_in);                             \
    }                                                                          \
  }

/* A type with no known extreme starts from the original's value, which does not
 * change a minimum or maximum. Either of `<` and `>` is enough. */
#define DP_DEFINE_EXTREME(name, its_code, beats, loses, extreme)               \
  struct name : detail::built_in {                                             \
    static constexpr dp_operator code = its_code;                              \
    template <class Type> static Type initial(Type &dp_original) {             \
      return name::start(dp_original, detail::number<Type>());                 \
    }                                                                          \
    template <class Type> static void combine(Type &dp_out, Type &dp_in) {     \
      if (name::wins(dp_in, dp_out, detail::rank<1>()))                        \
        dp_out = dp_in;                                                        \
    }                                                                          \
                                                                               \
  private:                                                                     \
    template <class Type> static Type start(Type &, detail::yes) {             \
      return detail::number<Type>::extreme();                                  \
    }                                                                          \
    template <class Type> static Type start(Type &dp_original, detail::no) {   \
      return dp_original;                                                      \
    }                                                                          \
    template <class Type>                                                      \
    static auto wins(Type &dp_in, Type &dp_out, detail::rank<1>)               \
        -> decltype(dp_in beats dp_out) {                                      \
      return dp_in beats dp_out;                                               \
    }                                                                          \
    template <class Type>                                                      \
    static bool wins(Type &dp_in, Type &dp_out, detail::rank<0>) {             \
      return dp_out loses dp_in;                                               \
    }                                                                          \
  }

template <class Type> Type all_ones(no) { return static_cast<Type>(-1); }
template <class Type> Type all_ones(yes) { return ~Type(); }

} // namespace detail

DP_DEFINE_REDUCER(add, DP_ADD, +, +=, Type());
DP_DEFINE_REDUCER(mul, DP_MUL, *, *=, Type(1));
DP_DEFINE_REDUCER(
    bit_and, DP_BIT_AND, &, &=,
    detail::all_ones<Type>(
        detail::truth<detail::is_class<Type>::value || __is_enum(Type)>()));
DP_DEFINE_REDUCER(bit_or, DP_BIT_OR, |, |=, Type());
DP_DEFINE_REDUCER(bit_xor, DP_BIT_XOR, ^, ^=, Type());
DP_DEFINE_LOGICAL(logical_and, DP_AND, &&, Type(1));
DP_DEFINE_LOGICAL(logical_or, DP_OR, ||, Type());
/* The parentheses of a call would wake a user's `min` or `max` macro; a name on
 * its own, as here, does not. */
DP_DEFINE_EXTREME(min, DP_MIN, <, >, highest);
DP_DEFINE_EXTREME(max, DP_MAX, >, <, lowest);

#undef DP_DEFINE_REDUCER
#undef DP_DEFINE_LOGICAL
#undef DP_DEFINE_EXTREME

} // namespace depragma
}

#pragma GCC diagnostic pop

#endif
