/* cxx_private.h - Private copies of C++ objects
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */

#ifndef DP_RT_CXX_PRIVATE_H
#define DP_RT_CXX_PRIVATE_H

#include "cxx_traits.h"

/* Copy assignment from the object at `from`, which has the type of `lvalue`;
 * element by element for an array. Up to eight extents may be variable. */
#define DP_ASSIGN(lvalue, from)                                                \
  DP_PEEL_4(DP_PEEL_4((::depragma::detail::dp_cxx_peel(), (lvalue))))          \
      .dp_cxx_assign((from), sizeof(lvalue))

/* No template can take a variable-length array. For one, the overloaded comma
 * below is therefore not viable, the built-in one leaves the array as it is,
 * and `*` takes off an extent. What has been wrapped passes through both. */
#define DP_PEEL(value) (::depragma::detail::dp_cxx_peel(), *value)
#define DP_PEEL_4(value) DP_PEEL(DP_PEEL(DP_PEEL(DP_PEEL(value))))

/* `new`, in the storage of `lvalue`. */
#define DP_NEW_AT(lvalue) ::new (::depragma::detail::place{DP_ADDRESS(lvalue)})

extern "C++" {
namespace depragma {
namespace detail {
/* Selects a placement new of our own, which needs no <new>. */
struct place {
  void *dp_at;
};
} // namespace detail
} // namespace depragma

inline void *operator new(dp_size, depragma::detail::place dp_where) {
  return dp_where.dp_at;
}
inline void operator delete(void *, depragma::detail::place) noexcept {}

namespace depragma {
namespace detail {

template <class Element> struct elements {
  Element *dp_first;

  elements operator*() const { return *this; }

  void dp_cxx_assign(const void *dp_from, dp_size dp_bytes) const {
    Element *dp_source = static_cast<Element *>(const_cast<void *>(dp_from));
    if (dp_source == dp_first)
      return;
    for (dp_size dp_at = 0; dp_at != dp_bytes / sizeof(Element); ++dp_at)
      dp_first[dp_at] = dp_source[dp_at];
  }
};

struct peeler {};
inline peeler dp_cxx_peel() { return peeler(); }

template <class Type>
elements<typename element<Type>::type> operator,(peeler, Type &dp_object) {
  return {static_cast<typename element<Type>::type *>(DP_ADDRESS(dp_object))};
}

/* Builds and destroys objects in place, arrays element by element. */
template <class Type> struct lifetime {
  static void begin(Type &dp_object) { DP_NEW_AT(dp_object) Type; }
  template <class Source> static void begin(Type &dp_object, Source &dp_from) {
    DP_NEW_AT(dp_object) Type(dp_from);
  }
  static void end(Type &dp_object) { dp_object.~Type(); }
};

template <class Type, dp_size Count> struct lifetime<Type[Count]> {
  static void begin(Type *dp_array) {
    for (dp_size dp_at = 0; dp_at != Count; ++dp_at)
      lifetime<Type>::begin(dp_array[dp_at]);
  }
  template <class Source> static void begin(Type *dp_array, Source *dp_from) {
    for (dp_size dp_at = 0; dp_at != Count; ++dp_at)
      lifetime<Type>::begin(dp_array[dp_at], dp_from[dp_at]);
  }
  static void end(Type *dp_array) {
    for (dp_size dp_at = Count; dp_at != 0; --dp_at)
      lifetime<Type>::end(dp_array[dp_at - 1]);
  }
};

} // namespace detail

/* Holds a default-initialised or copy-constructed object. It is for a type that
 * may be an array, which no declaration can initialise from another. */
template <class Type> struct local {
  Type value;

  local() {}
  template <class Source> explicit local(Source &dp_from) : value(dp_from) {}
};

template <class Type, dp_size Count> struct local<Type[Count]> {
  union {
    private_t<Type> value[Count];
  };

  local() { dp_lifetime::begin(value); }
  template <class Source> explicit local(Source *dp_from) {
    dp_lifetime::begin(value, dp_from);
  }
  local(const local &) = delete;
  local &operator=(const local &) = delete;
  ~local() { dp_lifetime::end(value); }

private:
  typedef detail::lifetime<private_t<Type>[Count]> dp_lifetime;
};

} // namespace depragma
}

#endif
