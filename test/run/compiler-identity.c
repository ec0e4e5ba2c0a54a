// Macros that depend on the compiler have the real compiler's meaning.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// FLAGS: -D_GNU_SOURCE

#include "Inputs/check.h"
#include <complex.h>
#include <math.h>

// In each pair one macro writes its argument, and the other only reads it. A
// parse that took the wrong one would give the region a copy, and lose a write.
#define WRITE(flag) ((flag) = 1)
#define READ(flag) ((void)(flag))

#if __GNUC__ >= 5
#define BY_VERSION WRITE
#define SUM(x) reduction(+ : x)
enum { NEW_GCC = 1 };
#else
#define BY_VERSION READ
#define SUM(x) firstprivate(x)
enum { NEW_GCC = 0 };
#endif

#if defined(__clang__) || defined(__llvm__) || defined(__LITTLE_ENDIAN__)
#define BY_NAME READ
#else
#define BY_NAME WRITE
#endif

#define HAS_ATTRIBUTE(name) __has_attribute(name)
#define ONLY_GCC_HAS noipa
#if HAS_ATTRIBUTE(ONLY_GCC_HAS) && !__has_attribute(overloadable)
#define BY_ATTRIBUTE WRITE
#else
#define BY_ATTRIBUTE READ
#endif

#if __has_builtin(__builtin_shuffle) && !__has_builtin(__builtin_assume)
#define BY_BUILTIN WRITE
#else
#define BY_BUILTIN READ
#endif

// The C library's headers, which come next, still need Clang's own operator.
#ifndef __has_feature
#define __has_feature(name) 0
#endif
#include <stdalign.h>
#include <stddef.h>
#if __has_feature(nullability)
#define BY_FEATURE READ
#else
#define BY_FEATURE WRITE
#endif

#if __has_include(<intrin.h>) || __has_include(<opencl-c.h>)
#define BY_HEADER READ
#else
#define BY_HEADER WRITE
#endif

int main(void) {
  int version = 0, name = 0, attribute = 0, builtin = 0, feature = 0;
  int header = 0, sum = 0;
  _Float64 wide = 0;
#pragma omp parallel num_threads(2)
  {
    note_thread();
    if (omp_get_thread_num() == 1) {
      BY_VERSION(version);
      BY_NAME(name);
      BY_ATTRIBUTE(attribute);
      BY_BUILTIN(builtin);
      BY_FEATURE(feature);
      BY_HEADER(header);
      wide = sqrt(16);
    }
  }
  CHECK_TEAM();
#pragma omp parallel for SUM(sum)
  for (int i = 0; i < 100; i++)
    sum++;

  CHECK_EQ(version, NEW_GCC);
  CHECK_EQ(name, NEW_GCC);
  CHECK_EQ(attribute, NEW_GCC);
  CHECK_EQ(builtin, NEW_GCC);
  CHECK_EQ(feature, NEW_GCC);
  CHECK_EQ(header, NEW_GCC);
  CHECK_EQ(sum, NEW_GCC * 100);
  CHECK_EQ((int)wide, 4);
  return finish();
}
