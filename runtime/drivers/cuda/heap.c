//===- heap.c - The managed heap ------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A large object is an allocation of its own. Small ones of one size share a
// slab, and slabs are cut from chunks, which are never freed. All bookkeeping
// is in ordinary memory, so it never migrates a page from the GPU.
//
// A page that holds both a kernel's object and the host's would migrate at each
// launch. Nothing tells malloc which an object is, but the objects that kernels
// use over and over are few, and the main thread allocates them. So the first
// few live objects from each of its calls of malloc have slabs to themselves.

#include "cuda/gpu.h"
#include "device/piece.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
  /// Slabs and large objects start on a page of this size, and share none.
  PAGE_BITS = 16,
  PAGE = 1 << PAGE_BITS,
  LEAF_BITS = 16, ///< Two levels of these cover 48-bit addresses.
  GRAIN = 16,
  LARGEST_SMALL = 512 << 10,
  SIZES = 56,
  /// Threads are spread over this many sets of size classes, to avoid
  /// contention.
  ARENAS = 16,
  /// The calls of malloc are spread over this many further sets, whose slabs
  /// hold one object each.
  SITES = 61,
  CLASSES = (ARENAS + SITES) * SIZES,
  MOST_LONE_SLABS = 32, ///< In a class.
  MOST_LONE_BYTES = 64 << 20,
  FIRST_CHUNK = 2 << 20,
  LARGEST_CHUNK = 64 << 20
};

/// A slab or a large object.
typedef struct run {
  dp_span span;
  size_t each;   ///< The size of an object.
  dp_span slots; ///< The part that objects are taken from.

  // For a slab, under its class's lock.
  struct size_class *class;
  struct run *next_with_room;
  unsigned free_count;

  // For a large object.
  struct extent *extent;
  atomic_bool is_prefetched; ///< Relaxed: it only guides a prefetch.

  uint64_t free_bits[];
} run;

typedef struct size_class {
  _Alignas(DP_OWN_LINES) dp_mutex lock;
  run *with_room;
  unsigned slab_count;
} size_class;

/// One of CUDA's allocations.
typedef struct extent {
  dp_node node;     ///< Its key is the allocation's address.
  dp_span span;     ///< The part that is used.
  void *child_copy; ///< During a fork.
} extent;

typedef run *_Atomic leaf[1 << LEAF_BITS];

static leaf *_Atomic leaves[1 << LEAF_BITS];
static size_class classes[CLASSES];

/// Taken after a class's lock. Guards the rest, and writes to the leaves.
static dp_mutex lock;
static dp_tree extents;
static dp_span uncut; ///< What is left of the newest chunk.
static size_t next_chunk = FIRST_CHUNK;

/// Relaxed: they guard no data.
static atomic_bool may_start, has_threads;
/// CUDA itself may call a program's `operator new`.
static _Thread_local DP_FAST_TLS bool is_inside;

//--- From addresses to runs ---------------------------------------------------

/// Acquire: pairs with the stores in `set_pages`.
static run *run_at(dp_address address) {
  uint64_t page = (uint64_t)address >> PAGE_BITS;
  if (page >> 2 * LEAF_BITS)
    return NULL;
  leaf *pages =
      atomic_load_explicit(&leaves[page >> LEAF_BITS], memory_order_acquire);
  run *found = pages ? atomic_load_explicit(&(*pages)[page % DP_LENGTH(*pages)],
                                            memory_order_acquire)
                     : NULL;
  return found && dp_span_holds(found->span, address) ? found : NULL;
}

static void set_pages(dp_span span, run *owner) {
  uint64_t last = ((uint64_t)span.begin + span.bytes - 1) >> PAGE_BITS;
  for (uint64_t page = span.begin >> PAGE_BITS; page <= last; page++) {
    leaf *_Atomic *root = &leaves[page >> LEAF_BITS];
    // Relaxed: only the holder of the lock writes.
    leaf *pages = atomic_load_explicit(root, memory_order_relaxed);
    if (!pages) {
      pages = dp_allocate(sizeof *pages);
      atomic_store_explicit(root, pages, memory_order_release);
    }
    atomic_store_explicit(&(*pages)[page % DP_LENGTH(*pages)], owner,
                          memory_order_release);
  }
}

bool dp_heap_holds(dp_address address) { return run_at(address); }

dp_span dp_heap_block(dp_address address) {
  const run *owner = run_at(address);
  if (!owner || !dp_span_holds(owner->slots, address))
    return (dp_span){0};
  return (dp_span){address - (address - owner->span.begin) % owner->each,
                   owner->each};
}

size_t dp_heap_size(const void *memory) {
  const run *owner = run_at((dp_address)memory);
  return owner ? owner->each : 0;
}

dp_span dp_heap_mark_prefetched(dp_address address) {
  run *owner = run_at(address);
  if (!owner ||
      (owner->extent && atomic_exchange_explicit(&owner->is_prefetched, true,
                                                 memory_order_relaxed)))
    return (dp_span){0};
  return owner->extent ? owner->span : (dp_span){0};
}

void dp_heap_unmark_prefetched(dp_address address) {
  run *owner = run_at(address);
  if (owner)
    atomic_store_explicit(&owner->is_prefetched, false, memory_order_relaxed);
}

//--- Extents ------------------------------------------------------------------

/// The caller holds the lock. `alignment` is at least a page.
static extent *add_extent(size_t bytes, size_t alignment) {
  static bool needs_padding;
  dp_set_location("malloc");
  bool padded = needs_padding || alignment > PAGE;
  dp_address memory = dp_gpu_allocate(NULL, bytes + (padded ? alignment : 0));
  if (memory % alignment && !padded) {
    needs_padding = true;
    dp_gpu_release(memory);
    return add_extent(bytes, alignment);
  }
  if (!memory)
    return NULL;
  extent *made = dp_reallocate(NULL, sizeof *made);
  *made = (extent){.span = {memory + -memory % alignment, bytes}};
  dp_tree_insert(&extents, &made->node, memory);
  return made;
}

static void *allocate_large(size_t bytes, size_t alignment) {
  dp_mutex_lock(&lock);
  extent *room = add_extent(bytes, alignment < PAGE ? PAGE : alignment);
  if (room) {
    run *made = dp_reallocate(NULL, sizeof *made);
    *made = (run){
        .span = room->span, .each = bytes, .slots = room->span, .extent = room};
    set_pages(made->span, made);
  }
  dp_mutex_unlock(&lock);
  return room ? (void *)room->span.begin : NULL;
}

static void free_large(run *object) {
  dp_mutex_lock(&lock);
  set_pages(object->span, NULL);
  dp_tree_remove(&extents, &object->extent->node);
  dp_mutex_unlock(&lock);
  dp_set_location("free");
  dp_gpu_release(object->extent->node.key);
  free(object->extent);
  free(object);
}

//--- Slabs --------------------------------------------------------------------

/// Sizes go in steps of 16 up to 128, and then four to each doubling. Rounds
/// `*bytes` up to its class's, and gives the class's place in a set.
static size_t size_number(size_t *bytes) {
  size_t last = *bytes - 1;
  int shift = last < 128 ? 4 : 61 - __builtin_clzll(last);
  *bytes = ((last >> shift) + 1) << shift;
  return 4 * (size_t)(shift - 4) + (last >> shift);
}

/// Numbers the threads from 1, in the order of their first allocations.
static unsigned thread_number(void) {
  static atomic_uint threads_seen; // Relaxed: it guards no data.
  static _Thread_local DP_FAST_TLS unsigned number;
  if (!number)
    number =
        atomic_fetch_add_explicit(&threads_seen, 1, memory_order_relaxed) + 1;
  return number;
}

/// The caller holds the class's lock.
static run *make_slab(size_class *class, size_t each, bool is_lone) {
  static size_t lone_bytes, lone_count;
  size_t bytes = ((is_lone ? 1 : 4) * each + PAGE - 1) / PAGE * PAGE;
  if (is_lone && class->slab_count == MOST_LONE_SLABS)
    return NULL;
  dp_mutex_lock(&lock);
  bool is_allowed = !is_lone || lone_bytes + bytes <= MOST_LONE_BYTES;
  const extent *chunk =
      is_allowed && uncut.bytes < bytes ? add_extent(next_chunk, PAGE) : NULL;
  if (chunk) {
    uncut = chunk->span;
    next_chunk *= next_chunk < LARGEST_CHUNK ? 2 : 1;
  }
  if (!is_allowed || uncut.bytes < bytes) {
    dp_mutex_unlock(&lock);
    class->slab_count = is_lone ? MOST_LONE_SLABS : class->slab_count;
    return NULL;
  }
  unsigned count = (unsigned)(bytes / each);
  run *slab = dp_allocate(sizeof *slab + (count + 63) / 64 * sizeof(uint64_t));
  slab->span = (dp_span){uncut.begin, bytes};
  slab->each = each;
  slab->class = class;
  // A slab of small blocks leaves its first and last slots empty.
  unsigned guards = each <= DP_SMALL_BLOCK;
  slab->free_count = is_lone ? 1 : count - 2 * guards;
  // Lone objects at one offset would compete for the same sets of a cache.
  unsigned inner = count < 256 ? count - 2 : 254;
  unsigned first = is_lone && count > 2 ? 1 + lone_count++ * 5 % inner : guards;
  slab->slots = (dp_span){uncut.begin + first * each, slab->free_count * each};
  for (unsigned slot = first; slot < first + slab->free_count; slot++)
    slab->free_bits[slot / 64] |= UINT64_C(1) << slot % 64;
  class->slab_count++;
  lone_bytes += is_lone ? bytes : 0;
  uncut = (dp_span){uncut.begin + bytes, uncut.bytes - bytes};
  set_pages(slab->span, slab);
  dp_mutex_unlock(&lock);
  return slab;
}

static void *allocate_in(size_class *class, size_t bytes, bool is_lone) {
  dp_address object = 0;
  dp_mutex_lock(&class->lock);
  if (!class->with_room)
    class->with_room = make_slab(class, bytes, is_lone);
  run *slab = class->with_room;
  if (slab) {
    DP_ASSERT(slab->free_count > 0 && slab->each == bytes);
    uint64_t *word = slab->free_bits;
    while (!*word)
      word++;
    size_t slot =
        (size_t)(word - slab->free_bits) * 64 + (size_t)__builtin_ctzll(*word);
    *word &= *word - 1;
    if (--slab->free_count == 0)
      class->with_room = slab->next_with_room;
    object = slab->span.begin + slot * bytes;
  }
  dp_mutex_unlock(&class->lock);
  return (void *)object;
}

static void *allocate_small(size_t bytes, const void *caller) {
  size_t size = size_number(&bytes), thread = thread_number();
  // These bits of a code address are the same in each run.
  size_t site = ARENAS + (dp_address)caller % 4096 % SITES;
  // Without concurrent access, each launch migrates every page anyway.
  void *object = thread == 1 && bytes % PAGE && dp_gpu.concurrent
                     ? allocate_in(&classes[site * SIZES + size], bytes, true)
                     : NULL;
  return object ? object
                : allocate_in(&classes[thread % ARENAS * SIZES + size], bytes,
                              false);
}

static void free_small(run *slab, size_t slot) {
  size_class *class = slab->class;
  uint64_t *word = &slab->free_bits[slot / 64], bit = UINT64_C(1) << slot % 64;
  dp_mutex_lock(&class->lock);
  bool was_free = *word & bit;
  *word |= bit;
  if (!was_free && slab->free_count++ == 0) {
    slab->next_with_room = class->with_room;
    class->with_room = slab;
  }
  dp_mutex_unlock(&class->lock);
  if (was_free)
    dp_stop("free", "%p has been freed already",
            (void *)(slab->span.begin + slot * slab->each));
}

//--- fork ---------------------------------------------------------------------

// A child cannot use CUDA's memory, so it gets an ordinary copy in its place.

#define EACH_EXTENT(it)                                                        \
  for (extent *it = DP_OWNER(extent, node, dp_tree_at_or_above(&extents, 0));  \
       it; it = DP_OWNER(extent, node,                                         \
                         dp_tree_at_or_above(&extents, it->node.key + 1)))

static void before_fork(void) {
  for (int i = 0; i < CLASSES; i++)
    dp_mutex_lock(&classes[i].lock);
  dp_mutex_lock(&lock);
  if (dp_is_forked(&dp_cuda_device))
    return;
  EACH_EXTENT(it) {
    it->child_copy = mmap(NULL, it->span.bytes, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (it->child_copy == MAP_FAILED)
      dp_stop("fork", "there is no room to copy the managed heap");
    size_t unused = dp_span_holds(it->span, uncut.begin) ? uncut.bytes : 0;
    memcpy(it->child_copy, (void *)it->span.begin, it->span.bytes - unused);
  }
}

static void after_fork(bool in_child) {
  EACH_EXTENT(it) {
    if (it->child_copy && !in_child)
      munmap(it->child_copy, it->span.bytes);
    else if (it->child_copy &&
             mremap(it->child_copy, it->span.bytes, it->span.bytes,
                    MREMAP_MAYMOVE | MREMAP_FIXED,
                    (void *)it->span.begin) == MAP_FAILED)
      dp_stop("fork", "cannot give the child its copy of the managed heap");
    it->child_copy = NULL;
  }
  dp_mutex_unlock(&lock);
  for (int i = 0; i < CLASSES; i++)
    dp_mutex_unlock(&classes[i].lock);
}

static void after_fork_in_parent(void) { after_fork(false); }
static void after_fork_in_child(void) { after_fork(true); }

//--- The interface ------------------------------------------------------------

static bool is_usable;

/// The heap is usable only if the process's `free` is the one in link/, since
/// no other can free managed memory.
static void start(void) {
  dp_set_location("malloc");
  is_usable = dp_is_gpu(dp_get_device_settings()->device) && dp_gpu.managed &&
              dp_gpu.api->heap_free == free;
  if (is_usable && pthread_atfork(before_fork, after_fork_in_parent,
                                  after_fork_in_child) != 0)
    dp_fatal("cannot register the handlers for fork");
}

/// Relaxed: it guards no data.
static _Atomic uint64_t first_float_mode;

static void allow_start(void) {
  atomic_store_explicit(&first_float_mode, dp_float_mode(),
                        memory_order_relaxed);
  atomic_store_explicit(&may_start, true, memory_order_relaxed);
}

void dp_heap_open(void) {
  allow_start();
  dp_redeclare_unset();
}

void dp_heap_open_early(void) {
  if (!atomic_load_explicit(&may_start, memory_order_relaxed))
    allow_start();
}

bool dp_has_first_float_mode(void) {
  uint64_t mode = dp_float_mode();
  return dp_rounds_as_usual(mode) &&
         mode == atomic_load_explicit(&first_float_mode, memory_order_relaxed);
}

bool dp_heap_is_open(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  if (!atomic_load_explicit(&may_start, memory_order_relaxed))
    return false;
  pthread_once(&once, start);
  return is_usable && !dp_is_shut_down(&dp_cuda_device);
}

void *dp_heap_allocate_for(const void *caller, size_t bytes, size_t alignment) {
  if (is_inside || bytes > PTRDIFF_MAX / 2 || alignment > PTRDIFF_MAX / 2)
    return NULL;
  is_inside = true;
  int saved = errno;
  bytes = bytes ? bytes : 1;
  // A slab's objects are aligned to their size, if that is a power of two.
  size_t room = alignment > GRAIN ? alignment : bytes;
  while (room < bytes)
    room *= 2;
  void *memory = NULL;
  if (dp_heap_is_open())
    memory = room <= LARGEST_SMALL && alignment <= PAGE
                 ? allocate_small(room, caller)
                 : allocate_large(bytes, alignment);
  errno = saved;
  is_inside = false;
  return memory;
}

void *dp_heap_allocate(size_t bytes, size_t alignment) {
  return dp_heap_allocate_for(NULL, bytes, alignment);
}

bool dp_heap_free(void *memory) {
  run *owner = run_at((dp_address)memory);
  if (!owner)
    return false;
  size_t offset = (dp_address)memory - owner->span.begin;
  if (offset % owner->each)
    dp_stop("free", "%p is not the start of an allocation", memory);
  int saved = errno;
  if (owner->extent)
    free_large(owner);
  else
    free_small(owner, offset / owner->each);
  errno = saved;
  return true;
}

void dp_heap_note_thread(void) {
  atomic_store_explicit(&has_threads, true, memory_order_relaxed);
}

bool dp_heap_has_threads(void) {
  return atomic_load_explicit(&has_threads, memory_order_relaxed);
}
