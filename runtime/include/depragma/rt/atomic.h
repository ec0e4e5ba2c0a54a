/* atomic.h - The atomic construct
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */

#ifndef DP_RT_ATOMIC_H
#define DP_RT_ATOMIC_H

#include "atomic_cell.h"

/* In all of these `x` is a scalar lvalue other than a bit-field, and every
 * argument is evaluated once, before the access.
 *
 *   DP_ATOMIC_READ(x, order)            gives x
 *   DP_ATOMIC_WRITE(x, value, order)    x = value
 *   DP_ATOMIC_SWAP(x, value, order)     x = value; gives the old x
 *   DP_ATOMIC_COMPARE(x, op, expected, desired, old, order)
 *       old = x; if (x op expected) x = desired; gives the test's result
 *
 * The updates compute x = x op operand, or x = operand op x where reversed, in
 * the types that the language would use. FETCH_OP gives the old value and
 * OP_FETCH the new. */
#define DP_ATOMIC_FETCH_OP(x, op, operand, order)                              \
  DP_ATOMIC_APPLY(x, op, operand, order, DP_X_FIRST, dp_x_old)
#define DP_ATOMIC_OP_FETCH(x, op, operand, order)                              \
  DP_ATOMIC_APPLY(x, op, operand, order, DP_X_FIRST, dp_x_new)
#define DP_ATOMIC_UPDATE(x, op, operand, order)                                \
  ((void)DP_ATOMIC_OP_FETCH(x, op, operand, order))
#define DP_ATOMIC_FETCH_OP_REVERSED(x, op, operand, order)                     \
  DP_ATOMIC_APPLY(x, op, operand, order, DP_X_SECOND, dp_x_old)
#define DP_ATOMIC_OP_FETCH_REVERSED(x, op, operand, order)                     \
  DP_ATOMIC_APPLY(x, op, operand, order, DP_X_SECOND, dp_x_new)
#define DP_ATOMIC_UPDATE_REVERSED(x, op, operand, order)                       \
  ((void)DP_ATOMIC_OP_FETCH_REVERSED(x, op, operand, order))

/* Pick the left side of an update, given x and the operand in that order. */
#define DP_X_FIRST(x, operand) x
#define DP_X_SECOND(x, operand) operand

#ifndef __cplusplus /* cxx_atomic.h has the C++ forms. */

#define DP_CELL(x) dp_cell_at(DP_ADDRESS(x), sizeof(x), __alignof__(x))

#define DP_ATOMIC_READ(x, order)                                               \
  __extension__({                                                              \
    dp_cell dp_x_read = DP_CELL(x);                                            \
    DP_VALUE_TYPE(x) dp_x_seen;                                                \
    dp_cell_enter(dp_x_read, &dp_x_seen, order);                               \
    dp_cell_leave(dp_x_read, order);                                           \
    dp_x_seen;                                                                 \
  })

#define DP_ATOMIC_WRITE(x, value, order)                                       \
  __extension__({                                                              \
    DP_VALUE_TYPE(x) dp_x_written = (DP_VALUE_TYPE(x))(value);                 \
    dp_cell_store(DP_CELL(x), &dp_x_written, order);                           \
  })

#define DP_ATOMIC_SWAP(x, value, order)                                        \
  __extension__({                                                              \
    DP_VALUE_TYPE(x) dp_x_out, dp_x_in = (DP_VALUE_TYPE(x))(value);            \
    dp_cell_swap(DP_CELL(x), &dp_x_out, &dp_x_in, order);                      \
    dp_x_out;                                                                  \
  })

/* GCC would warn that a float is promoted for the builtin. */
#define DP_CLASS_OF(value)                                                     \
  __builtin_classify_type(__builtin_choose_expr(                               \
      __builtin_types_compatible_p(__typeof__(value), float), 0.0, (value)))
#define DP_IS_ADDRESS(value) (DP_CLASS_OF(value) == 5)
#define DP_UNLESS_ADDRESS(test, value)                                         \
  __builtin_choose_expr(DP_IS_ADDRESS(test), 0, value)
/* Integers, characters, enumerations and _Bool. */
#define DP_IS_INTEGER(value) (DP_CLASS_OF(value) <= 4)
#define DP_IS_COMPLEX(value) (DP_CLASS_OF(value) == 9)

/* One side of `x op operand`, converted by a cast as the operator would convert
 * it, to keep -Wconversion quiet. `result` has the operation's type. */
#define DP_CONVERTED(side, op, result)                                         \
  ((__typeof__(__builtin_choose_expr(                                          \
      DP_OPERATOR(op) == DP_OPERATOR(&&) ||                                    \
          DP_OPERATOR(op) == DP_OPERATOR(||),                                  \
      (_Bool)0,                                                                \
      __builtin_choose_expr(                                                   \
          DP_IS_ADDRESS(result), side,                                         \
          __builtin_choose_expr(                                               \
              DP_IS_COMPLEX(side), result,                                     \
              __real__ DP_UNLESS_ADDRESS(result, result))))))side)

#define DP_ATOMIC_APPLY(x, op, operand, order, left, wanted)                   \
  __extension__({                                                              \
    dp_cell dp_x_cell = DP_CELL(x);                                            \
    __auto_type dp_x_by = ((void)0, (operand));                                \
    DP_VALUE_TYPE(x) dp_x_old = 0, dp_x_new;                                   \
    __typeof__(left(dp_x_old, dp_x_by) op left(dp_x_by, dp_x_old)) dp_x_exact; \
    int dp_x_done =                                                            \
        DP_IS_INTEGER(dp_x_new) && DP_IS_INTEGER(dp_x_by) &&                   \
        !__builtin_types_compatible_p(__typeof__(dp_x_new), _Bool) &&          \
        dp_cell_fetch_op(dp_x_cell, &dp_x_old, DP_OPERATOR(op), left(0, 1),    \
                         (dp_count) __builtin_choose_expr(                     \
                             DP_IS_INTEGER(dp_x_by), dp_x_by, 0),              \
                         order);                                               \
    if (!dp_x_done)                                                            \
      dp_cell_enter(dp_x_cell, &dp_x_old, DP_RELAXED);                         \
    do {                                                                       \
      dp_x_exact = DP_CONVERTED(left(dp_x_old, dp_x_by), op, dp_x_exact)       \
          op DP_CONVERTED(left(dp_x_by, dp_x_old), op, dp_x_exact);            \
      dp_x_new = (__typeof__(dp_x_new))dp_x_exact;                             \
    } while (!dp_x_done &&                                                     \
             !dp_cell_commit(dp_x_cell, &dp_x_old, &dp_x_new, order));         \
    wanted;                                                                    \
  })

#define DP_ATOMIC_COMPARE(x, op, expected, desired, old, order)                \
  __extension__({                                                              \
    dp_cell dp_x_tested = DP_CELL(x);                                          \
    DP_VALUE_TYPE(x) dp_x_found, dp_x_desired = (DP_VALUE_TYPE(x))(desired);   \
    typedef __typeof__(dp_x_found +                                            \
                       DP_UNLESS_ADDRESS(dp_x_found, (expected))) dp_x_common; \
    dp_x_common dp_x_now, dp_x_expected = (dp_x_common)(expected);             \
    int dp_x_holds;                                                            \
    dp_cell_enter(dp_x_tested, &dp_x_found, order);                            \
    do {                                                                       \
      dp_x_now = (dp_x_common)dp_x_found;                                      \
      dp_x_holds = dp_x_now op dp_x_expected;                                  \
    } while (dp_x_holds &&                                                     \
             !dp_cell_commit(dp_x_tested, &dp_x_found, &dp_x_desired, order)); \
    if (!dp_x_holds)                                                           \
      dp_cell_leave(dp_x_tested, order);                                       \
    (old) = dp_x_found;                                                        \
    dp_x_holds;                                                                \
  })

#endif

#endif
