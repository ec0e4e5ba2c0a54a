/* cxx_traits.h - Type traits, without <type_traits>
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */

#ifndef DP_RT_CXX_TRAITS_H
#define DP_RT_CXX_TRAITS_H

#include "base.h"

#define DP_ADDRESS(lvalue)                                                     \
  const_cast<void *>(                                                          \
      static_cast<const volatile void *>(__builtin_addressof(lvalue)))

/* For the small functions that must leave no call behind. */
#define DP_CXX_INLINE                                                          \
  inline __attribute__((__always_inline__, __no_instrument_function__))

extern "C++" {
namespace depragma {
namespace detail {

template <class Type> struct is {
  typedef Type type;
};
template <bool Holds> struct truth {
  static constexpr bool value = Holds;
};
typedef truth<true> yes;
typedef truth<false> no;

template <bool Holds, class Then, class Else> struct choose : is<Then> {};
template <class Then, class Else>
struct choose<false, Then, Else> : is<Else> {};

template <bool Holds> struct only_if {};
template <> struct only_if<true> : is<void> {};

/* Of overloads that take these, the highest that is viable wins. */
template <int Level> struct rank : rank<Level - 1> {};
template <> struct rank<0> {};

template <class Type> struct no_reference : is<Type> {};
template <class Type> struct no_reference<Type &> : is<Type> {};
template <class Type> struct no_reference<Type &&> : is<Type> {};

template <class Type> struct no_const : is<Type> {};
template <class Type> struct no_const<const Type> : is<Type> {};

template <class Type> struct no_volatile : is<Type> {};
template <class Type> struct no_volatile<volatile Type> : is<Type> {};

template <class Type> struct no_restrict : is<Type> {};
template <class Type> struct no_restrict<Type *__restrict> : is<Type *> {};

/* The innermost element type of an array; any other type is its own. */
template <class Type> struct element : is<Type> {};
template <class Type, dp_size Count>
struct element<Type[Count]> : element<Type> {};
template <class Type> struct element<Type[]> : element<Type> {};

template <class Type> struct is_pointer : no {};
template <class Type> struct is_pointer<Type *> : yes {};

template <class Type>
struct is_class : truth<__is_class(Type) || __is_union(Type)> {};

/* The built-in integers and bool are the types with a built-in `%`. */
template <class Type>
auto has_remainder(Type *dp_value) -> decltype(void(*dp_value % 2), yes());
no has_remainder(...);
template <class Type, bool = is_class<Type>::value || __is_enum(Type)>
struct is_integer : decltype(has_remainder(static_cast<Type *>(nullptr))){};
template <class Type> struct is_integer<Type, true> : no {};

} // namespace detail

/* The type of the object that a variable declared as Type stands for. */
template <class Type>
using object_t = typename detail::no_reference<Type>::type;

/* The type of a private copy of a variable declared as Type. */
template <class Type>
using private_t =
    typename detail::no_const<typename detail::no_reference<Type>::type>::type;

/* Type without reference and qualifiers. */
template <class Type>
using plain = typename detail::no_restrict<
    typename detail::no_volatile<private_t<Type>>::type>::type;

} // namespace depragma
}

#endif
