/* nest.h - What optimised loops use
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */

/* An optimised loop is compiled for AVX2 and for AVX-512, and the processor
 * picks one. Where neither can run, the user's own loop does. */

#ifndef DP_RT_NEST_H
#define DP_RT_NEST_H

#include "../rt.h"

#include "hide_macros.h"

#define DP_AVX2 1
#define DP_AVX512 2

/* The elements from `dp_first` to `dp_last` of an array. With a step, the array
 * is each of those rows in the table at `dp_base`. */
struct dp_rows_extent {
  const void *dp_base;
  dp_size dp_bytes;
  dp_index dp_first, dp_last, dp_first_row, dp_last_row, dp_row_step;
  int dp_object, dp_is_written;
};

#ifdef __cplusplus
extern "C" {
#endif
/* The widest vectors to use, at most `dp_widest`. It is 0 while a
 * floating-point exception would trap, since a vector runs both branches. */
DP_API int dp_vector_level(int dp_widest);
/* Returns `dp_ran`, and says so under DEPRAGMA_TRACE. */
DP_API int dp_nest_ran(const char *dp_name, int dp_ran);
/* Whether nothing that is written shares a byte with another row or array. */
DP_API int dp_rows_apart(const struct dp_rows_extent *dp_all, int dp_length);
/* Null if that is too much for a cache. Neither changes errno. */
DP_API void *dp_pack_new(double dp_bytes)
    __attribute__((__malloc__, __assume_aligned__(64)));
DP_API void dp_pack_free(void *dp_pack);
/* These return 0, and change nothing, if a value is negative. */
DP_API int dp_take_roots(double *dp_values, dp_index dp_length);
DP_API int dp_take_float_roots(float *dp_values, dp_index dp_length);
#ifdef __cplusplus
}
#endif

/* A serial build has no library, and so runs the plain loops. */
#ifdef DEPRAGMA_SERIAL
#define dp_vector_level(widest) 0
#define dp_nest_ran(name, ran) (ran)
#define dp_rows_apart(all, length) ((void)(all), 0)
#define dp_pack_new(bytes) DP_CAST(void *, 0)
#define dp_pack_free(pack) ((void)(pack))
#define dp_take_roots(values, length) 0
#define dp_take_float_roots(values, length) 0
#endif

#define DP_NEW_PACK(type, count)                                               \
  DP_CAST(type *, dp_pack_new((count) * sizeof(type)))
#define DP_ELEMENTS_IN(array)                                                  \
  dp_quotient(DP_INDEX(sizeof(array)), DP_INDEX(sizeof(array)[0]))
/* The address, and the value, of what lies `offset` bytes past a pointer. */
#define DP_AT(type, pointer, offset) DP_CAST(type *, dp_past(pointer, offset))
#define DP_FIELD(type, pointer, offset)                                        \
  (__extension__({                                                             \
    typedef type __attribute__((__may_alias__)) dp_field_type;                 \
    *DP_AT(dp_field_type, pointer, offset);                                    \
  }))
#ifdef __cplusplus
/* GCC warns of a useless cast, except in a template. */
#define DP_INDEX(value) ::depragma::dp_as_index(value)
#define DP_SAME_TYPE(name, type) __is_same(const ::name, const type)
#else
#define DP_INDEX(value) DP_CAST(dp_index, value)
#define DP_SAME_TYPE(name, type) __builtin_types_compatible_p(name, type)
#endif

DP_INLINE void *dp_past(const void *dp_base, dp_index dp_offset) {
  /* The union drops `const` with no warning. */
  union {
    const void *dp_given;
    char *dp_bytes;
  } dp_as;
  dp_as.dp_given = dp_base;
  return dp_offset ? dp_as.dp_bytes + dp_offset : dp_as.dp_bytes;
}

DP_INLINE dp_index dp_elements_between(const void *dp_from, const void *dp_to,
                                       dp_index dp_bytes) {
  return (DP_CAST(const char *, dp_to) - DP_CAST(const char *, dp_from)) /
         dp_bytes;
}

DP_INLINE dp_index dp_quotient(dp_index dp_a, dp_index dp_b) {
  return dp_b > 0 ? dp_a / dp_b : 0;
}

DP_INLINE dp_index dp_least(dp_index dp_a, dp_index dp_b) {
  return dp_a < dp_b ? dp_a : dp_b;
}

DP_INLINE dp_index dp_greatest(dp_index dp_a, dp_index dp_b) {
  return dp_a < dp_b ? dp_b : dp_a;
}

DP_INLINE double dp_magnitude(dp_index dp_a) {
  return dp_a == 0 ? 1 : __builtin_fabs(DP_CAST(double, dp_a));
}

DP_INLINE dp_index dp_lanes_in(dp_index dp_from, dp_index dp_to,
                               dp_index dp_width) {
  return dp_least(dp_to - dp_from, dp_width);
}

/* The library's own function sets errno for a negative value. */
#define DP_ROOTS(values, count)                                                \
  if (!dp_take_roots(values, count))                                           \
    for (dp_index dp_lane = 0; dp_lane < (count); dp_lane++)                   \
  (values)[dp_lane] = __builtin_sqrt((values)[dp_lane])
#define DP_FLOAT_ROOTS(values, count)                                          \
  if (!dp_take_float_roots(values, count))                                     \
    for (dp_index dp_lane = 0; dp_lane < (count); dp_lane++)                   \
  (values)[dp_lane] = __builtin_sqrtf((values)[dp_lane])

/* How many rows like the present one follow from it on, it included, before row
 * number `dp_rows_left` of its loop. */
DP_INLINE dp_index dp_whole_rows(const dp_rows *dp_self,
                                 dp_index dp_rows_left) {
  dp_index dp_whole = 1;
  if (dp_self->begin == 0)
    dp_whole += dp_self->dp_left / dp_self->dp_length;
  return dp_least(dp_whole, dp_rows_left);
}

DP_INLINE void dp_skip_rows(dp_rows *dp_self, dp_index dp_skipped) {
  dp_self->index += dp_skipped;
  dp_self->dp_left -= dp_skipped * dp_self->dp_length;
}

#ifdef __cplusplus
/* In a template, the call must also compile for other instantiations. */
extern "C++" {
namespace depragma {
template <class From> DP_CXX_INLINE dp_index dp_as_index(From dp_from) {
  return static_cast<dp_index>(dp_from);
}
template <class From> DP_CXX_INLINE void *dp_address_of(const From &dp_from) {
  return reinterpret_cast<void *>(
      reinterpret_cast<__UINTPTR_TYPE__>(__builtin_addressof(dp_from)));
}
template <class To, class From>
DP_CXX_INLINE auto dp_value_as(const From &dp_from, int)
    -> decltype(void(sizeof(From)), To()) {
  To dp_to = To();
  if (sizeof(To) == sizeof(From))
    __builtin_memcpy(&dp_to, dp_address_of(dp_from), sizeof(To));
  return dp_to;
}
template <class To, class From>
DP_CXX_INLINE To dp_value_as(const From &, long) {
  return To();
}
template <class To, class From>
DP_CXX_INLINE To dp_bits_as(const From &dp_from) {
  return dp_value_as<To>(dp_from, 0);
}
template <class To, class From>
DP_CXX_INLINE void dp_set_bits(To &dp_to, const From &dp_from) {
  if (sizeof(To) == sizeof(From))
    __builtin_memcpy(dp_address_of(dp_to), &dp_from, sizeof(From));
}
template <class From>
DP_CXX_INLINE auto dp_index_of(const From &dp_from, int)
    -> decltype(static_cast<dp_index>(dp_from)) {
  return static_cast<dp_index>(dp_from);
}
template <class From> DP_CXX_INLINE dp_index dp_index_of(const From &, long) {
  return 0;
}
} // namespace depragma
}
#endif

/* Whether the flags leave the compiler no choice that changes a result. Where
 * it may fuse a product with a sum, it may choose otherwise in other code. */
#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__) ||                 \
    defined(__RECIPROCAL_MATH__) || __FINITE_MATH_ONLY__ ||                    \
    __FLT_EVAL_METHOD__ != 0
#define DP_KEEPS_FLOATS 0
#else
#define DP_KEEPS_FLOATS 1
#endif
#if defined(__FMA__) || defined(__FMA4__) || defined(__AVX512F__)
#define DP_KEEPS_PRODUCTS 0
#else
#define DP_KEEPS_PRODUCTS DP_KEEPS_FLOATS
#endif

#define DP_NEST_PRAGMA(...) _Pragma(#__VA_ARGS__)
#define DP_NEST_IGNORES(flag) DP_NEST_PRAGMA(GCC diagnostic ignored flag)
#define DP_END_NESTS DP_NEST_PRAGMA(GCC diagnostic pop)
#define DP_NEST_LIST(...) __VA_ARGS__

/* clang-format off */
#ifdef __clang__
/* No pragma stops Clang's -ffp-contract=fast, and no macro tells of it. */
#define DP_WIDEST_UNFUSED DP_AVX2
#define DP_NEST_OPTIONS
#define DP_FOR_AVX512 __attribute__((                                          \
  __target__("avx512f,avx512vl,avx512dq,avx512bw"), __min_vector_width__(512)))
#if defined(__FMA__) || defined(__FMA4__)
#define DP_NEST_BEGINS
#else
#define DP_NEST_BEGINS DP_NEST_PRAGMA(clang fp contract(off))
#endif
#define DP_INDEPENDENT DP_NEST_PRAGMA(clang loop vectorize(assume_safety))
#define DP_WHOLE_STRIP(vectors) DP_INDEPENDENT
#define DP_NOT_VECTORISED
#define DP_WHOLE_ROWS DP_NEST_PRAGMA(unroll)
#define DP_ONE_LANE_AT_A_TIME                                                  \
  DP_NEST_PRAGMA(clang loop vectorize(disable) unroll(disable))
#define DP_BEGIN_NESTS DP_NEST_PRAGMA(GCC diagnostic push)                     \
  DP_NEST_PRAGMA(clang diagnostic ignored "-Weverything")
#else
#define DP_WIDEST_UNFUSED DP_AVX512
/* GCC 12 loses a rounding to float where it pairs neighbouring statements. */
#define DP_NEST_OPTIONS __attribute__((                                        \
  __optimize__("O3", "fp-contract=off", "no-trapping-math",                    \
               "no-tree-loop-distribute-patterns", "no-tree-slp-vectorize")))
#define DP_FOR_AVX512 __attribute__((                                          \
  __target__("avx512f,avx512vl,avx512dq,avx512bw,prefer-vector-width=512")))
#define DP_NEST_BEGINS
#define DP_INDEPENDENT DP_NEST_PRAGMA(GCC ivdep)
/* GCC 12 may read past an array where it vectorises a loop around statements
 * that were written out. So a strip is unrolled only once it is vectors, which
 * a count below that of its lanes ensures, and plain rows are kept scalar. */
#define DP_WHOLE_STRIP(vectors) DP_INDEPENDENT DP_NEST_PRAGMA(GCC unroll vectors)
#define DP_NOT_VECTORISED __asm__ __volatile__("");
#define DP_WHOLE_ROWS DP_NEST_PRAGMA(GCC unroll 8)
#define DP_ONE_LANE_AT_A_TIME DP_NEST_PRAGMA(GCC unroll 1)
/* The user's own loop gets the warnings that the user asks for. */
#define DP_BEGIN_NESTS DP_NEST_PRAGMA(GCC diagnostic push)                     \
  DP_NEST_IGNORES("-Wpragmas") DP_NEST_IGNORES("-Wshadow")                     \
  DP_NEST_IGNORES("-Wconversion") DP_NEST_IGNORES("-Wsign-conversion")         \
  DP_NEST_IGNORES("-Wfloat-conversion") DP_NEST_IGNORES("-Wdouble-promotion")  \
  DP_NEST_IGNORES("-Wold-style-cast") DP_NEST_IGNORES("-Wuseless-cast")        \
  DP_NEST_IGNORES("-Wfloat-equal") DP_NEST_IGNORES("-Wsign-compare")           \
  DP_NEST_IGNORES("-Wtype-limits") DP_NEST_IGNORES("-Wlong-long")              \
  DP_NEST_IGNORES("-Wunused-variable") DP_NEST_IGNORES("-Wunused-parameter")   \
  DP_NEST_IGNORES("-Wunused-but-set-variable") DP_NEST_IGNORES("-Woverflow")   \
  DP_NEST_IGNORES("-Wmaybe-uninitialized") DP_NEST_IGNORES("-Warray-bounds")   \
  DP_NEST_IGNORES("-Wstringop-overflow") DP_NEST_IGNORES("-Wstrict-overflow")  \
  DP_NEST_IGNORES("-Waggressive-loop-optimizations")                           \
  DP_NEST_IGNORES("-Wint-in-bool-context") DP_NEST_IGNORES("-Wpedantic")       \
  DP_NEST_IGNORES("-Wtautological-compare") DP_NEST_IGNORES("-Wrestrict")      \
  DP_NEST_IGNORES("-Wbad-function-cast") DP_NEST_IGNORES("-Wlogical-op")       \
  DP_NEST_IGNORES("-Wduplicated-branches") DP_NEST_IGNORES("-Wparentheses")    \
  DP_NEST_IGNORES("-Wbool-compare") DP_NEST_IGNORES("-Wbool-operation")        \
  DP_NEST_IGNORES("-Wdiv-by-zero") DP_NEST_IGNORES("-Wshift-overflow")         \
  DP_NEST_IGNORES("-Wshift-count-overflow")                                    \
  DP_NEST_IGNORES("-Wshift-count-negative")                                    \
  DP_NEST_IGNORES("-Wshift-negative-value") DP_NEST_IGNORES("-Wpadded")        \
  DP_NEST_IGNORES("-Wdeclaration-after-statement")
#endif

/* Before GCC 12, the `optimize` attribute drops some of the command's flags. */
#if defined(__x86_64__) && defined(__SSE2__) && defined(__OPTIMIZE__) &&       \
    (defined(__clang__) || __GNUC__ >= 12)
#define DP_RUN_NEST(name, level, arguments)                                    \
  (name##_has_avx512 && (level) == DP_AVX512 ? name##_avx512 arguments         \
                                             : name##_avx2 arguments)
#define DP_NEST(name, widest, parameters, names, worth)                        \
  enum { name##_has_avx512 = (widest) == DP_AVX512 };                          \
  static __inline__ __attribute__((__always_inline__)) DP_NEST_OPTIONS         \
  int name##_code(const int dp_level, DP_NEST_LIST parameters);                \
  static __attribute__((__noinline__, __target__("avx2"))) DP_NEST_OPTIONS     \
  int name##_avx2 parameters {                                                 \
    return name##_code(DP_AVX2, DP_NEST_LIST names);                           \
  }                                                                            \
  static __attribute__((__noinline__)) DP_FOR_AVX512 DP_NEST_OPTIONS           \
  int name##_avx512 parameters {                                               \
    return name##_code(DP_AVX512, DP_NEST_LIST names);                         \
  }                                                                            \
  static __inline__ int name parameters {                                      \
    const int dp_level = (worth) ? dp_vector_level(widest) : 0;                \
    return dp_level != 0 &&                                                    \
           dp_nest_ran(#name, DP_RUN_NEST(name, dp_level, names));             \
  }                                                                            \
  static __inline__ __attribute__((__always_inline__)) DP_NEST_OPTIONS         \
  int name##_code(const int dp_level, DP_NEST_LIST parameters)
#else
#define DP_RUN_NEST(name, level, arguments) 0
#define DP_NEST(name, widest, parameters, names, worth)                        \
  static __inline__ int name parameters { return 0; }                          \
  DP_UNUSED static __inline__                                                  \
  int name##_code(const int dp_level, DP_NEST_LIST parameters)
#endif
/* clang-format on */

#include "restore_macros.h"

#endif
