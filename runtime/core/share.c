//===- share.c - The queue of loop states ---------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "core/share.h"
#include "core/races.h"

#include <stdlib.h>
#include <string.h>

static size_t block_size(int team_size) {
  return sizeof(dp_share_block) +
         (size_t)team_size * sizeof(dp_count[DP_SHARES_PER_BLOCK]);
}

/// The block after `left`, or the first if that is null. The first thread to
/// need a block makes it, and the last to leave one recycles it.
static dp_share_block *advance(dp_share_queue *queue, dp_share_block *left,
                               int team_size) {
  // The lock must not seem to order the threads' own work.
  if (DP_SEEKS_RACES)
    dp_race_hide();
  dp_mutex_lock(&queue->lock);
  dp_share_block **link = left ? &left->next : &queue->oldest;
  if (!*link) {
    *link = queue->spare ? queue->spare : dp_allocate(block_size(team_size));
    queue->spare = NULL;
  }
  dp_share_block *next = *link;
  DP_ASSERT(!left || left->threads_done < team_size);
  if (left && ++left->threads_done == team_size) {
    DP_ASSERT(queue->oldest == left);
    queue->oldest = next;
    free(queue->spare);
    queue->spare = memset(left, 0, block_size(team_size));
  }
  dp_mutex_unlock(&queue->lock);
  if (DP_SEEKS_RACES)
    dp_race_show();
  return next;
}

dp_share *dp_next_share(dp_share_queue *queue, dp_share_cursor *cursor,
                        int team_size) {
  if (!cursor->block || ++cursor->slot == DP_SHARES_PER_BLOCK)
    *cursor = (dp_share_cursor){advance(queue, cursor->block, team_size), 0};
  return &cursor->block->shares[cursor->slot];
}

void dp_share_queue_clear(dp_share_queue *queue) {
  while (queue->oldest) {
    dp_share_block *block = queue->oldest;
    queue->oldest = block->next;
    free(block);
  }
  free(queue->spare);
  queue->spare = NULL;
}
