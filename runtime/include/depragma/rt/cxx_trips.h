/* cxx_trips.h - Loops over integers and iterators
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */

#ifndef DP_RT_CXX_TRIPS_H
#define DP_RT_CXX_TRIPS_H

#include "cxx_traits.h"
#include "trips.h"

/* As in trips.h, and also for pointers and random-access iterators. */
#define DP_TRIPS(first, op, bound, step)                                       \
  ::depragma::detail::dp_cxx_trips<DP_RELATION(op)>(                           \
      (first), (bound), static_cast<dp_index>(step))
#define DP_ADVANCE(first, k, step)                                             \
  ::depragma::detail::dp_cxx_after((first), static_cast<dp_index>(k),          \
                                   static_cast<dp_index>(step))

/* Arguments are taken by value: a reference would need a definition for a
 * static constant member, and cannot bind to a variable-length array. */
extern "C++" {
namespace depragma {
namespace detail {

template <class Type>
using is_iterator = truth<is_class<Type>::value || is_pointer<Type>::value>;

template <int Relation, class First, class Bound>
DP_CXX_INLINE dp_index dp_cxx_trips(First dp_first, Bound dp_bound,
                                    dp_index dp_step, no) {
  typedef decltype(+dp_first + +dp_bound) compared;
  static_assert(is_integer<compared>::value,
                "the bound of a parallel loop must be an integer");
  compared dp_from = static_cast<compared>(dp_first);
  compared dp_to = static_cast<compared>(dp_bound);
  if (!(((Relation & DP_IF_LESS) && dp_from < dp_to) ||
        ((Relation & DP_IF_EQUAL) && dp_from == dp_to) ||
        ((Relation & DP_IF_GREATER) && dp_from > dp_to)))
    return 0;
  typedef decltype(+dp_first) promoted;
  return dp_count_trips(
      Relation, static_cast<dp_count>(dp_to) - static_cast<dp_count>(dp_from),
      dp_step, sizeof(First),
      sizeof(First) < sizeof(int) || static_cast<promoted>(-1) > 0);
}

template <class Left, class Right>
DP_CXX_INLINE auto dp_cxx_precedes(Left &dp_left, Right &dp_right, rank<1>)
    -> decltype(dp_left < dp_right) {
  return dp_left < dp_right;
}
template <class Left, class Right>
DP_CXX_INLINE auto dp_cxx_precedes(Left &dp_left, Right &dp_right, rank<0>)
    -> decltype(dp_right > dp_left) {
  return dp_right > dp_left;
}

/* An unsigned difference cannot say which iterator comes first. */
template <class First, class Bound>
DP_CXX_INLINE auto dp_cxx_distance(First &dp_first, Bound &dp_bound, rank<1>)
    -> decltype(typename only_if<(plain<decltype(dp_bound - dp_first)>(-1) >
                                  0)>::type(),
                void(dp_first - dp_bound),
                void(detail::dp_cxx_precedes(dp_bound, dp_first, rank<1>())),
                dp_index()) {
  return detail::dp_cxx_precedes(dp_bound, dp_first, rank<1>())
             ? -static_cast<dp_index>(dp_first - dp_bound)
             : static_cast<dp_index>(dp_bound - dp_first);
}
template <class First, class Bound>
DP_CXX_INLINE dp_index dp_cxx_distance(First &dp_first, Bound &dp_bound,
                                       rank<0>) {
  return static_cast<dp_index>(dp_bound - dp_first);
}

template <int Relation, class First, class Bound>
DP_CXX_INLINE dp_index dp_cxx_trips(First &dp_first, Bound &dp_bound,
                                    dp_index dp_step, yes) {
  return detail::dp_cxx_trips<Relation>(
      dp_index(), detail::dp_cxx_distance(dp_first, dp_bound, rank<1>()),
      dp_step, no());
}

template <int Relation, class First, class Bound>
DP_CXX_INLINE dp_index dp_cxx_trips(First dp_first, Bound dp_bound,
                                    dp_index dp_step) {
  return detail::dp_cxx_trips<Relation>(dp_first, dp_bound, dp_step,
                                        is_iterator<First>());
}

template <class First>
DP_CXX_INLINE First dp_cxx_after(First dp_first, dp_index dp_trips,
                                 dp_index dp_step, no) {
  typedef decltype(+dp_first + dp_count()) wrapping;
  return static_cast<First>(static_cast<wrapping>(dp_first) +
                            static_cast<wrapping>(dp_trips) *
                                static_cast<wrapping>(dp_step));
}

/* Of all an iterator's operators, OpenMP can count only on `+=` and `-`. */
template <class First>
DP_CXX_INLINE First dp_cxx_after(First dp_first, dp_index dp_trips,
                                 dp_index dp_step, yes) {
  dp_first +=
      static_cast<plain<decltype(dp_first - dp_first)>>(dp_trips * dp_step);
  return dp_first;
}

template <class First>
/* By value, so that an array decays.
 * NOLINTNEXTLINE(performance-unnecessary-value-param) */
DP_CXX_INLINE First dp_cxx_after(First dp_first, dp_index dp_trips,
                                 dp_index dp_step) {
  return detail::dp_cxx_after(dp_first, dp_trips, dp_step,
                              is_iterator<First>());
}

/* Declared before depragma::begin and depragma::end, so that the unqualified
 * calls find only what argument-dependent lookup does. */
namespace range {
void begin() = delete;
void end() = delete;

template <class Type, dp_size Count>
Type *first(Type (&dp_all)[Count], rank<2>) {
  return dp_all;
}
template <class Type, dp_size Count>
Type *past(Type (&dp_all)[Count], rank<2>) {
  return dp_all + Count;
}

template <class Range>
auto first(Range &dp_all, rank<1>)
    -> plain<decltype(void(dp_all.end()), dp_all.begin())> {
  return dp_all.begin();
}
template <class Range>
auto past(Range &dp_all, rank<1>)
    -> plain<decltype(void(dp_all.begin()), dp_all.end())> {
  return dp_all.end();
}

template <class Range>
auto first(Range &dp_all, rank<0>) -> plain<decltype(begin(dp_all))> {
  return begin(dp_all);
}
template <class Range>
auto past(Range &dp_all, rank<0>) -> plain<decltype(end(dp_all))> {
  return end(dp_all);
}
} // namespace range
} // namespace detail

/* What a range-based for would call. */
template <class Range>
auto begin(Range &&dp_all)
    -> decltype(detail::range::first(dp_all, detail::rank<2>())) {
  return detail::range::first(dp_all, detail::rank<2>());
}
template <class Range>
auto end(Range &&dp_all)
    -> decltype(detail::range::past(dp_all, detail::rank<2>())) {
  return detail::range::past(dp_all, detail::rank<2>());
}

} // namespace depragma
}

#endif
