//===- copy.c - What Clang's instrumentation calls and GCC's library lacks ===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// This file is not instrumented. Both compilers' libraries intercept these.

#include <string.h>

void *__tsan_memcpy(void *to, const void *from, size_t bytes) {
  return memcpy(to, from, bytes);
}

void *__tsan_memmove(void *to, const void *from, size_t bytes) {
  return memmove(to, from, bytes);
}

void *__tsan_memset(void *to, int byte, size_t bytes) {
  return memset(to, byte, bytes);
}
