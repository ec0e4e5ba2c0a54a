/* cxx_private.h - Private copies of C++ objects
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */

#ifndef DP_RT_CXX_PRIVATE_H
#define DP_RT_CXX_PRIVATE_H

#include "cxx_traits.h"
#include "reduce.h"

/* Copy assignment from the object at `from`, which has the type of `lvalue`;
 * element by element for an array. */
#define DP_ASSIGN(lvalue, from)                                                \
  DP_INNERMOST(lvalue).dp_cxx_assign((from), sizeof(lvalue))

/* The same by copy construction, after destroying the elements. No declaration
 * can initialise a variable-length array from another. */
#define DP_REBUILD(lvalue, from)                                               \
  ::depragma::detail::dp_cxx_rebuild(DP_INNERMOST(lvalue), (from),             \
                                     sizeof(lvalue))

/* The innermost elements of `lvalue`. Up to eight extents may be variable. */
#define DP_INNERMOST(lvalue)                                                   \
  DP_PEEL_4(DP_PEEL_4((::depragma::detail::dp_cxx_peel(), (lvalue))))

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

template <class Element>
void dp_cxx_rebuild(elements<Element> dp_to, const void *dp_from,
                    dp_size dp_bytes) {
  Element *dp_source = static_cast<Element *>(const_cast<void *>(dp_from));
  for (dp_size dp_at = 0; dp_at != dp_bytes / sizeof(Element); ++dp_at) {
    lifetime<Element>::end(dp_to.dp_first[dp_at]);
    lifetime<Element>::begin(dp_to.dp_first[dp_at], dp_source[dp_at]);
  }
}

} // namespace detail

/* These begin and end the life of a copy in raw storage. */
template <class Type> void dp_cxx_build(Type &dp_made, Type &dp_from) {
  detail::lifetime<Type>::begin(dp_made, dp_from);
}
template <class Type> void dp_cxx_destroy(Type &dp_made) {
  detail::lifetime<Type>::end(dp_made);
}

/* Holds default-initialised or copy-constructed objects on the heap. They are
 * the innermost elements of Type, which may be a reference. */
template <class Type> class dp_heap_array {
  typedef
      typename detail::element<typename detail::no_reference<Type>::type>::type
          dp_given;
  typedef plain<dp_given> dp_own;

  dp_size dp_count;
  dp_own *dp_first = static_cast<dp_own *>(
      dp_private_alloc_aligned(dp_count * sizeof(dp_own), alignof(dp_own)));

public:
  explicit dp_heap_array(dp_size dp_bytes)
      : dp_count(dp_bytes / sizeof(dp_own)) {
    for (dp_size dp_at = 0; dp_at != dp_count; ++dp_at)
      detail::lifetime<dp_own>::begin(dp_first[dp_at]);
  }
  dp_heap_array(dp_size dp_bytes, const volatile void *dp_from)
      : dp_count(dp_bytes / sizeof(dp_own)) {
    dp_given *dp_source = static_cast<dp_given *>(const_cast<void *>(dp_from));
    for (dp_size dp_at = 0; dp_at != dp_count; ++dp_at)
      detail::lifetime<dp_own>::begin(dp_first[dp_at], dp_source[dp_at]);
  }
  dp_heap_array(const dp_heap_array &) = delete;
  dp_heap_array &operator=(const dp_heap_array &) = delete;
  ~dp_heap_array() {
    while (dp_count != 0)
      detail::lifetime<dp_own>::end(dp_first[--dp_count]);
    dp_private_free(dp_first);
  }

  void *data() const { return dp_first; }
};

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
