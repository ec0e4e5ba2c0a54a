//===- team_memory.c - Memory that a team shares for one construct --------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "gomp/gomp.h"

#include <stdlib.h>

typedef struct memory_header {
  _Alignas(DP_OWN_LINES) atomic_int users;
} memory_header;

static memory_header *allocate_zeroed(size_t bytes) {
  memory_header *made = dp_allocate(sizeof *made + bytes);
  atomic_init(&made->users, dp_team_size());
  return made;
}

void *dp_gomp_team_memory(size_t bytes) {
  dp_member *self = dp_current->dp_member;
  if (!self)
    return allocate_zeroed(bytes) + 1;
  dp_share *share =
      dp_next_share(&self->team->loops, &self->loops, dp_team_size());
  dp_mutex_lock(&share->lock);
  if (!share->memory)
    share->memory = allocate_zeroed(bytes) + 1;
  void *memory = share->memory;
  dp_mutex_unlock(&share->lock);
  return memory;
}

void dp_gomp_release_team_memory(void *memory) {
  memory_header *before = (memory_header *)memory - 1;
  // The last user sees that the others are done with the memory.
  if (atomic_fetch_sub_explicit(&before->users, 1, memory_order_acq_rel) == 1)
    free(before);
}
