/* cxx_device.h - A launch as a lambda, and its arguments
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */

#ifndef DP_RT_CXX_DEVICE_H
#define DP_RT_CXX_DEVICE_H

#include "cxx_parallel.h"
#include "cxx_reduce.h"
#include "gang.h"
#include "layout.h"
#include "map.h"

/* Parts of a map's kind, for an x whose type depends on a template parameter.
 */
#define DP_KIND_IF(trait, kind, x)                                             \
  (::depragma::detail::trait<::depragma::plain<__typeof__(x)>>::value ? (kind) \
                                                                      : 0u)
#define DP_IF_HOLDER(x) DP_KIND_IF(may_hold_pointers, DP_HOLDS_POINTERS, x)
#define DP_IF_CLOSURE(x) DP_KIND_IF(may_be_closure, DP_HOLDS_POINTERS, x)
#define DP_IF_ADAPTED(x) DP_KIND_IF(may_be_adapted, DP_HOLDS_POINTERS, x)
#define DP_IF_POINTER(x) DP_KIND_IF(is_data_pointer, DP_HOLDS_POINTERS, x)

/* Declares a static member or a variable template's instance, and gives 0. The
 * kind is DP_TO, with or without DP_UNORDERED. */
#define DP_DECLARED(kind, ...)                                                 \
  ((void)&::depragma::detail::declared<                                        \
       ::depragma::detail::variable_at<__typeof__(__VA_ARGS__) *,              \
                                       (&__VA_ARGS__)>,                        \
       (kind)>::done,                                                          \
   0u)
/* DP_GLOBAL for such a variable. */
#define DP_DECLARED_GLOBAL(kind, ...)                                          \
  ((void)DP_DECLARED(kind, __VA_ARGS__), DP_GLOBAL((__VA_ARGS__)))

/* Follows the declaration of a function's static variable. */
#define DP_DECLARE_LOCAL(x)                                                    \
  {                                                                            \
    struct dp_local {                                                          \
      static __typeof__(x) &dp_variable() { return x; }                        \
    };                                                                         \
    (void)&::depragma::detail::declared<dp_local, DP_TO>::done;                \
  }

extern "C++" {
namespace depragma {
namespace detail {

/* For DP_POINTEE_SIZE. Other operands get the built-in comma, which unlike a
 * template accepts variable-length arrays. */
struct bytes_tag {};
inline bytes_tag dp_cxx_void_as_bytes() { return {}; }
template <class Type,
          class = typename only_if<__is_same(plain<Type>, void)>::type>
char *operator,(bytes_tag, Type *);

template <class Type> struct reference {
  Type *dp_target;
  DP_CXX_INLINE operator Type &() const { return *dp_target; }
};

/* Only a function type ignores `const`. */
template <class Type>
struct is_function : truth<__is_same(const plain<Type>, plain<Type>)> {};

template <class Type>
struct is_scalar : truth<!is_class<Type>::value && !is_function<Type>::value &&
                         __is_same(typename element<Type>::type, Type)> {};

template <class Type> struct is_const : no {};
template <class Type> struct is_const<const Type> : yes {};

/* A scalar's copy is const if the scalar is. */
template <class Type>
using copy_of = typename choose<is_const<object_t<Type>>::value,
                                const plain<Type>, plain<Type>>::type;

template <class Type> struct is_data_pointer : no {};
template <class Type>
struct is_data_pointer<Type *> : truth<!is_function<Type>::value> {};

/* What DP_IF_HOLDER and DP_IF_CLOSURE ask. A closure cannot be assigned, and
 * nor can any other class with a reference member. */
template <class Type, class Element = plain<typename element<Type>::type>>
struct may_hold_pointers
    : truth<is_class<Element>::value ||
            (is_data_pointer<Element>::value && !__is_same(Element, Type))> {};
template <class Type>
struct may_be_closure
    : truth<is_class<Type>::value &&
            !__is_assignable(Type &, typename no_reference<Type>::type &&)> {};

/* A firstprivate copy of such an object can be made from its changed bytes. */
template <class Type>
struct may_be_adapted
    : truth<may_be_closure<Type>::value ||
            (may_hold_pointers<Type>::value && __is_trivially_copyable(Type))> {
};

template <class Type> constexpr unsigned declared_kind() {
  return DP_TO |
         (may_hold_pointers<Type>::value || is_data_pointer<Type>::value
              ? DP_HOLDS_POINTERS
              : 0) |
         (is_scalar<Type>::value ? DP_SCALAR : 0);
}

/* Any mention of `done` has the variable that `Name` gives declared as the
 * program starts. A template's variables and a class's private ones have no
 * other place from which to do that. */
template <class Name, unsigned Kind> struct declared {
  static int declare() {
    typedef object_t<decltype(Name::dp_variable())> type;
    const dp_map dp_whole =
        DP_FLAT_MAP(Kind | declared_kind<plain<type>>(), "a static variable",
                    DP_PLACE_OF(Name::dp_variable()), sizeof(type), 0, 1, 0, 0);
    return dp_declare("the program's start", &dp_whole, nullptr);
  }
  static int done;
};
/* NOLINTNEXTLINE(bugprone-throwing-static-initialization): it only calls C. */
template <class Name, unsigned Kind> int declared<Name, Kind>::done = declare();

template <class Pointer, Pointer Place> struct variable_at {
  static decltype(*Place) dp_variable() { return *Place; }
};

/* The map of a whole object, or an empty one. A function is no object. */
template <bool Holds, class Type>
DP_CXX_INLINE dp_map map_if(Type &dp_object, const char *dp_name,
                            unsigned dp_kind) {
  constexpr bool dp_maps = Holds && !is_function<Type>::value;
  dp_kind |= may_hold_pointers<plain<Type>>::value ? DP_HOLDS_POINTERS : 0;
  return DP_FLAT_MAP(dp_maps ? dp_kind : DP_ALLOC, dp_name,
                     dp_maps ? DP_PLACE_OF(dp_object) : 0,
                     sizeof(typename choose<dp_maps, Type, char>::type), 0,
                     dp_maps, 0, 0);
}

template <class Type>
DP_CXX_INLINE Type scalar_argument(const dp_offload *dp_on, Type dp_value,
                                   yes) {
  return dp_on_device(dp_on, dp_value);
}
template <class Type>
DP_CXX_INLINE Type scalar_argument(const dp_offload *, Type dp_value, no) {
  return dp_value;
}

template <class Reducer, class Type>
void gang_reduce_copy(Type &dp_original, Type dp_copy) {
  dp_gang_reduce_value(Reducer::code, number<Type>::code, &dp_original,
                       &dp_copy);
}
template <class Reducer, class Type, class Mine>
DP_CXX_INLINE void gang_reduce(Type &dp_original, Mine &dp_mine, yes) {
  detail::gang_reduce_copy<Reducer, Type>(dp_original, dp_mine);
}
template <class Reducer, class Type, class Mine>
void gang_reduce(Type &dp_original, Mine &dp_mine, no) noexcept {
  dp_gang_lock();
  depragma::combine<Reducer>(dp_original, dp_mine);
  dp_gang_unlock();
}

/* One kind serves all instantiations, so it may say too much for this one. */
template <class Type>
int note_captured(unsigned dp_kind, const char *dp_layout, Type &dp_object) {
  typedef typename element<plain<Type>>::type dp_part;
  if (!is_class<plain<dp_part>>::value && is_const<Type>::value)
    dp_kind &= ~DP_FROM;
  if (!(declared_kind<plain<Type>>() & DP_HOLDS_POINTERS))
    dp_kind &= ~DP_HOLDS_POINTERS;
  dp_note_captured(DP_PLACE_OF(dp_object), sizeof(Type), dp_kind, dp_layout);
  return 0;
}
#if defined(__clang__) || __GNUC__ >= 9
constexpr bool is_constant_evaluated() {
  return __builtin_is_constant_evaluated();
}
#else
constexpr bool is_constant_evaluated() { return false; }
#endif
template <class... Values> constexpr int ignore(Values...) { return 0; }

} // namespace detail

/* Goes before a lambda that a device may call, for a variable or a pack that
 * the lambda captures by reference. The layout may be empty. */
template <class... Types>
constexpr int captures(unsigned dp_kind, const char *dp_layout,
                       Types &...dp_objects) {
  return detail::is_constant_evaluated()
             ? ((void)dp_kind, (void)dp_layout, 0)
             : detail::ignore(
                   detail::note_captured(dp_kind, dp_layout, dp_objects)...);
}

/* These two convert to a reference to the launch's copy of an object. */
template <class Type>
DP_CXX_INLINE detail::reference<Type> mapped(const dp_offload *dp_on,
                                             Type &dp_object) {
  return {dp_on_device(dp_on, __builtin_addressof(dp_object))};
}
template <class Type>
DP_CXX_INLINE detail::reference<Type> snapshot(const dp_offload *dp_on,
                                               Type &dp_object) {
  return {dp_snapshot(dp_on, __builtin_addressof(dp_object))};
}

/* What a launch makes its firstprivate copies of some objects from. A snapshot
 * of their bytes serves only if that is a copy, or if a device has changed the
 * pointers in a closure. Otherwise several gangs need a copy that none of them
 * can change, and a queued launch must end before this temporary does. */
template <class Element> class dp_launch_source {
  static constexpr bool dp_is_bytes = __is_trivially_copyable(plain<Element>);
  /* Only the region may have access to the copy constructor. */
  static constexpr bool dp_can_copy =
      __is_constructible(plain<Element>, Element &);

  dp_offload dp_launched;
  dp_address dp_found;
  bool dp_copies, dp_waits;
  dp_heap_array<typename detail::choose<dp_can_copy, Element, char>::type>
      dp_copy;

public:
  dp_launch_source(const dp_offload *dp_on, dp_address dp_host,
                   Element *dp_first, dp_size dp_bytes, bool dp_several,
                   bool dp_async)
      : dp_launched(*dp_on),
        dp_found(dp_is_bytes || (dp_on->dp_memory &&
                                 detail::may_be_closure<plain<Element>>::value)
                     ? dp_snapshot_address(dp_on, dp_host)
                     : dp_host),
        dp_copies(dp_can_copy && dp_several && dp_found == dp_host),
        dp_waits(dp_async && (dp_copies || !dp_is_bytes)),
        dp_copy(dp_copies ? dp_bytes : 0, dp_first) {
    if (dp_copies)
      dp_found += DP_NUMBER_OF(dp_copy.data()) - DP_NUMBER_OF(dp_first);
  }
  dp_launch_source(const dp_launch_source &) = delete;
  dp_launch_source &operator=(const dp_launch_source &) = delete;
  ~dp_launch_source() {
    /* The higher bits name the current device. */
    const int dp_queue = static_cast<int>(dp_launched.dp_queue);
    dp_launched.dp_queue = DP_SYNC;
    if (dp_waits && dp_queue != DP_SYNC)
      dp_acc_wait(&dp_launched, dp_queue);
  }

  /* These two give what stands for dp_host. */
  void *dp_pointer() const { return reinterpret_cast<void *>(dp_found); }
  template <class Type> detail::reference<Type> dp_like(Type &) const {
    return {static_cast<Type *>(dp_pointer())};
  }
};

/* The objects are the variable at dp_host, or a section that it leads to. */
template <class Element>
dp_launch_source<Element>
dp_at_launch(const dp_offload *dp_on, const volatile void *dp_host,
             detail::elements<Element> dp_objects, dp_size dp_bytes,
             bool dp_several, bool dp_async) {
  return {
      dp_on,   DP_NUMBER_OF(dp_host), dp_objects.dp_first, dp_bytes, dp_several,
      dp_async};
}

/* The implicit data rules, for a variable whose type is not known until
 * instantiation: scalars are passed by value, and the rest is mapped. */
template <class Type>
using argument_t =
    typename detail::choose<detail::is_scalar<plain<Type>>::value,
                            detail::copy_of<Type>,
                            typename detail::no_reference<Type>::type &>::type;

template <class Type, class = typename detail::only_if<
                          detail::is_scalar<plain<Type>>::value>::type>
DP_CXX_INLINE plain<Type> argument(const dp_offload *dp_on, Type &dp_object) {
  return detail::scalar_argument<plain<Type>>(
      dp_on, dp_object, detail::is_data_pointer<plain<Type>>());
}
template <class Type, class = typename detail::only_if<
                          !detail::is_scalar<plain<Type>>::value>::type>
DP_CXX_INLINE detail::reference<Type> argument(const dp_offload *dp_on,
                                               Type &dp_object) {
  return depragma::mapped(dp_on, dp_object);
}

template <class Type>
DP_CXX_INLINE dp_map implicit_map(Type &dp_object, const char *dp_name,
                                  unsigned dp_kind) {
  return detail::map_if<!detail::is_scalar<plain<Type>>::value>(
      dp_object, dp_name, dp_kind);
}

/* The same where scalars are mapped too, as in `kernels`. */
template <class Type>
using pointer_or_mapped_t =
    typename detail::choose<detail::is_data_pointer<plain<Type>>::value,
                            detail::copy_of<Type>,
                            typename detail::no_reference<Type>::type &>::type;

template <class Type, class = typename detail::only_if<
                          detail::is_data_pointer<plain<Type>>::value>::type>
DP_CXX_INLINE plain<Type> pointer_or_mapped(const dp_offload *dp_on,
                                            Type &dp_object) {
  return depragma::argument(dp_on, dp_object);
}
template <class Type, class = typename detail::only_if<
                          !detail::is_data_pointer<plain<Type>>::value>::type>
DP_CXX_INLINE detail::reference<Type> pointer_or_mapped(const dp_offload *dp_on,
                                                        Type &dp_object) {
  return depragma::mapped(dp_on, dp_object);
}

template <class Type>
DP_CXX_INLINE dp_map map_unless_pointer(Type &dp_object, const char *dp_name,
                                        unsigned dp_kind) {
  return detail::map_if<!detail::is_data_pointer<plain<Type>>::value>(
      dp_object, dp_name, dp_kind);
}

/* DP_POINTER for a pointer, and an empty map for the rest. */
template <class Type>
DP_CXX_INLINE dp_map map_if_pointer(Type &dp_object, const char *dp_name,
                                    unsigned dp_kind) {
  constexpr bool dp_maps = detail::is_data_pointer<plain<Type>>::value;
  return DP_FLAT_MAP(dp_maps ? dp_kind | DP_THROUGH_POINTER : DP_ALLOC, dp_name,
                     dp_maps ? DP_PLACE_OF(dp_object) : 0, 0, 0, 0, 0, 0);
}

/* For `present`: an object, or where a pointer points. */
template <class Type, class = typename detail::only_if<
                          !detail::is_data_pointer<plain<Type>>::value>::type>
DP_CXX_INLINE dp_map map_or_pointee(Type &dp_object, const char *dp_name,
                                    unsigned dp_kind) {
  return depragma::map_unless_pointer(dp_object, dp_name, dp_kind);
}
template <class Type,
          class = typename detail::only_if<
              detail::is_data_pointer<plain<Type>>::value>::type,
          class = void>
DP_CXX_INLINE dp_map map_or_pointee(Type &dp_pointer, const char *dp_name,
                                    unsigned dp_kind) {
  return DP_FLAT_MAP(dp_kind | DP_AT_POINTER, dp_name, DP_NUMBER_OF(dp_pointer),
                     1, 0, 0, 0, 0);
}

/* A section of an array, or of what a pointer points to, which is attached. */
template <class Type, class Lower, class Length>
DP_CXX_INLINE dp_map section_map(Type &dp_base, const char *dp_name,
                                 unsigned dp_kind, Lower dp_lower,
                                 Length dp_length) {
  constexpr bool dp_attaches = detail::is_data_pointer<plain<Type>>::value;
  return DP_FLAT_MAP(dp_attaches ? dp_kind | DP_THROUGH_POINTER : dp_kind,
                     dp_name, DP_PLACE_OF(dp_base), DP_POINTEE_SIZE(dp_base),
                     dp_lower, dp_length, 0, 0);
}

/* What the threads of a `target` region share: a copy of a scalar, and anything
 * else itself. */
template <class Type>
DP_CXX_INLINE
    argument_t<typename detail::choose<detail::is_scalar<plain<Type>>::value,
                                       plain<Type>, Type>::type>
    shared_copy(Type &dp_object) {
  return dp_object;
}

/* Contributes a copy, which it may overwrite, to a reduction over a launch. */
template <class Reducer, class Type, class Mine>
DP_CXX_INLINE void gang_reduce(Type &dp_original, Mine &&dp_mine) {
  detail::gang_reduce<Reducer>(
      detail::unqualified(dp_original), dp_mine,
      detail::runtime_combines<Reducer, plain<Type>>());
}

} // namespace depragma

/* Runs dp_body(dp_values...) in each gang. */
template <class Body, class... Values>
DP_CXX_INLINE typename depragma::detail::only_if<
    depragma::detail::is_class<Body>::value>::type
dp_run(dp_offload *dp_on, Body &dp_body, dp_grid dp_size_of_launch,
       Values... dp_values) {
  namespace dp_detail = depragma::detail;
  constexpr bool dp_copies_body = dp_detail::copies_as_bytes<Body>::value;
  typedef dp_detail::call<
      typename dp_detail::choose<dp_copies_body, Body, Body &>::type, Values...>
      dp_call;
  dp_call dp_packed(dp_body, dp_values...);
  constexpr bool dp_copies =
      dp_copies_body && __is_trivially_constructible(dp_call, const dp_call &);
  ::dp_run(dp_on, &dp_detail::run_call<dp_call>, &dp_packed,
           dp_copies ? sizeof dp_packed : 0, dp_size_of_launch);
}
}

#endif
