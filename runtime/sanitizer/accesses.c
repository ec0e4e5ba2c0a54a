//===- accesses.c - Keeps the runtime's own memory from the sanitizer -----===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The tasks of one thread share that thread's part of the runtime, but count as
// concurrent. So the sanitizer must see the runtime's atomic operations, and
// none of its plain accesses. These hidden definitions take the calls that the
// compiler has put in for those. This file is not instrumented.

#include "core/races.h"
#include "sanitizer/interface.h"

#include <string.h>

void dp_race_hide(void) {
  AnnotateIgnoreWritesBegin(__FILE__, __LINE__); // That includes reads.
  AnnotateIgnoreSyncBegin(__FILE__, __LINE__);
}

void dp_race_show(void) {
  AnnotateIgnoreSyncEnd(__FILE__, __LINE__);
  AnnotateIgnoreWritesEnd(__FILE__, __LINE__);
}

#define UNSEEN(name)                                                           \
  void __tsan_##name(void *address) { (void)address; }
#define UNSEEN_OF_SIZE(bytes)                                                  \
  UNSEEN(read##bytes)                                                          \
  UNSEEN(write##bytes)                                                         \
  UNSEEN(unaligned_read##bytes) UNSEEN(unaligned_write##bytes)

UNSEEN_OF_SIZE(1)
UNSEEN_OF_SIZE(2)
UNSEEN_OF_SIZE(4)
UNSEEN_OF_SIZE(8)
UNSEEN_OF_SIZE(16)

void __tsan_read_range(void *address, size_t bytes) {
  (void)address, (void)bytes;
}

void __tsan_write_range(void *address, size_t bytes) {
  (void)address, (void)bytes;
}

void *__tsan_memmove(void *to, const void *from, size_t bytes) {
  dp_race_hide();
  memmove(to, from, bytes);
  dp_race_show();
  return to;
}

void *__tsan_memcpy(void *to, const void *from, size_t bytes) {
  return __tsan_memmove(to, from, bytes);
}

void *__tsan_memset(void *to, int byte, size_t bytes) {
  dp_race_hide();
  memset(to, byte, bytes);
  dp_race_show();
  return to;
}
