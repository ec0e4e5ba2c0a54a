//===- task_reduction.c - Reductions that tasks take part in --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// GCC's code initialises and combines the private copies. It asks the runtime
// for a zeroed block of them for each thread, and a task asks which copy in its
// thread's block stands for a variable.
//
// A task finds the reductions around it in the core's list of records. One
// record there stands for all the variables of a construct.

#include "gomp/gomp.h"

#include <stdlib.h>

/// What GCC's array of words holds.
typedef struct gomp_reductions {
  uintptr_t count;
  uintptr_t block_bytes;
  uintptr_t blocks; ///< Their alignment; lay_out puts their address here.
  uintptr_t allocator, unused;
  void *memory; ///< The runtime sets this and `blocks_end`.
  uintptr_t blocks_end;
  struct {
    uintptr_t original, offset, unused;
  } items[];
} gomp_reductions;

/// Its address marks the records whose `dp_partial` is a gomp_reductions.
static char mark;

/// The memory has a record for each thread, and then the blocks.
static size_t memory_bytes(const gomp_reductions *reductions) {
  return (size_t)dp_team_size() *
             (sizeof(dp_task_reduction) + reductions->block_bytes) +
         reductions->blocks;
}

static void lay_out(gomp_reductions *reductions, void *memory) {
  size_t threads = (size_t)dp_team_size();
  uintptr_t start = (uintptr_t)memory + threads * sizeof(dp_task_reduction);
  reductions->memory = memory;
  reductions->blocks = start + (-start & (reductions->blocks - 1));
  reductions->blocks_end =
      reductions->blocks + threads * reductions->block_bytes;
}

static void enter_reductions(gomp_reductions *reductions) {
  dp_task_reduction *records = reductions->memory;
  dp_reduction_begin(&records[dp_thread_num()], &mark, &mark, NULL, reductions,
                     0);
}

// Translated tasks can take part too, with a record for each variable that has
// them add straight to the original.
void dp_gomp_begin_reductions(uintptr_t *words) {
  gomp_reductions *reductions = (gomp_reductions *)words;
  size_t records_bytes = reductions->count * sizeof(dp_task_reduction);
  dp_task_reduction *records =
      dp_allocate(records_bytes + memory_bytes(reductions));
  for (size_t i = 0; i < reductions->count; i++) {
    void *original = (void *)reductions->items[i].original;
    dp_reduction_begin(&records[i], original, original, original, original, 0);
  }
  lay_out(reductions, records + reductions->count);
  enter_reductions(reductions);
}

DP_EXPORT void GOMP_taskgroup_reduction_register(uintptr_t *words) {
  dp_gomp_begin_reductions(words);
}

/// Also follows a taskloop's reductions, and GOMP_parallel_reductions.
DP_EXPORT void
GOMP_taskgroup_reduction_unregister(gomp_reductions *reductions) {
  const dp_scheduler *self = dp_this_task()->scheduler;
  dp_task_reduction *records = reductions->memory;
  // A parallel region's threads have ended their own records.
  if (self && self->reductions && self->reductions->dp_partial == reductions) {
    for (size_t i = 0; i <= reductions->count; i++)
      dp_reduction_end();
    records -= reductions->count;
  }
  free(records);
}

// In a worksharing construct each thread has a gomp_reductions of its own.
void dp_gomp_begin_team_reductions(uintptr_t *words) {
  gomp_reductions *reductions = (gomp_reductions *)words;
  lay_out(reductions, dp_gomp_team_memory(memory_bytes(reductions)));
  enter_reductions(reductions);
}

DP_EXPORT void GOMP_scope_start(uintptr_t *words) {
  dp_gomp_begin_team_reductions(words);
}

/// Thread 0 has combined the copies by the time it calls this.
DP_EXPORT void GOMP_workshare_task_reduction_unregister(bool is_cancelled) {
  // Cancellation may have skipped the construct's barrier.
  dp_drain_tasks();
  const gomp_reductions *reductions =
      dp_this_scheduler()->reductions->dp_partial;
  dp_reduction_end();
  dp_gomp_release_team_memory(reductions->memory);
  if (!is_cancelled)
    dp_barrier();
}

typedef struct reducing_region {
  dp_gomp_body *body;
  gomp_reductions **data; ///< The body's data starts with this pointer.
  unsigned threads;
} reducing_region;

static void run_reducing(void *argument) {
  reducing_region *region = argument;
  gomp_reductions *reductions = *region->data;
  if (dp_thread_num() == 0) {
    lay_out(reductions, dp_allocate(memory_bytes(reductions)));
    region->threads = (unsigned)dp_team_size();
  }
  dp_barrier();
  enter_reductions(reductions);
  region->body((void *)region->data);
  dp_reduction_end();
}

/// Returns the size of the team, which is the number of blocks.
DP_EXPORT unsigned GOMP_parallel_reductions(dp_gomp_body *body, void *data,
                                            unsigned threads, unsigned flags) {
  reducing_region region = {body, (gomp_reductions **)data, 0};
  dp_gomp_parallel(run_reducing, &region, threads, flags);
  return region.threads;
}

/// Finds the item that `address` is the original of, or is any thread's copy
/// of. Gives this thread's copy, or 0.
static uintptr_t own_copy(const gomp_reductions *reductions, uintptr_t address,
                          uintptr_t *original) {
  uintptr_t block =
      reductions->blocks + (uintptr_t)dp_thread_num() * reductions->block_bytes;
  bool is_copy =
      address >= reductions->blocks && address < reductions->blocks_end;
  uintptr_t offset =
      is_copy ? (address - reductions->blocks) % reductions->block_bytes : 0;
  for (size_t i = 0; i < reductions->count; i++)
    if (is_copy ? reductions->items[i].offset == offset
                : reductions->items[i].original == address) {
      *original = reductions->items[i].original;
      return block + reductions->items[i].offset;
    }
  return is_copy ? block + offset : 0;
}

/// Replaces `count` addresses with those of this thread's copies. The originals
/// of the first `originals` go after them.
DP_EXPORT void GOMP_task_reduction_remap(size_t count, size_t originals,
                                         uintptr_t *addresses) {
  if (DP_SEEKS_RACES)
    dp_race_bind_to_thread();
  const dp_task_reduction *innermost = dp_this_scheduler()->reductions;
  for (size_t i = 0; i < count; i++) {
    uintptr_t copy = 0, original = 0;
    for (const dp_task_reduction *each = innermost; each && !copy;
         each = each->dp_outer)
      if (each->dp_whole == &mark)
        copy = own_copy(each->dp_partial, addresses[i], &original);
    if (!copy)
      dp_fatal("an item of in_reduction in code that GCC has built is in no "
               "task reduction of such code around its task");
    addresses[i] = copy;
    if (i < originals)
      addresses[count + i] = original;
  }
}
