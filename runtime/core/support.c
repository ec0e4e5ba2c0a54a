//===- support.c - Messages, assertions and memory ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "core/support.h"

#include "core/races.h"
#include "depragma/rt/reduce.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void dp_fatal(const char *message) {
  fprintf(stderr, "depragma: error: %s\n", message);
  abort();
}

#if DP_CHECKED
void dp_assertion_failed(const char *file, int line, const char *function,
                         const char *condition) {
  fprintf(stderr, "depragma: internal error: %s:%d: %s: assertion failed: %s\n",
          file, line, function, condition);
  abort();
}
#endif

/// Relaxed: it guards no data.
static atomic_bool is_silent;

void dp_allow_warnings(bool allowed) {
  atomic_store_explicit(&is_silent, !allowed, memory_order_relaxed);
}

void dp_warn(const char *format, ...) {
  if (atomic_load_explicit(&is_silent, memory_order_relaxed))
    return;
  char message[512];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  fprintf(stderr, "depragma: warning: %s\n", message);
}

static _Noreturn void out_of_memory(size_t bytes) {
  char message[80];
  snprintf(message, sizeof message, "out of memory: cannot allocate %zu bytes",
           bytes);
  dp_fatal(message);
}

void *dp_private_alloc_aligned(dp_size bytes, dp_size alignment) {
  if (bytes > SIZE_MAX / 2)
    out_of_memory(bytes);
  size_t unit = alignment > DP_OWN_LINES ? alignment : DP_OWN_LINES;
  size_t units = bytes ? (bytes + unit - 1) / unit : 1;
  void *memory = aligned_alloc(unit, units * unit);
  if (!memory)
    out_of_memory(bytes);
  return memory;
}

void *dp_private_alloc(dp_size bytes) {
  return dp_private_alloc_aligned(bytes, 1);
}

void dp_private_free(void *storage) { free(storage); }

void *dp_allocate(size_t bytes) {
  // Tasks that count as concurrent share what one of them has allocated.
  if (DP_SEEKS_RACES)
    dp_race_hide();
  void *memory = memset(dp_private_alloc(bytes), 0, bytes);
  if (DP_SEEKS_RACES)
    dp_race_show();
  return memory;
}

void *dp_reallocate(void *memory, size_t bytes) {
  void *moved = realloc(memory, bytes);
  if (!moved)
    out_of_memory(bytes);
  return moved;
}
