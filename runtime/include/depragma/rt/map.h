/* map.h - Data clauses and device addresses
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */

#ifndef DP_RT_MAP_H
#define DP_RT_MAP_H

#include "device.h"

DP_BEGIN_C

/* An address without type or qualifiers. */
typedef __UINTPTR_TYPE__ dp_address;

/* A map's kind is any of these, joined by `|`. */
#define DP_ALLOC 0x0u
#define DP_TO 0x1u
#define DP_FROM 0x2u
#define DP_ALWAYS 0x4u  /* Copies whatever the reference counts are. */
#define DP_PRESENT 0x8u /* Absence is fatal. */
#define DP_NO_CREATE 0x10u
#define DP_ZERO 0x20u
#define DP_FINALIZE 0x40u   /* Takes the dynamic count to zero. */
#define DP_IF_PRESENT 0x80u /* An update skips what is absent. */
/* Makes do with the part that is present, or that another map names. */
#define DP_IMPLICIT 0x100u
/* A scalar that a queued launch may read from a snapshot, if it is absent. */
#define DP_READ_ONLY 0x200u
/* Never present; a queued launch reads it from a snapshot. */
#define DP_FIRSTPRIVATE 0x400u
#define DP_ATTACH 0x800u
#define DP_DETACH 0x1000u
/* Set by the macros below: dp_start is the address of the base pointer. */
#define DP_THROUGH_POINTER 0x2000u
/* Set by DP_OBJECT for a number. What follows one in memory is another object,
 * so an address that is just past it does not belong to it. */
#define DP_SCALAR 0x4000u
#define DP_IF_SCALAR(x)                                                        \
  (__builtin_classify_type(x) < 5 || __builtin_classify_type(x) == 8           \
       ? DP_SCALAR                                                             \
       : 0u)
/* For DP_POINTER: the region may assign to this pointer, which another of its
 * maps copies. It leads to the device's data there, and to the host's after. */
#define DP_MOVES 0x8000u
/* In a compute region, the object's pointers to present data lead to the
 * device's copies. So do those in a declared variable's first value. */
#define DP_HOLDS_POINTERS 0x100000u
/* For DP_MEMBER and its kin: the member may be a reference. */
#define DP_REFERENCE_MEMBER 0x200000u
/* The region's kernels take this variable as a DP_CUDA_RESULT, so it needs no
 * copy on a GPU. */
#define DP_RESULT 0x80000u
/* Such a variable that no data clause names. */
#define DP_REDUCTION (DP_TO | DP_FROM | DP_IMPLICIT | DP_RESULT)
/* Set by DP_POINTEE. In OpenACC, any other empty section counts as present. */
#define DP_AT_POINTER 0x400000u
/* For dp_declare: the variable's initialiser may run later. */
#define DP_UNORDERED 0x800000u
/* For DP_WORD: an integer, which stays as it is even if it is an address. */
#define DP_NO_POINTER 0x1000000u
/* For DP_WORD: the next two words are ends of the array that it points to. */
#define DP_RANGE 0x10000u
/* For DP_WORD in dp_declare: it points just past a declared variable. */
#define DP_PAST_END 0x20000u
/* A holder's reference member leads here. It is mapped only if that is needed.
 */
#define DP_REFERENT 0x2000000u

typedef struct dp_dimension {
  dp_size dp_element;
  dp_index dp_lower, dp_length, dp_stride;
  int dp_indirect; /* The elements of the dimension before are pointers. */
} dp_dimension;

typedef struct dp_map {
  const char *dp_name;
  dp_address dp_start;
  dp_size dp_element;
  dp_index dp_lower, dp_length;
  dp_address dp_owner; /* The object that this is a member of, or 0. */
  dp_size dp_owner_bytes;
  const dp_dimension *dp_shape; /* If dp_rank is not 0, it gives the bounds. */
  unsigned dp_rank;
  unsigned dp_kind;
} dp_map;

/* DP_POINTEE_SIZE takes `void *` to point to bytes. */
#ifdef __cplusplus
#define DP_NUMBER_OF(pointer) reinterpret_cast<dp_address>(pointer)
#define DP_PLACE_OF(lvalue) DP_NUMBER_OF(__builtin_addressof(lvalue))
#define DP_POINTEE_SIZE(pointer)                                               \
  sizeof(*(::depragma::detail::dp_cxx_void_as_bytes(), (pointer)))
#define DP_OBJECT_AT(like, address)                                            \
  (*reinterpret_cast<__typeof__(like) *>(address))
#define DP_POINTER_LIKE(pointer, address)                                      \
  reinterpret_cast<__typeof__(+(pointer))>(address)
#else
#define DP_NUMBER_OF(pointer) ((dp_address)(pointer))
#define DP_PLACE_OF(lvalue) DP_NUMBER_OF(&(lvalue))
#define DP_POINTEE_SIZE(pointer) (__extension__ sizeof(*(pointer)))
#define DP_OBJECT_AT(like, address) (*(__typeof__(like) *)(address))
#define DP_POINTER_LIKE(pointer, address) ((void *)(address))
#endif

/* Initialisers of a dp_map, and of a dp_dimension. */
/* clang-format off */
#define DP_FLAT_MAP(kind, name, start, element, lower, length, owner, bytes)   \
  {name, start, element, DP_CAST(dp_index, lower), DP_CAST(dp_index, length),  \
   owner, bytes, DP_NULL, 0, DP_CAST(unsigned, kind)}
#define DP_SHAPED_MAP(kind, name, start, shape)                                \
  {name, start, 0, 0, 0, 0, 0, shape, sizeof(shape) / sizeof(dp_dimension),    \
   DP_CAST(unsigned, kind)}
#define DP_AXIS(element, lower, length, stride, indirect)                      \
  {sizeof(element), DP_CAST(dp_index, lower), DP_CAST(dp_index, length),       \
   DP_CAST(dp_index, stride), indirect}

#define DP_OBJECT(kind, x)                                                     \
  DP_FLAT_MAP((kind) | DP_IF_SCALAR(x), #x, DP_PLACE_OF(x),                    \
              sizeof(__typeof__(x)), 0, 1, 0, 0)
#define DP_SECTION(kind, x, lower, length)                                     \
  DP_FLAT_MAP(kind, #x, DP_NUMBER_OF(x), DP_POINTEE_SIZE(x), lower, length,    \
              0, 0)
/* No elements, at where the pointer x points. */
#define DP_POINTEE(kind, x) DP_SECTION((kind) | DP_AT_POINTER, x, 0, 0)
/* The pointer x is also attached, if it is itself present. */
#define DP_ATTACHED(kind, x, lower, length)                                    \
  DP_FLAT_MAP((kind) | DP_THROUGH_POINTER, #x, DP_PLACE_OF(x),                 \
              DP_POINTEE_SIZE(x), lower, length, 0, 0)
#define DP_POINTER(kind, x)                                                    \
  DP_FLAT_MAP((kind) | DP_THROUGH_POINTER, #x, DP_PLACE_OF(x), 0, 0, 0, 0, 0)
/* Members of the object at `base` keep their distances on the device. */
#define DP_MEMBER(kind, base, x)                                               \
  DP_FLAT_MAP(kind, #x, DP_PLACE_OF(x), sizeof(__typeof__(x)), 0, 1,           \
              DP_NUMBER_OF(base), DP_POINTEE_SIZE(base))
#define DP_MEMBER_SECTION(kind, base, x, lower, length)                        \
  DP_FLAT_MAP(kind, #x, DP_NUMBER_OF(x), DP_POINTEE_SIZE(x), lower, length,    \
              DP_NUMBER_OF(base), DP_POINTEE_SIZE(base))
/* Describes the word at an offset in x, if x has that many bytes. */
#define DP_WORD(kind, x, bytes, offset)                                        \
  DP_FLAT_MAP(kind, #x, sizeof(x) == (bytes) ? DP_PLACE_OF(x) + (offset) : 0,  \
              0, 0, 0, 0, 0)
/* `shape` is an array of dimensions, the outermost first. */
#define DP_SHAPED(kind, x, shape)                                              \
  DP_SHAPED_MAP(kind, #x, DP_NUMBER_OF(x), shape)
#define DP_MEMBER_SHAPED(kind, base, x, shape)                                 \
  {#x, DP_NUMBER_OF(x), 0, 0, 0, DP_NUMBER_OF(base), DP_POINTEE_SIZE(base),    \
   shape, sizeof(shape) / sizeof(dp_dimension), DP_CAST(unsigned, kind)}
#define DP_SHAPED_ATTACHED(kind, x, shape)                                     \
  DP_SHAPED_MAP((kind) | DP_THROUGH_POINTER, #x, DP_PLACE_OF(x), shape)
/* clang-format on */

#define DP_DIMENSION(element, lower, length)                                   \
  DP_AXIS(element, lower, length, 1, 0)
#define DP_INDIRECT(element, lower, length)                                    \
  DP_AXIS(element, lower, length, 1, 1)
#define DP_STRIDED(element, lower, length, stride)                             \
  DP_AXIS(element, lower, length, stride, 0)

/* The order of the maps in one call does not matter. */
DP_API void dp_map_enter(dp_offload *dp_on, const dp_map *dp_list,
                         int dp_length);
DP_API void dp_map_exit(dp_offload *dp_on, const dp_map *dp_list,
                        int dp_length);
DP_API void dp_map_update(dp_offload *dp_on, const dp_map *dp_list,
                          int dp_length);

/* The slow paths of the next two. */
DP_API void dp_region_open(dp_offload *dp_on, const dp_map *dp_list,
                           int dp_length);
DP_API void dp_region_close(dp_offload *dp_on);

/* A structured region. The maps need not outlive this call. */
DP_INLINE void dp_map_begin(dp_offload *dp_on, const dp_map *dp_list,
                            int dp_length) {
  unsigned dp_kinds = 0;
  int dp_at;
  for (dp_at = 0; dp_at < dp_length; dp_at++)
    dp_kinds |= dp_list[dp_at].dp_kind;
  /* A gang could change the original before another has made its copy. */
  if (dp_on->dp_memory || dp_on->dp_queue != DP_SYNC ||
      dp_kinds & DP_FIRSTPRIVATE)
    dp_region_open(dp_on, dp_list, dp_length);
  else if (dp_kinds & DP_FROM)
    dp_on->dp_copies_out = 1;
}

/* The same for maps that last for one launch. Data that the region copies back
 * may then be used in place, where the device can reach it. */
DP_API void dp_map_for_kernels(dp_offload *dp_on, const dp_map *dp_list,
                               int dp_length);

DP_INLINE void dp_map_end(dp_offload *dp_on) {
  if (dp_on->dp_open || dp_on->dp_copies_out)
    dp_region_close(dp_on);
}

/* Elements that a compute region uses through a pointer that no clause names.
 */
typedef struct dp_touch {
  const char *dp_name;
  dp_address dp_start;
  dp_size dp_element;
  dp_index dp_first, dp_last;
  unsigned dp_kind;
} dp_touch;

/* A touch's kind is any of these, and DP_SCALAR if the elements are numbers. */
#define DP_MAYBE 0x0u
#define DP_SURELY 0x1u /* The first and the last element are both used. */
#define DP_STORES 0x2u
/* Set by the macros below. */
#define DP_UNBOUNDED 0x4u /* The elements are not known. */
#define DP_NOWHERE 0x8u   /* No element is used. */
#define DP_OPERAND 0x10u  /* It is a variable that the other touches name. */

/* Initialisers of a dp_touch. It says nothing unless `holds`, and no element is
 * used unless `runs`. */
#define DP_TOUCH_KIND(kind, holds, runs)                                       \
  (!(holds) ? DP_UNBOUNDED : (runs) ? (kind) : DP_NOWHERE)
/* clang-format off */
#define DP_TOUCHES(kind, x, holds, runs, first, last)                          \
  {#x, DP_NUMBER_OF(x), sizeof *(x), (holds) && (runs) ? (first) : 0,          \
   (holds) && (runs) ? (last) : 0,                                             \
   DP_TOUCH_KIND((kind) | DP_IF_SCALAR(*(x)), holds, runs)}
#define DP_FOLLOWS(kind, x, holds, runs)                                       \
  {#x, DP_NUMBER_OF(x), 0, 0, 0,                                               \
   DP_TOUCH_KIND((kind) | DP_UNBOUNDED, holds, runs)}
#define DP_BOUNDED_BY(x)                                                       \
  {#x, DP_PLACE_OF(x), sizeof(__typeof__(x)), 0, 0, DP_OPERAND}
/* clang-format on */

/* For the bounds of a touch. */
DP_INLINE dp_index dp_lesser(dp_index dp_a, dp_index dp_b) {
  return dp_a < dp_b ? dp_a : dp_b;
}
DP_INLINE dp_index dp_greater(dp_index dp_a, dp_index dp_b) {
  return dp_a < dp_b ? dp_b : dp_a;
}
DP_INLINE dp_index dp_whole_steps(dp_index dp_length, dp_index dp_step) {
  return dp_step > 0 ? dp_length - dp_length % dp_step : 0;
}

/* Gives the device a copy, until dp_map_end, of each range that is neither
 * present nor within its reach. It follows the directive's dp_map_begin, if
 * there is one, and needs a device with its own memory. */
DP_API void dp_map_touched(dp_offload *dp_on, const dp_touch *dp_list,
                           int dp_length);

#define DP_SCOPED __attribute__((__cleanup__(dp_region_close)))

DP_API dp_address dp_find_address(const dp_offload *dp_on, dp_address dp_host);
DP_API dp_address dp_find_snapshot(const dp_offload *dp_on, dp_address dp_host);
DP_API dp_address dp_require_address(const dp_offload *dp_on,
                                     dp_address dp_host, unsigned dp_kind,
                                     const char *dp_name);

/* Says that a value which the next dp_run passes unchanged is a pointer. If the
 * CPU cannot touch the device's memory, the region then reaches a copy. */
DP_API void dp_name_pointer(const dp_offload *dp_on, dp_address dp_value);

DP_INLINE dp_address dp_device_address(const dp_offload *dp_on,
                                       dp_address dp_host) {
  return dp_on->dp_memory || dp_on->dp_open ? dp_find_address(dp_on, dp_host)
                                            : dp_host;
}

DP_INLINE dp_address dp_snapshot_address(const dp_offload *dp_on,
                                         dp_address dp_host) {
  return dp_on->dp_open ? dp_find_snapshot(dp_on, dp_host) : dp_host;
}

/* These give `void *` in C, and the pointer's own type in C++. An address that
 * is not present stays as it is; for dp_use_device that needs DP_IF_PRESENT. */
#define dp_on_device(on, pointer)                                              \
  DP_POINTER_LIKE(pointer, dp_device_address(on, DP_NUMBER_OF(pointer)))
#define dp_snapshot(on, pointer)                                               \
  DP_POINTER_LIKE(pointer, dp_snapshot_address(on, DP_NUMBER_OF(pointer)))
#define dp_use_device(on, pointer, kind)                                       \
  DP_POINTER_LIKE(                                                             \
      pointer, dp_require_address(on, DP_NUMBER_OF(pointer), kind, #pointer))

/* Goes before a lambda that a device may call, for each variable that the
 * lambda captures by reference. */
DP_API void dp_note_capture(dp_address dp_place, dp_size dp_bytes,
                            unsigned dp_kind);
#define DP_CAPTURES(kind, x)                                                   \
  (void)dp_note_capture(DP_PLACE_OF(x), sizeof(__typeof__(x)), kind)

/* Makes a variable present for good, unless `*done`, which it sets. */
DP_API int dp_declare(const char *dp_where, const dp_map *dp_variable,
                      int *dp_done);

#define DP_DECLARE_STATIC(...)                                                 \
  do {                                                                         \
    static int dp_declared;                                                    \
    /* Acquire: pairs with the store that ends dp_declare. */                  \
    if (!__atomic_load_n(&dp_declared, __ATOMIC_ACQUIRE)) {                    \
      const dp_map dp_variable = __VA_ARGS__;                                  \
      dp_declare(DP_HERE, &dp_variable, &dp_declared);                         \
    }                                                                          \
  } while (0)

#ifdef __cplusplus
/* An initialiser, so as to run after that of the variable. */
#define DP_DECLARE(name, ...)                                                  \
  static const dp_map name##_map = __VA_ARGS__;                                \
  DP_UNUSED static const int name = dp_declare(DP_HERE, &name##_map, nullptr)
#else
#define DP_DECLARE(name, ...)                                                  \
  __attribute__((__constructor__(101))) static void name(void) {               \
    DP_DECLARE_STATIC(__VA_ARGS__);                                            \
  }                                                                            \
  struct name##_end
#endif

/* Null unless the program uses a device with its own memory. */
extern DP_EXPORT struct dp_device *dp_distinct_device;

/* `const`: no function moves between devices while it runs. */
DP_API dp_address dp_find_global(dp_address dp_host, const char *dp_name,
                                 const char *dp_where)
    __attribute__((__const__));

/* The copy of x that belongs to the device on which this code runs. */
#define DP_GLOBAL(x)                                                           \
  DP_OBJECT_AT(x, DP_UNLIKELY(dp_distinct_device)                              \
                      ? dp_find_global(DP_PLACE_OF(x), #x, DP_HERE)            \
                      : DP_PLACE_OF(x))

/* Whether this code runs on a device other than the host. */
DP_API int dp_off_host(void) __attribute__((__const__));

/* What to call for a routine that has a `bind` clause. */
#define DP_BOUND(routine, bound) (dp_off_host() ? bound : routine)

DP_END_C

#endif
