/* atomic_cell.h - Atomic access to a scalar's bytes
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */

#ifndef DP_RT_ATOMIC_CELL_H
#define DP_RT_ATOMIC_CELL_H

#include "base.h"
#include "team.h"
#include "trips.h"

/* At -Og GCC keeps the code for every size, and warns of the sizes not in use.
 */
#pragma GCC diagnostic push
#if __GNUC__ >= 11 && !defined(__clang__)
#pragma GCC diagnostic ignored "-Wstringop-overflow"
#pragma GCC diagnostic ignored "-Wstringop-overread"
#endif

/* The location of an atomic construct. Whether it takes a lock depends only on
 * its size and address, so every access to one object agrees, through whatever
 * lvalue. With optimisation, all that is left of these functions is the
 * instruction for the size at hand. */
typedef struct {
  void *dp_at;
  dp_size dp_bytes;
  int dp_locked;
} dp_cell;

#if __GCC_ATOMIC_LLONG_LOCK_FREE == 2
#define DP_CELL_IF_64(code) code
#else
#define DP_CELL_IF_64(code)
#endif

/* Runs `statement` with dp_word as the unsigned integer of the cell's size, and
 * dp_target as its address. */
#define DP_CELL_DISPATCH(cell, statement)                                      \
  switch ((cell).dp_bytes) {                                                   \
    DP_CELL_CASE(cell, 1, __UINT8_TYPE__, statement)                           \
    DP_CELL_CASE(cell, 2, __UINT16_TYPE__, statement)                          \
    DP_CELL_CASE(cell, 4, __UINT32_TYPE__, statement)                          \
    DP_CELL_IF_64(DP_CELL_CASE(cell, 8, __UINT64_TYPE__, statement))           \
  default:                                                                     \
    __builtin_unreachable();                                                   \
  }
#define DP_CELL_CASE(cell, bytes, integer, statement)                          \
  case bytes: {                                                                \
    typedef integer dp_word;                                                   \
    typedef integer                                                            \
        __attribute__((__may_alias__, __aligned__(bytes))) dp_any_word;        \
    dp_any_word *dp_target = (dp_any_word *)(cell).dp_at;                      \
    statement;                                                                 \
    break;                                                                     \
  }

/* `dp_aligned` is the alignment that the lvalue promises. */
DP_INLINE dp_cell dp_cell_at(void *dp_at, dp_size dp_bytes,
                             dp_size dp_aligned) {
  dp_cell dp_made;
  dp_made.dp_at = dp_at;
  dp_made.dp_bytes = dp_bytes;
  dp_made.dp_locked =
      !(dp_bytes == 1 || dp_bytes == 2 ||
        dp_bytes == 4 DP_CELL_IF_64(|| dp_bytes == 8)) ||
      (dp_aligned < dp_bytes && (__UINTPTR_TYPE__)dp_at % dp_bytes != 0);
#if defined(DEPRAGMA_COUNTING) || defined(DEPRAGMA_SERIAL)
  /* Under a lock no update is tried again, and so counted again. A serial
   * build's lock costs nothing. */
  dp_made.dp_locked = 1;
#endif
  return dp_made;
}

/* The part of a memory order that a load can take, and a store. */
DP_INLINE int dp_load_order(int dp_order) {
  return dp_order == DP_ACQ_REL   ? DP_ACQUIRE
         : dp_order == DP_RELEASE ? DP_RELAXED
                                  : dp_order;
}
DP_INLINE int dp_store_order(int dp_order) {
  return dp_order == DP_ACQ_REL   ? DP_RELEASE
         : dp_order == DP_ACQUIRE ? DP_RELAXED
                                  : dp_order;
}

/* A lock gives acquire and release. The fences put a locked access into the one
 * total order with accesses that take no lock, or another. */
DP_INLINE void dp_cell_lock(dp_cell dp_self, int dp_order) {
  if (dp_order == DP_SEQ_CST && !DP_IS_SERIAL)
    dp_flush(DP_SEQ_CST);
  dp_atomic_lock_at(dp_self.dp_at);
}
DP_INLINE void dp_cell_unlock(dp_cell dp_self, int dp_order) {
  dp_atomic_unlock_at(dp_self.dp_at);
  if (dp_order == DP_SEQ_CST && !DP_IS_SERIAL)
    dp_flush(DP_SEQ_CST);
}

/* Reads the cell, to be followed by dp_cell_commit until that succeeds, or by
 * dp_cell_leave. A lock is held in between, so a locked cell's padding (long
 * double has some) is never compared. */
DP_INLINE void dp_cell_enter(dp_cell dp_self, void *dp_old, int dp_order) {
  if (dp_self.dp_locked) {
    dp_cell_lock(dp_self, dp_order);
    __builtin_memcpy(dp_old, dp_self.dp_at, dp_self.dp_bytes);
    return;
  }
  DP_CELL_DISPATCH(dp_self, {
    dp_word dp_seen = __atomic_load_n(dp_target, dp_load_order(dp_order));
    __builtin_memcpy(dp_old, &dp_seen, dp_self.dp_bytes);
  })
}

DP_INLINE void dp_cell_leave(dp_cell dp_self, int dp_order) {
  if (dp_self.dp_locked)
    dp_cell_unlock(dp_self, dp_order);
}

/* Lets the thread that has won a cell make a few more updates before the cache
 * line moves again. */
DP_INLINE void dp_cell_back_off(void) {
#if defined(__x86_64__) || defined(__i386__)
  __asm__ __volatile__("pause; pause; pause; pause");
#elif defined(__aarch64__)
  __asm__ __volatile__("isb");
#endif
}

/* Stores *dp_new if the cell still has the bytes of *dp_old. Otherwise reads it
 * into *dp_old again and gives 0. */
DP_INLINE int dp_cell_commit(dp_cell dp_self, void *dp_old, const void *dp_new,
                             int dp_order) {
  int dp_stored = 1;
  if (dp_self.dp_locked) {
    __builtin_memcpy(dp_self.dp_at, dp_new, dp_self.dp_bytes);
    dp_cell_unlock(dp_self, dp_order);
    return 1;
  }
  DP_CELL_DISPATCH(dp_self, {
    dp_word dp_seen;
    dp_word dp_next;
    __builtin_memcpy(&dp_seen, dp_old, dp_self.dp_bytes);
    __builtin_memcpy(&dp_next, dp_new, dp_self.dp_bytes);
    dp_stored = __atomic_compare_exchange_n(dp_target, &dp_seen, dp_next, 1,
                                            dp_order, dp_load_order(dp_order));
    if (DP_UNLIKELY(!dp_stored)) {
      dp_cell_back_off();
      dp_seen = __atomic_load_n(dp_target, dp_load_order(dp_order));
      __builtin_memcpy(dp_old, &dp_seen, dp_self.dp_bytes);
    }
  })
  return dp_stored;
}

DP_INLINE void dp_cell_store(dp_cell dp_self, const void *dp_new,
                             int dp_order) {
  if (dp_self.dp_locked) {
    dp_cell_lock(dp_self, dp_order);
    __builtin_memcpy(dp_self.dp_at, dp_new, dp_self.dp_bytes);
    dp_cell_unlock(dp_self, dp_order);
    return;
  }
  DP_CELL_DISPATCH(dp_self, {
    dp_word dp_next;
    __builtin_memcpy(&dp_next, dp_new, dp_self.dp_bytes);
    __atomic_store_n(dp_target, dp_next, dp_store_order(dp_order));
  })
}

DP_INLINE void dp_cell_swap(dp_cell dp_self, void *dp_old, const void *dp_new,
                            int dp_order) {
  if (dp_self.dp_locked) {
    dp_cell_enter(dp_self, dp_old, dp_order);
    dp_cell_commit(dp_self, dp_old, dp_new, dp_order);
    return;
  }
  DP_CELL_DISPATCH(dp_self, {
    dp_word dp_value;
    __builtin_memcpy(&dp_value, dp_new, dp_self.dp_bytes);
    dp_value = __atomic_exchange_n(dp_target, dp_value, dp_order);
    __builtin_memcpy(dp_old, &dp_value, dp_self.dp_bytes);
  })
}

/* A binary operator as an integer constant, different for each. */
#define DP_OPERATOR(op) (4 * (27 op 6) + (0 op 1))

/* Applies an operator to an integer cell with one instruction, if there is one
 * for it, and otherwise gives 0. `dp_reversed` puts the operand on the left. */
DP_INLINE int dp_cell_fetch_op(dp_cell dp_self, void *dp_old, int dp_op,
                               int dp_reversed, dp_count dp_operand,
                               int dp_order) {
  if (dp_self.dp_locked)
    return 0;
  DP_CELL_DISPATCH(dp_self, {
    dp_word dp_value = (dp_word)dp_operand;
    if (dp_op == DP_OPERATOR(+))
      dp_value = __atomic_fetch_add(dp_target, dp_value, dp_order);
    else if (dp_op == DP_OPERATOR(-) && !dp_reversed)
      dp_value = __atomic_fetch_sub(dp_target, dp_value, dp_order);
    else if (dp_op == DP_OPERATOR(&))
      dp_value = __atomic_fetch_and(dp_target, dp_value, dp_order);
    else if (dp_op == DP_OPERATOR(|))
      dp_value = __atomic_fetch_or(dp_target, dp_value, dp_order);
    else if (dp_op == DP_OPERATOR(^))
      dp_value = __atomic_fetch_xor(dp_target, dp_value, dp_order);
    else
      return 0;
    __builtin_memcpy(dp_old, &dp_value, dp_self.dp_bytes);
  })
  return 1;
}

#undef DP_CELL_CASE
#undef DP_CELL_DISPATCH
#undef DP_CELL_IF_64

#pragma GCC diagnostic pop

#endif
