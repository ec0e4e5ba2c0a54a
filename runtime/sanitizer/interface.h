//===- interface.h - The functions of ThreadSanitizer that we call --------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Both compilers' libraries have these, but no header of GCC's declares all.

#ifndef DP_SANITIZER_INTERFACE_H
#define DP_SANITIZER_INTERFACE_H

#include <stddef.h>

enum { DP_SWITCH_WITHOUT_ORDER = 1 };

void __tsan_acquire(void *token);
void __tsan_release(void *token);
void *__tsan_get_current_fiber(void);
void *__tsan_create_fiber(unsigned flags);
void __tsan_destroy_fiber(void *fiber);
void __tsan_switch_to_fiber(void *fiber, unsigned flags);
void __tsan_set_fiber_name(void *fiber, const char *name);
int __sanitizer_get_ownership(const volatile void *pointer);

void AnnotateIgnoreWritesBegin(const char *file, int line);
void AnnotateIgnoreWritesEnd(const char *file, int line);
void AnnotateIgnoreSyncBegin(const char *file, int line);
void AnnotateIgnoreSyncEnd(const char *file, int line);
void AnnotateBenignRaceSized(const char *file, int line,
                             const volatile void *address, size_t bytes,
                             const char *description);

#endif
