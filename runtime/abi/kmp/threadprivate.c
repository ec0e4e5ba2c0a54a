//===- threadprivate.c - Threadprivate variables that are not in TLS ------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Flang asks the runtime for each use of such a variable, and so does Clang
// with -fnoopenmp-use-tls. The main thread uses the variable itself. Another
// thread gets a copy, of the value that the variable had before its first use.

#include "kmp/kmp.h"

#include "core/mutex.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct variable {
  struct variable *next;
  void *original;
  size_t number;                         ///< Its place in each thread's table.
  void *(*construct)(void *thread_copy); ///< These two may be null.
  void (*destroy)(void *thread_copy);
  size_t bytes;
  void *initial_value; ///< Null until its first use.
} variable;

static dp_mutex lock; ///< Guards the list, and each variable's fields.
static variable *variables;

typedef struct thread_copy {
  void *address;
  const variable *of;
} thread_copy;

static _Thread_local DP_FAST_TLS thread_copy *copies;
static _Thread_local DP_FAST_TLS size_t capacity;

static variable *find(void *original) {
  DP_ASSERT(dp_mutex_is_locked(&lock));
  for (variable *each = variables; each; each = each->next)
    if (each->original == original)
      return each;
  variable *added = dp_allocate(sizeof *added);
  added->next = variables;
  added->original = original;
  added->number = variables ? variables->number + 1 : 0;
  return variables = added;
}

/// Called as the program starts, for a variable of a C++ class.
DP_EXPORT void __kmpc_threadprivate_register(KMP_WHERE, void *original,
                                             void *(*construct)(void *),
                                             void *copy_construct DP_UNUSED,
                                             void (*destroy)(void *)) {
  dp_mutex_lock(&lock);
  variable *self = find(original);
  self->construct = construct;
  self->destroy = destroy;
  dp_mutex_unlock(&lock);
}

static const variable *first_use(void *original, size_t bytes) {
  dp_mutex_lock(&lock);
  variable *self = find(original);
  if (!self->initial_value) {
    self->bytes = bytes;
    self->initial_value =
        memcpy(dp_reallocate(NULL, bytes + 1), original, bytes);
  }
  dp_mutex_unlock(&lock);
  if (bytes > self->bytes)
    dp_fatal("a threadprivate common block has different sizes");
  return self;
}

static void destroy_copies(void) {
  for (size_t i = capacity; i-- > 0;) {
    thread_copy each = copies[i];
    if (!each.address || each.address == each.of->original)
      continue;
    if (each.of->destroy)
      each.of->destroy(each.address);
    copies[i].address = NULL;
    free(each.address);
  }
  free(copies);
  copies = NULL;
  capacity = 0;
}

static void make_room(size_t number) {
  static _Thread_local kmp_exit_hook hook;
  if (number < capacity)
    return;
  dp_kmp_at_thread_exit(&hook, destroy_copies);
  size_t larger = 2 * number + 8;
  copies = dp_reallocate(copies, larger * sizeof *copies);
  memset(copies + capacity, 0, (larger - capacity) * sizeof *copies);
  capacity = larger;
}

/// Memory that is aligned as the original is, and shares no cache line.
static void *allocate_like(const variable *self) {
  size_t bits = (uintptr_t)self->original | dp_page_size();
  size_t alignment = bits & -bits;
  if (alignment < DP_OWN_LINES)
    alignment = DP_OWN_LINES;
  void *memory =
      aligned_alloc(alignment, (self->bytes / alignment + 1) * alignment);
  if (!memory)
    dp_fatal("out of memory for a threadprivate variable");
  return memory;
}

static __attribute__((noinline)) void *
find_copy(void *original, size_t bytes, _Atomic(const variable *) *cache) {
  const variable *self = first_use(original, bytes);
  // Release: pairs with the load in __kmpc_threadprivate_cached.
  atomic_store_explicit(cache, self, memory_order_release);
  make_room(self->number);
  if (copies[self->number].address)
    return copies[self->number].address;
  bool is_main = dp_thread_id() == getpid();
  void *address = is_main ? original : allocate_like(self);
  copies[self->number] = (thread_copy){address, self};
  if (!is_main && self->construct)
    self->construct(memset(address, 0, self->bytes));
  else if (!is_main)
    memcpy(address, self->initial_value, self->bytes);
  return address;
}

/// `cache` is a word that the compiler keeps for the variable. It starts as 0.
DP_EXPORT void *__kmpc_threadprivate_cached(KMP_CALLER, void *original,
                                            size_t bytes,
                                            _Atomic(const variable *) *cache) {
  const variable *self = atomic_load_explicit(cache, memory_order_acquire);
  if (DP_LIKELY(self && self->number < capacity &&
                copies[self->number].address))
    return copies[self->number].address;
  return find_copy(original, bytes, cache);
}
