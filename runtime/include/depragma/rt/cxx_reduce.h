/* cxx_reduce.h - Reductions in C++
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */

#ifndef DP_RT_CXX_REDUCE_H
#define DP_RT_CXX_REDUCE_H

#include "cxx_private.h"
#include "cxx_reducers.h"

/* A reducer is one of cxx_reducers.h, or stands for a `declare reduction`
 * and has these members, which `declared` below gives it:
 *
 *   struct Reducer {
 *     typedef Type type;
 *     static void combine(Type &omp_out, Type &omp_in);
 *     static Type initial(Type &omp_orig);
 *   };
 */

extern "C++" {
namespace depragma {
namespace detail {

template <class Reducer>
using is_built_in = truth<__is_base_of(built_in, Reducer)>;

template <class Type> plain<Type> &unqualified(Type &dp_object) {
  return *static_cast<plain<Type> *>(DP_ADDRESS(dp_object));
}

template <class Reducer, class Type> Type initial(Type &dp_original, yes) {
  return Reducer::initial(dp_original);
}

/* For a class derived from the reducer's. */
template <class Reducer, class Type> Type initial(Type &dp_original, no) {
  Type dp_made;
  static_cast<typename Reducer::type &>(dp_made) =
      Reducer::initial(dp_original);
  return dp_made;
}

template <class Reducer, class Type, class Own = Type>
struct is_in_place : no {};
template <class Reducer, class Type>
struct is_in_place<Reducer, Type, typename Reducer::in_place> : yes {};

/* Builds a private copy in the storage of dp_made. */
template <class Reducer, class Type>
typename only_if<is_in_place<Reducer, Type>::value>::type
build(Type &dp_made, Type &dp_original, rank<1>) {
  Reducer::build(dp_made, dp_original);
}
template <class Reducer, class Type>
void build(Type &dp_made, Type &dp_original, rank<0>) {
  constexpr bool dp_exact = is_built_in<Reducer>::value ||
                            __is_same(plain<typename Reducer::type>, Type);
  DP_NEW_AT(dp_made)
  Type(detail::initial<Reducer>(dp_original, truth<dp_exact>()));
}

template <class Reducer, class Type>
void combine_at(void *dp_out, void *dp_in) noexcept {
  Reducer::combine(*static_cast<Type *>(dp_out), *static_cast<Type *>(dp_in));
}

template <class Reducer, class Type>
using runtime_combines =
    truth<is_built_in<Reducer>::value && number<Type>::value && !DP_IS_SERIAL>;

template <class Reducer, class Type>
void merge(Type *dp_original, Type *dp_mine, dp_size dp_length, yes) {
  dp_reduce_values(Reducer::code, number<Type>::code, dp_original, dp_mine,
                   dp_length);
}
template <class Reducer, class Type>
void merge(Type *dp_original, Type *dp_mine, dp_size dp_length, no) {
  dp_reduce_objects(&combine_at<Reducer, Type>, dp_original, dp_mine, dp_length,
                    sizeof(Type));
}

/* The runtime gets the address of a copy where one is cheap, so that the
 * variable itself can stay in registers in the loop before. */
template <class Reducer, class Type>
void reduce_copy(Type &dp_original, Type dp_copy, yes) {
  dp_reduce_value(Reducer::code, number<Type>::code, &dp_original, &dp_copy);
}
template <class Reducer, class Type>
void reduce_copy(Type &dp_original, Type dp_copy, no) {
  detail::merge<Reducer>(__builtin_addressof(dp_original),
                         __builtin_addressof(dp_copy), 1, no());
}

template <class Type>
using cheap_to_copy =
    truth<sizeof(Type) <= 64 && __is_trivially_copyable(Type) &&
          __is_trivially_constructible(Type, const Type &)>;

template <class Reducer, class Type, class Mine>
DP_CXX_INLINE void reduce(Type &dp_original, Mine &dp_mine, yes) {
  detail::reduce_copy<Reducer, Type>(dp_original, dp_mine,
                                     runtime_combines<Reducer, Type>());
}
template <class Reducer, class Type, class Mine>
void reduce(Type &dp_original, Mine &dp_mine, no) {
  detail::merge<Reducer>(__builtin_addressof(dp_original),
                         static_cast<Type *>(DP_ADDRESS(dp_mine)), 1, no());
}

template <class Type, class Reducer>
using is_for = truth<__is_same(plain<typename Reducer::type>, Type)>;
template <class Type, class Reducer>
using is_for_base = truth<__is_base_of(plain<typename Reducer::type>, Type)>;

/* The first of Reducers that passes Test; Otherwise if none does. */
template <template <class, class> class Test, class Type, class Otherwise,
          class... Reducers>
struct first_of : is<Otherwise> {};
template <template <class, class> class Test, class Type, class Otherwise,
          class Reducer, class... Later>
struct first_of<Test, Type, Otherwise, Reducer, Later...>
    : choose<Test<Type, Reducer>::value, is<Reducer>,
             first_of<Test, Type, Otherwise, Later...>>::type {};

template <class... Types> struct last_of;
template <class Type> struct last_of<Type> : is<Type> {};
template <class Type, class Next, class... Later>
struct last_of<Type, Next, Later...> : last_of<Next, Later...> {};

template <class Type>
using innermost = plain<typename element<plain<Type>>::type>;

} // namespace detail

/* The reducer for the class that a `declare reduction` has become. */
template <class Code> struct declared {
  typedef typename Code::dp_reduced type;
  static void combine(type &dp_out, type &dp_in) {
    Code::dp_reduced_combine(dp_out, dp_in);
  }
  static type initial(type &dp_original) {
    return Code::dp_reduced_initial(dp_original);
  }
};

/* The same where a copy may point into itself, and so is built where it stays.
 */
template <class Code> struct declared_in_place : declared<Code> {
  typedef typename Code::dp_reduced in_place;
  static void build(in_place &dp_made, in_place &dp_original) {
    Code::dp_reduced_build(dp_made, dp_original);
  }
  static in_place initial(in_place &dp_original) {
    in_place dp_made(dp_original);
    dp_made.~in_place();
    build(dp_made, dp_original);
    return dp_made;
  }
};

/* Picks among the reducers of one name where the type is not known until
 * instantiation: the first for the type itself, else the first for a base of
 * it, else the last. An array counts as its elements. */
template <class Type, class... Reducers>
using reducer_for = typename detail::first_of<
    detail::is_for, detail::innermost<Type>,
    typename detail::first_of<detail::is_for_base, detail::innermost<Type>,
                              typename detail::last_of<Reducers...>::type,
                              Reducers...>::type,
    Reducers...>::type;

/* The starting value of a private copy. */
template <class Reducer, class Type> plain<Type> initial(Type &dp_original) {
  constexpr bool dp_exact = detail::is_built_in<Reducer>::value ||
                            detail::is_for<plain<Type>, Reducer>::value;
  return detail::initial<Reducer>(detail::unqualified(dp_original),
                                  detail::truth<dp_exact>());
}

/* Contributes this thread's copy, which it may overwrite. The original is
 * complete after the team's next barrier. */
template <class Reducer, class Type, class Mine>
DP_CXX_INLINE void reduce(Type &dp_original, Mine &dp_mine) {
  detail::reduce<Reducer>(detail::unqualified(dp_original), dp_mine,
                          detail::cheap_to_copy<plain<Type>>());
}

/* Combines a copy into the original at once, with no team. */
template <class Reducer, class Type, class Mine>
DP_CXX_INLINE void combine(Type &dp_original, Mine &dp_mine) {
  Reducer::combine(detail::unqualified(dp_original),
                   detail::unqualified(dp_mine));
}

/* A thread's copy of an array or a section under reduction. */
template <class Reducer, class Element> class private_array {
  typedef detail::innermost<Element> scalar;
  /* NOLINTNEXTLINE(bugprone-sizeof-expression): they may be one type. */
  static constexpr dp_size dp_per_element = sizeof(Element) / (sizeof(scalar));

public:
  /* The copy lies as the original does, relative to dp_alignment. */
  template <class Count>
  private_array(Element *dp_section, Count dp_elements,
                dp_size dp_alignment = 1)
      : dp_original(static_cast<scalar *>(const_cast<void *>(
            static_cast<const volatile void *>(dp_section)))),
        dp_length(static_cast<dp_size>(dp_elements) * dp_per_element) {
    if (alignof(scalar) > 64 && dp_alignment < alignof(scalar))
      dp_alignment = alignof(scalar);
    const dp_size dp_needed = bytes() + dp_alignment - 1;
    dp_storage =
        dp_needed <= sizeof dp_room
            ? dp_room
            : static_cast<unsigned char *>(dp_private_alloc(dp_needed));
    const dp_size dp_skipped =
        (reinterpret_cast<__UINTPTR_TYPE__>(dp_original) -
         reinterpret_cast<__UINTPTR_TYPE__>(dp_storage)) &
        (dp_alignment - 1);
    void *const dp_start = dp_storage + dp_skipped;
    dp_mine = static_cast<scalar *>(dp_start);
    for (dp_size dp_at = 0; dp_at != dp_length; ++dp_at)
      detail::build<Reducer>(dp_mine[dp_at], dp_original[dp_at],
                             detail::rank<1>());
  }
  private_array(const private_array &) = delete;
  private_array &operator=(const private_array &) = delete;

  ~private_array() {
    for (dp_size dp_at = dp_length; dp_at != 0; --dp_at)
      dp_mine[dp_at - 1].~scalar();
    if (dp_storage != dp_room)
      dp_private_free(dp_storage);
  }

  Element *data() { return static_cast<Element *>(DP_ADDRESS(*dp_mine)); }

  void reduce() {
    detail::merge<Reducer>(dp_original, dp_mine, dp_length,
                           detail::runtime_combines<Reducer, scalar>());
  }

  void combine() { combine(dp_original); }
  void combine(scalar *dp_into) {
    for (dp_size dp_at = 0; dp_at != dp_length; ++dp_at)
      Reducer::combine(dp_into[dp_at], dp_mine[dp_at]);
  }

  scalar *original() const { return dp_original; }
  dp_size bytes() const { return dp_length * sizeof(scalar); }

private:
  scalar *dp_original;
  dp_size dp_length;
  unsigned char *dp_storage;
  scalar *dp_mine;
  alignas(scalar) alignas(16) unsigned char dp_room[512];
};

} // namespace depragma
}

#endif
