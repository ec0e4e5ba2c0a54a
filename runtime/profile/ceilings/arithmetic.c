//===- arithmetic.c - The loops that are timed ----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "ceilings.h"

#ifdef __x86_64__
#define VECTOR_REGISTER "v"
#elif defined(__aarch64__)
#define VECTOR_REGISTER "w"
#else
#define VECTOR_REGISTER "m"
#endif

/// The compiler must compute the value, and then knows nothing of it.
#define HIDE(value) __asm__ __volatile__("" : "+" VECTOR_REGISTER(value))

// Each has the form that needs no copy of a register.
#ifdef __aarch64__
#define STEP(chain, factor, term)                                              \
  HIDE(factor);                                                                \
  chain += factor * term
#else
#define STEP(chain, factor, term) chain = chain * factor + term
#endif

#define UNROLL _Pragma("GCC unroll 64")

#define DEFINE_SPIN(name, target, element, type)                               \
  target static void name(long rounds) {                                       \
    type zero = {0}, factor = zero + (element)0.5, term = zero + 1;            \
    type chains[SPIN_CHAINS];                                                  \
    HIDE(factor);                                                              \
    HIDE(term);                                                                \
    UNROLL for (int i = 0; i < SPIN_CHAINS; i++) chains[i] = term;             \
    for (long round = 0; round < rounds; round++) {                            \
      UNROLL for (int i = 0; i < SPIN_CHAINS; i++) {                           \
        STEP(chains[i], factor, term);                                         \
        HIDE(chains[i]);                                                       \
      }                                                                        \
    }                                                                          \
  }

enum { UNROLLED = 8 };

#define DEFINE_SWEEPS(set, target, type)                                       \
  target static void set##_read(void *memory, size_t bytes) {                  \
    size_t length = bytes / sizeof(type);                                      \
    const volatile type *at = memory, *end = at + length;                      \
    for (; at < end; at += UNROLLED) {                                         \
      UNROLL for (int i = 0; i < UNROLLED; i++) {                              \
        type value = at[i];                                                    \
        (void)value;                                                           \
      }                                                                        \
    }                                                                          \
  }                                                                            \
  target static void set##_triad(void *memory, size_t bytes) {                 \
    size_t length = bytes / 3 / sizeof(type);                                  \
    type *a = memory, *b = a + length, *c = b + length;                        \
    for (size_t at = 0; at < length; at += UNROLLED) {                         \
      UNROLL for (size_t i = 0; i < UNROLLED; i++) {                           \
        a[at + i] = b[at + i] + 0.5 * c[at + i];                               \
      }                                                                        \
    }                                                                          \
  }

#define DEFINE_SET(set, label, width, target)                                  \
  typedef double set##_doubles __attribute__((vector_size(width)));            \
  typedef float set##_floats __attribute__((vector_size(width)));              \
  DEFINE_SPIN(set##_one_double, target, double, double)                        \
  DEFINE_SPIN(set##_one_float, target, float, float)                           \
  DEFINE_SPIN(set##_all_doubles, target, double, set##_doubles)                \
  DEFINE_SPIN(set##_all_floats, target, float, set##_floats)                   \
  DEFINE_SWEEPS(set, target, set##_doubles)                                    \
  static const instruction_set set = {label,                                   \
                                      width,                                   \
                                      {{set##_one_double, set##_all_doubles},  \
                                       {set##_one_float, set##_all_floats}},   \
                                      {set##_read, set##_triad}}

#ifdef __x86_64__
DEFINE_SET(baseline, "SSE2", 16, );
DEFINE_SET(avx, "AVX", 32, __attribute__((target("avx"))));
DEFINE_SET(avx2, "AVX2", 32, __attribute__((target("avx2,fma"))));
DEFINE_SET(avx512, "AVX-512", 64, __attribute__((target("avx512f,fma"))));
#elif defined(__aarch64__)
DEFINE_SET(baseline, "NEON", 16, );
#else
DEFINE_SET(baseline, "generic", 16, );
#endif

const instruction_set *widest_instructions(void) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512f"))
    return &avx512;
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
    return &avx2;
  if (__builtin_cpu_supports("avx"))
    return &avx;
#endif
  return &baseline;
}

void chain_additions(long rounds) {
  // Some processors add a constant in no time, but none a register.
  unsigned long sum = 0, step = 1;
  __asm__ __volatile__("" : "+r"(step));
  for (long round = 0; round < rounds; round++) {
    UNROLL for (int i = 0; i < CHAIN_CYCLES; i++) {
      sum += step;
      __asm__ __volatile__("" : "+r"(sum));
    }
  }
}
