/* base.h - Types, attributes and memory orders
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */

#ifndef DP_RT_BASE_H
#define DP_RT_BASE_H

/* In C89, generated code uses what GCC and Clang take over from C99, such as a
 * declaration after a statement. */
#if !defined(__cplusplus) &&                                                   \
    (!defined(__STDC_VERSION__) || __STDC_VERSION__ < 199901L)
#pragma GCC diagnostic ignored "-Wpedantic"
#pragma GCC diagnostic ignored "-Wdeclaration-after-statement"
#pragma GCC diagnostic ignored "-Wlong-long"
#pragma GCC diagnostic ignored "-Wvariadic-macros"
#endif

#include "frame.h"

#ifdef __cplusplus
#define DP_CAST(type, value) static_cast<type>(value)
#define DP_STATIC_ASSERT(test, message) static_assert(test, message)
#define DP_NULL nullptr
#define DP_POINTER_CAST(type, pointer) reinterpret_cast<type>(pointer)
#else
#define DP_CAST(type, value) ((type)(value))
#define DP_STATIC_ASSERT(test, message)                                        \
  __extension__ _Static_assert(test, message)
#define DP_NULL 0
#endif

#if defined(DEPRAGMA_SERIAL)
#define DP_THREAD_LOCAL
#elif defined(__cplusplus)
#define DP_THREAD_LOCAL thread_local
#else
#define DP_THREAD_LOCAL __thread
#endif

/* The version in the shared library's name. It rises only if code that was
 * compiled with earlier headers could no longer run. */
#define DP_ABI 1

#define DP_UNUSED __attribute__((__unused__))
#define DP_ALIGNED(bytes) __attribute__((__aligned__(bytes)))
/* A function of the runtime library. */
#define DP_API extern DP_EXPORT __attribute__((__nothrow__))
/* A function that exists only inlined, and so has no address. It is not static
 * because a non-static C inline function may not call one that is. */
#define DP_INLINE                                                              \
  extern __inline__                                                            \
      __attribute__((__gnu_inline__, __always_inline__, __artificial__,        \
                     __no_instrument_function__))
#define DP_LIKELY(test) __builtin_expect(!!(test), 1)
#define DP_UNLIKELY(test) __builtin_expect(!!(test), 0)

__extension__ typedef long long dp_index;
/* Holds the distance between any two indices. */
__extension__ typedef unsigned long long dp_count;
typedef __SIZE_TYPE__ dp_size;

/* The directive families that a file was translated for, which must be those
 * that the build turns on. A serial build turns on none. */
#if defined(DEPRAGMA_SERIAL) && (defined(_OPENMP) || defined(_OPENACC))
#error "a serial build turns on neither OpenMP nor OpenACC"
#endif
#define DP_OPENMP 1
#define DP_OPENACC 2
#if defined(DEPRAGMA_OPENMP) && defined(DEPRAGMA_OPENACC)
#define DP_FAMILIES (DP_OPENMP | DP_OPENACC)
#elif defined(DEPRAGMA_OPENMP)
#define DP_FAMILIES DP_OPENMP
#elif defined(DEPRAGMA_OPENACC)
#define DP_FAMILIES DP_OPENACC
#else
#define DP_FAMILIES 0
#endif
#ifdef DEPRAGMA_SERIAL
#define DP_IS_SERIAL 1
#else
#define DP_IS_SERIAL 0
#endif
#define DP_TRANSLATED_FOR(families)                                            \
  DP_STATIC_ASSERT((families) == DP_FAMILIES || DP_IS_SERIAL,                  \
                   "this file was translated for " #families                   \
                   ": compile it with the flags of `depragma config "          \
                   "--cflags`, given the same --openmp and --openacc, or "     \
                   "through depragma-runtime if the tree has that folder")

/* For a file with only this family, rewritten a region at a time. */
#define DP_TRANSLATED_WITH(family)                                             \
  DP_STATIC_ASSERT((DP_FAMILIES & (family)) != 0 || DP_IS_SERIAL,              \
                   "this file needs " #family ": give depragma-cc -fopenmp "   \
                   "or -fopenacc, or give `depragma config --cflags` "         \
                   "--openmp or --openacc")

/* For a variable that another branch of an #if declares too. */
#ifdef __cplusplus
#define DP_HAS_TYPE(value, ...)                                                \
  __is_same(::depragma::plain<decltype(value)>, ::depragma::plain<__VA_ARGS__>)
#else
#define DP_HAS_TYPE(value, ...)                                                \
  __builtin_types_compatible_p(__typeof__(value), __VA_ARGS__)
#endif
#define DP_EXPECT_TYPE(value, ...)                                             \
  DP_STATIC_ASSERT(DP_HAS_TYPE(value, __VA_ARGS__),                            \
                   "depragma: not translated for this configuration")

#define DP_PRAGMA(...) _Pragma(#__VA_ARGS__)

/* DEPRAGMA_SIMD goes with -fopenmp-simd, which needs no runtime. */
#ifdef DEPRAGMA_SIMD
#define DP_SIMD(...) DP_PRAGMA(omp simd __VA_ARGS__)
#else
#define DP_SIMD(...)
#endif

/* These stand around generated code in a project that turns such warnings on. A
 * private copy has its original's name, and is declared where it is needed. */
#define DP_DIAGNOSTIC(...) DP_PRAGMA(GCC diagnostic __VA_ARGS__)
#ifdef __clang__
#define DP_IGNORE_SHADOWS DP_DIAGNOSTIC(ignored "-Wshadow-all")
#else
#define DP_IGNORE_SHADOWS                                                      \
  DP_DIAGNOSTIC(ignored "-Wshadow")                                            \
  DP_DIAGNOSTIC(ignored "-Wshadow=local")                                      \
  DP_DIAGNOSTIC(ignored "-Wshadow=compatible-local")
#endif
#ifdef __cplusplus
#define DP_BEGIN_GENERATED DP_DIAGNOSTIC(push) DP_IGNORE_SHADOWS
#else
#define DP_BEGIN_GENERATED                                                     \
  DP_DIAGNOSTIC(push)                                                          \
  DP_IGNORE_SHADOWS DP_DIAGNOSTIC(ignored "-Wdeclaration-after-statement")
#endif
#define DP_END_GENERATED DP_DIAGNOSTIC(pop)

/* Stops the vectorisation of any loop that this is inlined into. */
#define DP_ONE_LANE() __asm__ __volatile__("" : : : "memory")

/* The number of elements; 0 if they are empty, as rows of a VLA can be. */
#define DP_EXTENT(array)                                                       \
  (sizeof(array) / (sizeof((array)[0]) + (sizeof((array)[0]) == 0)))

#define DP_RELAXED __ATOMIC_RELAXED
#define DP_ACQUIRE __ATOMIC_ACQUIRE
#define DP_RELEASE __ATOMIC_RELEASE
#define DP_ACQ_REL __ATOMIC_ACQ_REL
#define DP_SEQ_CST __ATOMIC_SEQ_CST

DP_BEGIN_C

/* Prints "depragma: error: MESSAGE" on standard error and aborts. */
DP_API void dp_fatal(const char *dp_message)
    __attribute__((__noreturn__, __cold__));

/* Guards an object that no instruction can update atomically. Objects share
 * locks, so a thread holds one at a time and runs no user code meanwhile. */
DP_API void dp_atomic_lock_at(const volatile void *dp_object);
DP_API void dp_atomic_unlock_at(const volatile void *dp_object);

/* One re-entrant lock for what has no address: bit-fields. */
DP_API void dp_atomic_lock(void);
DP_API void dp_atomic_unlock(void);

DP_END_C

/* cxx.h has these two for C++. */
#ifndef __cplusplus
#define DP_ADDRESS(lvalue) ((void *)(__UINTPTR_TYPE__)(&(lvalue)))
#define DP_ASSIGN(lvalue, from)                                                \
  dp_assign_bytes(DP_ADDRESS(lvalue), from, sizeof(lvalue))

DP_INLINE void dp_assign_bytes(void *dp_to, const void *dp_from,
                               dp_size dp_bytes) {
  if (dp_to != dp_from)
    __builtin_memcpy(dp_to, dp_from, dp_bytes);
}
#endif

#endif
