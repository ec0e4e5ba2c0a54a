/* reduce.cuh - Reductions
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */

/* Shuffles combine a warp, and shared memory a block. Each block leaves a
 * partial result, and the last block to end combines them. The order is fixed,
 * whichever block that is, so equal launches give equal results.
 *
 * `Group` is who combines, and `Owner` is who has one copy. */

#ifndef DP_CUDA_REDUCE_CUH
#define DP_CUDA_REDUCE_CUH

#include "atomic.cuh"
#include "teams.cuh"

namespace dp {

template <class Operator>
constexpr bool is_built_in = is_one_of<Operator, plus, times, minimum, maximum,
                                       bit_and, bit_or, bit_xor, both, either>;

/* The first lane gets the total of the first `count`, of the `present` that
 * call this. */
template <class Operator, class Type>
DP_ON_GPU Type lanes_total(Type value, unsigned lane, unsigned count,
                           unsigned present) {
  if (count == warp_size) {
    /* The lanes that would be left out only spoil their own values. A declared
     * operator could tell, so it is not given them. */
    if constexpr (std::is_arithmetic_v<Type> && is_built_in<Operator>) {
#pragma unroll
      for (unsigned gap = warp_size / 2; gap > 0; gap /= 2)
        value = Type(Operator()(value, shuffled(value, [=](auto word) {
                                  return __shfl_down_sync(~0u, word, gap);
                                })));
      return value;
    }
  }
  unsigned mask = ~0u >> (warp_size - present);
#pragma unroll
  for (unsigned gap = warp_size / 2; gap > 0; gap /= 2) {
    if (gap >= count)
      continue;
    Type other = shuffled(
        value, [=](auto word) { return __shfl_down_sync(mask, word, gap); });
    if (lane + gap < count)
      value = Type(Operator()(value, other));
  }
  return value;
}

/* The result is the leader's alone. */
template <class Operator, class Group, class Owner, class Type>
DP_ON_GPU Type leaders_total(Type value) {
  if constexpr (std::is_same_v<Group, Owner>) {
    return value;
  } else if constexpr (std::is_same_v<Group, warp>) {
    return lanes_total<Operator>(value, warp::rank(), warp_size, warp_size);
  } else {
    unsigned lane = block::rank() % warp_size, row = block::rank() / warp_size;
    unsigned present = min(block::size() - row * warp_size, warp_size);
    if (std::is_same_v<Owner, thread>)
      value = lanes_total<Operator>(value, lane, present, present);
    unsigned rows = (block::size() + warp_size - 1) / warp_size;
    /* Callers count on a barrier here. */
    if (rows == 1)
      return block::sync(), value;
    block::pass<warp_size>(
        value, lane == 0, row, lane, [] { block::sync(); },
        block::rank() < rows);
    if (row == 0)
      value = lanes_total<Operator>(value, lane, rows, present);
    return value;
  }
}

/* Into an original of which each thread has its own. */
template <class Operator, class Group, class Owner, class Type>
DP_ON_GPU void reduce(Type &original, Type mine) {
  Type total = leaders_total<Operator, Group, Owner>(mine);
  if (!std::is_same_v<Group, Owner>)
    Group::broadcast(total);
  original = Type(Operator()(original, total));
}

/* The bytes are compared, since -0.0 equals +0.0 and a NaN equals nothing. */
template <class Type> DP_ON_GPU bool differ(const Type &a, const Type &b) {
  if constexpr (std::is_integral_v<Type>)
    return a != b;
  using part = std::conditional_t<is_word<Type>, word_for<Type>, unsigned char>;
  auto first = as<cell<part[sizeof(Type) / sizeof(part)]>>(a);
  auto second = as<decltype(first)>(b);
  for (size_t k = 0; k < sizeof(Type) / sizeof(part); k++)
    if ((*first)[k] != (*second)[k])
      return true;
  return false;
}

/* Into an original in memory, which other groups may be merging into. */
template <class Operator, class Group, class Owner, class Type>
DP_ON_GPU void merge(span<Type> original, span<Type> mine) {
  /* A thread changes few elements of a long array, such as a histogram. */
  if constexpr (std::is_same_v<Owner, thread> && std::is_arithmetic_v<Type>) {
    if (original.length > 1024) {
      for (size_t k = 0; k < original.length; k++)
        if (differ(mine.data[k], Operator::template identity<Type>()))
          atomic<Operator>(original.data[k], mine.data[k]);
      return;
    }
  }
  for (size_t k = 0; k < original.length; k++) {
    Type total = leaders_total<Operator, Group, Owner>(mine.data[k]);
    if (Group::leader())
      atomic<Operator>(original.data[k], total);
  }
}

template <class Operator, class Type>
DP_ON_GPU void merge(const team &threads, span<Type> original,
                     span<Type> mine) {
  if (threads.is_block())
    merge<Operator, block, thread>(original, mine);
  else
    merge<Operator, thread, thread>(original, mine);
}

/* For a scalar that at most one iteration of a loop sets. */
template <class Type>
DP_ON_GPU void store_if_changed(Type &original, Type mine, Type start) {
  if (differ(mine, start))
    atomic_write(original, mine);
}

/* Leaves the block's total for `combine`. */
template <class Operator, class Owner, class Type>
DP_ON_GPU void deposit(Type *partials, Type mine) {
  Type total = leaders_total<Operator, block, Owner>(mine);
  if (block::leader())
    partials[block::number()] = total;
}

/* Ends a kernel that deposits. It is true in the first warp of the last block
 * to get here, which then sees what every block has written. `*arrivals` counts
 * from 0, and wraps to 0 for the next kernel. */
DP_ON_GPU bool is_last_block(unsigned *arrivals) {
  block::sync();
  if (block::rank() >= warp_size)
    return false;
  unsigned last = block::count() - 1, arrived = 0;
  if (block::leader()) {
    __threadfence();
    arrived = atomicInc(arrivals, last);
  }
  unsigned mask = ~0u >> (warp_size - min(block::size(), warp_size));
  if (__shfl_sync(mask, arrived, 0) != last)
    return false;
  __threadfence();
  __syncwarp(mask);
  return true;
}

/* A block's first warp combines the partial results into the original. */
template <class Operator, class Type>
DP_ON_GPU void combine(const volatile void *original, const Type *partials,
                       unsigned length = block::count()) {
  unsigned lane = block::rank(), present = min(block::size(), warp_size);
  Type total = Operator::template identity<Type>();
#pragma unroll 4
  for (unsigned k = lane; k < length; k += present)
    total = Type(Operator()(total, partials[k]));
  total = lanes_total<Operator>(total, lane, present, present);
  Type &result = *static_cast<Type *>(address(original));
  if (lane == 0)
    result = Type(Operator()(result, total));
}

/* What a kernel is given for a reduction over its whole grid. */
template <class Type> struct total {
  const volatile void *original;
  Type *partials;
  unsigned *arrivals;
};

template <class Operator, class Owner, class Type>
DP_ON_GPU void deposit(const total<Type> &into, Type mine) {
  deposit<Operator, Owner>(into.partials, mine);
}

/* Ends a kernel that has deposited into these totals. */
template <class... Operators, class... Types>
DP_ON_GPU void combine_totals(const total<Types> &...all) {
  if (is_last_block((all.arrivals, ...)))
    (combine<Operators>(all.original, all.partials), ...);
}

/* Both steps, for a kernel with one total. */
template <class Operator, class Owner, class Type>
DP_ON_GPU void reduce_grid(const total<Type> &into, Type mine) {
  deposit<Operator, Owner>(into, mine);
  combine_totals<Operator>(into);
}

/* The companions of ABI 1 launch this after a kernel that deposits. */
template <class Operator, class Type>
static __global__ void combine_partials(Type *original, const Type *partials,
                                        unsigned length) {
  combine<Operator>(original, partials, length);
}

} // namespace dp

#endif
