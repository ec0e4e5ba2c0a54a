//===- allocator.c - omp.h: allocators ------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// OpenMP 5.2, chapter 6. Every memory space is the process's own memory. A
// handle is an index into one table, which starts with the predefined ones.

#include "core/mutex.h"
#include "core/task.h"
#include "depragma/rt/utility.h"

#include <stdlib.h>
#include <string.h>

enum { FIRST_MADE = 256, MOST_ALLOCATORS = UINT16_MAX };

/// LLVM's omp.h has its own number for the default memory space, and three more
/// spaces, each with an allocator of the same number.
enum { LLVM_DEFAULT_SPACE = 99, LLVM_FIRST = 100, LLVM_LAST = 102 };

/// GCC's omp.h has ompx_gnu_pinned_mem_alloc.
enum { GCC_PINNED = 200 };

static bool is_llvms(uintptr_t handle) {
  return handle >= LLVM_FIRST && handle <= LLVM_LAST;
}

typedef struct allocator {
  size_t alignment;
  size_t pool_size; ///< 0 for no limit.
  atomic_size_t used;
  omp_uintptr_t fallback;
  omp_allocator_handle_t other; ///< For omp_atv_allocator_fb.
  bool pinned;
} allocator;

/// Comes just before each block.
typedef struct block_header {
  _Alignas(16) void *start;
  size_t bytes;
  omp_allocator_handle_t owner;
} block_header;

static allocator plain = {.alignment = 1, .fallback = omp_atv_null_fb};
static allocator pinned = {
    .alignment = 1, .fallback = omp_atv_default_mem_fb, .pinned = true};
static dp_mutex table_lock;
static allocator *table[MOST_ALLOCATORS];

static allocator *find_allocator(omp_allocator_handle_t handle) {
  if (handle <= omp_thread_mem_alloc || is_llvms(handle))
    return &plain;
  if ((uintptr_t)handle == GCC_PINNED)
    return &pinned;
  if ((uintptr_t)handle >= MOST_ALLOCATORS || !table[handle])
    dp_fatal("an allocator's handle is not valid, or has been destroyed");
  return table[handle];
}

static bool is_power_of_two(size_t value) {
  return value != 0 && (value & (value - 1)) == 0;
}

static bool set_trait(allocator *made, omp_alloctrait_t trait) {
  if (trait.value == omp_atv_default)
    return true;
  switch (trait.key) {
  case omp_atk_alignment:
    made->alignment = trait.value;
    return is_power_of_two(trait.value);
  case omp_atk_pool_size:
    made->pool_size = trait.value;
    return trait.value > 0;
  case omp_atk_fallback:
    made->fallback = trait.value;
    return trait.value >= omp_atv_default_mem_fb &&
           trait.value <= omp_atv_allocator_fb;
  case omp_atk_fb_data:
    made->other = (omp_allocator_handle_t)trait.value;
    return true;
  case omp_atk_pinned:
    made->pinned = trait.value == omp_atv_true;
    return true;
  // Ordinary memory meets every value of these.
  case omp_atk_sync_hint:
  case omp_atk_access:
  case omp_atk_pin_device:
  case omp_atk_preferred_device:
  case omp_atk_target_access:
    return true;
  // The system decides where pages go.
  case omp_atk_partition:
    return trait.value == omp_atv_environment || trait.value == omp_atv_nearest;
  default:
    return false;
  }
}

omp_allocator_handle_t omp_init_allocator(omp_memspace_handle_t space,
                                          int count,
                                          const omp_alloctrait_t traits[]) {
  allocator wanted = {.alignment = 1, .fallback = omp_atv_default_mem_fb};
  for (int i = 0; i < count; i++)
    if (!set_trait(&wanted, traits[i]))
      return omp_null_allocator;
  bool is_space = space <= omp_low_lat_mem_space ||
                  (int)space == LLVM_DEFAULT_SPACE || is_llvms(space);
  if (!is_space || (wanted.fallback == omp_atv_allocator_fb && !wanted.other))
    return omp_null_allocator;
  dp_mutex_lock(&table_lock);
  size_t index = FIRST_MADE;
  while (index < MOST_ALLOCATORS && table[index])
    index++;
  if (index < MOST_ALLOCATORS)
    table[index] = memcpy(dp_allocate(sizeof wanted), &wanted, sizeof wanted);
  dp_mutex_unlock(&table_lock);
  return index < MOST_ALLOCATORS ? (omp_allocator_handle_t)index
                                 : omp_null_allocator;
}

void omp_destroy_allocator(omp_allocator_handle_t handle) {
  if ((uintptr_t)handle < FIRST_MADE)
    return;
  dp_mutex_lock(&table_lock);
  free(find_allocator(handle));
  table[handle] = NULL;
  dp_mutex_unlock(&table_lock);
}

void omp_set_default_allocator(omp_allocator_handle_t handle) {
  find_allocator(handle);
  dp_own_controls()->allocator = (uint16_t)handle;
}

omp_allocator_handle_t omp_get_default_allocator(void) {
  uint16_t handle = dp_this_task()->controls.allocator;
  return handle ? (omp_allocator_handle_t)handle : omp_default_mem_alloc;
}

/// Relaxed, here and where the bytes go back: the count guards no data.
static bool reserve(allocator *from, size_t bytes) {
  size_t used = atomic_load_explicit(&from->used, memory_order_relaxed);
  while (from->pool_size) {
    if (bytes > from->pool_size - used)
      return false;
    if (atomic_compare_exchange_weak_explicit(&from->used, &used, used + bytes,
                                              memory_order_relaxed,
                                              memory_order_relaxed))
      break;
  }
  return true;
}

static void give_back(allocator *to, size_t bytes) {
  if (to->pool_size)
    atomic_fetch_sub_explicit(&to->used, bytes, memory_order_relaxed);
}

/// The caller has `reserved` of the bytes from the pool already, and keeps them
/// if this fails.
static void *try_allocate(size_t alignment, size_t bytes, size_t reserved,
                          omp_allocator_handle_t handle) {
  allocator *from = find_allocator(handle);
  if (bytes > SIZE_MAX / 4 || alignment > SIZE_MAX / 4 ||
      !reserve(from, bytes - reserved))
    return NULL;
  // Unlocking a page must not unpin another block.
  size_t padding = from->pinned ? dp_page_size() : 0;
  if (alignment < padding)
    alignment = padding;
  char *start = malloc(sizeof(block_header) + alignment + bytes + padding);
  char *block = start ? start + sizeof(block_header) : NULL;
  if (block)
    block += -(uintptr_t)block & (alignment - 1);
  if (!block || (from->pinned && !dp_pin(block, bytes, true))) {
    free(start);
    give_back(from, bytes - reserved);
    return NULL;
  }
  ((block_header *)block)[-1] = (block_header){start, bytes, handle};
  return block;
}

void *omp_aligned_alloc(size_t alignment, size_t bytes,
                        omp_allocator_handle_t handle) {
  if (bytes == 0 || !is_power_of_two(alignment))
    return NULL;
  if (!handle)
    handle = omp_get_default_allocator();
  const allocator *from = find_allocator(handle);
  if (alignment < from->alignment)
    alignment = from->alignment;
  void *block = try_allocate(alignment, bytes, 0, handle);
  if (block || from->fallback == omp_atv_null_fb)
    return block;
  if (from->fallback == omp_atv_abort_fb)
    dp_fatal("an allocator whose fallback is abort_fb is out of memory");
  return omp_aligned_alloc(alignment, bytes,
                           from->fallback == omp_atv_allocator_fb
                               ? from->other
                               : omp_default_mem_alloc);
}

void *omp_alloc(size_t bytes, omp_allocator_handle_t handle) {
  return omp_aligned_alloc(1, bytes, handle);
}

void *omp_aligned_calloc(size_t alignment, size_t count, size_t size,
                         omp_allocator_handle_t handle) {
  size_t bytes;
  if (__builtin_mul_overflow(count, size, &bytes))
    bytes = SIZE_MAX;
  void *block = omp_aligned_alloc(alignment, bytes, handle);
  return block ? memset(block, 0, bytes) : NULL;
}

void *omp_calloc(size_t count, size_t size, omp_allocator_handle_t handle) {
  return omp_aligned_calloc(1, count, size, handle);
}

/// Frees a block, but leaves `kept` of its bytes reserved in the pool.
static void release_memory(void *block, size_t kept) {
  block_header before = ((block_header *)block)[-1];
  // An allocator may be destroyed before a variable that it served ends.
  allocator *owner = (uintptr_t)before.owner < FIRST_MADE
                         ? find_allocator(before.owner)
                         : table[before.owner];
  if (owner && owner->pinned)
    dp_pin(block, before.bytes, false);
  if (owner)
    give_back(owner, before.bytes - kept);
  free(before.start);
}

void omp_free(void *block, omp_allocator_handle_t handle) {
  (void)handle;
  if (block)
    release_memory(block, 0);
}

void *omp_realloc(void *block, size_t bytes, omp_allocator_handle_t handle,
                  omp_allocator_handle_t old_handle) {
  (void)old_handle;
  if (!block)
    return omp_alloc(bytes, handle);
  block_header before = ((block_header *)block)[-1];
  if (!handle)
    handle = before.owner;
  size_t common = bytes < before.bytes ? bytes : before.bytes;
  // Within one pool, the new block takes over the old one's share.
  void *moved = bytes && handle == before.owner
                    ? try_allocate(find_allocator(handle)->alignment, bytes,
                                   common, handle)
                    : NULL;
  size_t kept = moved ? common : 0;
  if (!moved)
    moved = omp_alloc(bytes, handle);
  if (moved)
    memcpy(moved, block, common);
  if (moved || bytes == 0)
    release_memory(block, kept);
  return moved;
}

void *dp_allocate_variable(uintptr_t handle, dp_size alignment, dp_size bytes) {
  void *block = omp_aligned_alloc(alignment, bytes ? bytes : 1,
                                  (omp_allocator_handle_t)handle);
  if (!block)
    dp_fatal("the allocator of a variable is out of memory");
  return block;
}

void dp_free_variable(void *const *block) {
  omp_free(*block, omp_null_allocator);
}
