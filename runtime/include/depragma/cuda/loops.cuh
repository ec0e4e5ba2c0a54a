/* loops.cuh - Sharing out a loop's iterations
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */

/*   for (int i = 0; i < n; i++)
 *   -->   for (int i : dp::share(dp::grid_threads(), dp::range<int>(0, n))) */

#ifndef DP_CUDA_LOOPS_CUH
#define DP_CUDA_LOOPS_CUH

#include "groups.cuh"
#include <climits>

namespace dp {

/* <, <=, >, >=, != and == */
enum relation { below, up_to, above, down_to, until, equal };

template <class Left, class Right>
DP_ANYWHERE bool holds(Left left, relation test, Right right) {
  using common = std::common_type_t<Left, Right>;
  common first = left, second = right;
  return test == below     ? first < second
         : test == up_to   ? first <= second
         : test == above   ? first > second
         : test == down_to ? first >= second
         : test == until   ? first != second
                           : first == second;
}

/* The values of a counter, which is an integer or a pointer. */
template <class Type> struct counted {
  /* 32-bit arithmetic takes half the registers and far fewer instructions. */
  using index =
      std::conditional_t<sizeof(Type) <= 4, unsigned, unsigned long long>;

  Type first;
  long long step;
  index trips;

  DP_ANYWHERE Type operator[](index k) const {
    if constexpr (std::is_pointer_v<Type>)
      return first + static_cast<long long>(k) * step;
    else
      return Type(index(first) + k * index(step));
  }
  DP_ANYWHERE Type last() const { return (*this)[trips - 1]; }
  /* What the loop leaves in its counter. */
  DP_ANYWHERE Type past() const { return (*this)[trips]; }
};

/* for (Type i = first; i test bound; i += step) */
template <class Type, class Bound>
DP_ANYWHERE counted<Type> count(Type first, relation test, Bound bound,
                                long long step = 1) {
  using index = typename counted<Type>::index;
  index gap, stride = index(step), mask = ~index(0);
  if constexpr (std::is_pointer_v<Type>) {
    gap = index(bound - first);
  } else {
    gap = index(bound) - index(first);
    mask >>= 8 * (sizeof(index) - sizeof(Type));
  }
  /* Modulo the counter's width, since `u += -1u` goes down. */
  bool down = test == until ? (stride & mask) > mask / 2
                            : test == above || test == down_to;
  gap = (down ? -gap : gap) & mask;
  stride = (down ? -stride : stride) & mask;
  bool inclusive = test == up_to || test == down_to;
  index trips = holds(first, test, bound) ? (gap - !inclusive) / stride + 1 : 0;
  return {first, step, trips};
}

/* for (Type i = first; i < bound; i++) */
template <class Type, class Bound>
DP_ANYWHERE counted<Type> range(Type first, Bound bound) {
  return count<Type>(first, below, bound);
}
template <class Type, class Bound>
DP_ANYWHERE auto trips(Type first, Bound bound) {
  return range<Type>(first, bound).trips;
}

/* `i < bound` for a counter that starts at 0 or above. A step of a whole grid
 * may take it past INT_MAX, where it turns negative. */
DP_ON_GPU bool before(int i, int bound) {
  return unsigned(i) < unsigned(bound > 0 ? bound : 0);
}

/* The flat numbers of a collapsed nest's iterations. */
template <class... Loops>
DP_ANYWHERE counted<unsigned long long> collapse(const Loops &...loops) {
  return {0, 1, (1ull * ... * loops.trips)};
}

/* The counter of `loop` in such an iteration, given the loops inside it.
 * Stored companions of ABI 1 call this. */
template <class Loop, class... Inner>
DP_ON_GPU auto counter_of(unsigned long long flat, const Loop &loop,
                          const Inner &...inner) {
  return loop[flat / (1ull * ... * inner.trips) % loop.trips];
}

/* Divides 32-bit numbers by a multiplication. Making one takes a 64-bit
 * division, so that is left to the launcher. */
struct divisor {
  unsigned long long value, inverse;

  /* Lemire, Kaser and Kurz, "Faster remainder by direct computation". */
  explicit divisor(unsigned long long value)
      : value(value), inverse(value > 1 ? ~0ull / value + 1 : 0) {}
  DP_ON_GPU unsigned quotient(unsigned whole) const {
    unsigned long long low = __umulhi(whole, unsigned(inverse));
    return value > 1 ? unsigned((whole * (inverse >> 32) + low) >> 32) : whole;
  }
};

struct plain_divisor {
  unsigned long long value;
  DP_ON_GPU unsigned quotient(unsigned whole) const {
    return whole / unsigned(value);
  }
};

template <size_t Depth> struct position {
  unsigned long long steps[Depth];
};

/* How far each loop of a collapsed nest has come in iteration `flat` of `all`,
 * given the lengths of all but the outermost. */
template <class Divisor, size_t Inner>
DP_ON_GPU position<Inner + 1> unflatten(unsigned long long flat,
                                        unsigned long long all,
                                        const Divisor (&lengths)[Inner]) {
  position<Inner + 1> at;
  if (all >> 32 == 0) {
    auto rest = unsigned(flat);
#pragma unroll
    for (size_t k = Inner; k > 0; k--) {
      unsigned next = lengths[k - 1].quotient(rest);
      at.steps[k] = rest - next * unsigned(lengths[k - 1].value);
      rest = next;
    }
    at.steps[0] = rest;
    return at;
  }
#pragma unroll
  for (size_t k = Inner; k > 0; k--) {
    at.steps[k] = flat % lengths[k - 1].value;
    flat /= lengths[k - 1].value;
  }
  at.steps[0] = flat;
  return at;
}

/* An array of which each iteration uses the element at its counter. */
struct elementwise {
  template <class Type>
  elementwise(Type *array, bool is_stored)
      : start(size_t(array)), size(sizeof(Type)), is_stored(is_stored) {}
  size_t start, size;
  bool is_stored;
};

/* Whether no iteration of a loop with a step of 1 can meet another's stores. */
template <class Type, size_t Count>
bool alike_or_apart(const counted<Type> &loop,
                    const elementwise (&arrays)[Count]) {
  for (const elementwise &a : arrays)
    for (const elementwise &b : arrays) {
      size_t gap = (b.start + size_t(loop.first) * b.size) -
                   (a.start + size_t(loop.first) * a.size);
      if (a.is_stored && (a.start != b.start || a.size != b.size) &&
          (gap < loop.trips * a.size || -gap < loop.trips * b.size))
        return false;
    }
  return true;
}

struct finished {};

/* Neighbours take neighbouring iterations, so that their accesses coalesce. */
template <class Type> class strided {
public:
  DP_ON_GPU strided(party among, const counted<Type> &loop)
      : loop(loop), k(among.rank), stride(among.size),
        more(!among.idle && k < loop.trips) {}

  DP_ON_GPU strided begin() const { return *this; }
  DP_ON_GPU finished end() const { return {}; }
  DP_ON_GPU bool operator!=(finished) const { return more; }
  DP_ON_GPU Type operator*() const { return loop[k]; }
  DP_ON_GPU void operator++() {
    /* Before the sum, which may wrap. */
    more = loop.trips - k > stride;
    k += stride;
  }

private:
  counted<Type> loop;
  typename counted<Type>::index k, stride;
  bool more;
};

template <class Type>
DP_ON_GPU strided<Type> share(party among, const counted<Type> &loop) {
  return {among, loop};
}

/* The same for a short body and a step of 1. While there is enough work, a warp
 * takes `Run` rows of neighbouring iterations at once, which differ by constant
 * offsets and need no tests. An inner loop is often short, so if it has one
 * warp, that takes the rest in the same way, with a test for each row. */
template <unsigned Run, bool IsInner = false, class Type, class Body>
DP_ON_GPU void each(party among, counted<Type> loop, Body body) {
  if (among.size % warp_size == 0 && among.size <= INT_MAX / Run) {
    int round = int(among.size * Run);
    int mine = int((among.rank - among.rank % warp_size) * Run +
                   among.rank % warp_size);
    /* Unsigned, since it may pass the counter's range after the last round. */
    using index = typename counted<Type>::index;
    index next = index(loop.first) + mine;
    auto run = [&](int left) DP_INLINED {
#pragma unroll
      for (int k = 0; k < int(Run * warp_size); k += warp_size) {
        if (k >= left)
          break;
        body(Type(Type(next) + k));
      }
    };
#pragma unroll 1
    for (; loop.trips >= unsigned(round); loop.trips -= round, next += round)
      run(INT_MAX);
    loop.first = Type(next - mine);
    if constexpr (IsInner) {
      if (among.size == warp_size)
        return run(int(loop.trips) - mine);
    }
  }
#pragma unroll 1
  for (Type i : share(among, loop))
    body(i);
}

/* A static schedule. With a size of 0 each member gets one even chunk. */
struct chunks {
  party among;
  long long size;
};

/* One member's chunks of [0, total), an index at a time. */
class turns {
public:
  using index = unsigned long long;

  DP_ON_GPU turns(chunks schedule, index total)
      : total(total),
        size(schedule.size > 0
                 ? index(schedule.size)
                 : (total + schedule.among.size - 1) / schedule.among.size),
        round(size * schedule.among.size),
        first(schedule.among.idle ? total : size * schedule.among.rank) {}

  DP_ON_GPU bool done() const { return first >= total; }
  DP_ON_GPU index begin() const { return first; }
  DP_ON_GPU index length() const {
    return done() ? 0 : total - first < size ? total - first : size;
  }
  DP_ON_GPU void next() { first += round; }

private:
  index total, size, round, first;
};

/* Chunks for the blocks, and in each of those, chunks for its threads. */
template <class Type> class dealt {
public:
  DP_ON_GPU dealt(chunks outer, chunks inner, const counted<Type> &loop)
      : loop(loop), inner(inner), block(outer, loop.trips),
        mine(inner, block.length()) {
    settle();
  }

  DP_ON_GPU dealt begin() const { return *this; }
  DP_ON_GPU finished end() const { return {}; }
  DP_ON_GPU bool operator!=(finished) const { return !block.done(); }
  DP_ON_GPU Type operator*() const {
    return loop[block.begin() + mine.begin() + offset];
  }
  DP_ON_GPU void operator++() {
    if (++offset < mine.length())
      return;
    offset = 0;
    mine.next();
    settle();
  }

private:
  DP_ON_GPU void settle() {
    while (!block.done() && mine.done()) {
      block.next();
      mine = turns(inner, block.length());
    }
  }

  counted<Type> loop;
  chunks inner;
  turns block, mine;
  turns::index offset = 0;
};

template <class Type>
DP_ON_GPU dealt<Type> share(chunks outer, chunks inner,
                            const counted<Type> &loop) {
  return {outer, inner, loop};
}

template <class Type>
DP_ON_GPU dealt<Type> share(chunks schedule, const counted<Type> &loop) {
  return {{{0, 1}, 0}, schedule, loop};
}

} // namespace dp

#endif
