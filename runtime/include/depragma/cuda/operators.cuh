/* operators.cuh - What reductions and atomics combine with
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */

#ifndef DP_CUDA_OPERATORS_CUH
#define DP_CUDA_OPERATORS_CUH

#include "groups.cuh"
#include <limits>

namespace dp {

template <class Type> struct extremes {
  using limits = std::numeric_limits<Type>;
  static constexpr Type most =
      limits::has_infinity ? limits::infinity() : limits::max();
  static constexpr Type least =
      limits::has_infinity ? Type(-limits::infinity()) : limits::lowest();
};

/* The identity is of use only to those that can reduce. */
#define DP_OPERATOR(name, result, neutral)                                     \
  struct name {                                                                \
    template <class Left, class Right>                                         \
    DP_ON_GPU auto operator()(Left a, Right b) const {                         \
      return result;                                                           \
    }                                                                          \
    template <class Type> static DP_ON_GPU Type identity() {                   \
      return Type(neutral);                                                    \
    }                                                                          \
  }
DP_OPERATOR(plus, a + b, 0);
DP_OPERATOR(minus, a - b, 0);
DP_OPERATOR(times, (a * b), 1);
DP_OPERATOR(divided, a / b, 1);
DP_OPERATOR(remainder, a % b, 0);
DP_OPERATOR(shift_left, a << b, 0);
DP_OPERATOR(shift_right, a >> b, 0);
DP_OPERATOR(bit_and, (a & b), -1);
DP_OPERATOR(bit_or, a | b, 0);
DP_OPERATOR(bit_xor, a ^ b, 0);
DP_OPERATOR(both, (bool(a) && bool(b)), 1);
DP_OPERATOR(either, bool(a) || bool(b), 0);
DP_OPERATOR(minimum, b < a ? b : a, extremes<Type>::most);
DP_OPERATOR(maximum, b > a ? b : a, extremes<Type>::least);
DP_OPERATOR(replace, ((void)a, b), 0);
#undef DP_OPERATOR

/* For `x = e op x`. */
template <class Operator> struct reversed {
  template <class Left, class Right>
  DP_ON_GPU auto operator()(Left a, Right b) const {
    return Operator()(b, a);
  }
};

} // namespace dp

#endif
