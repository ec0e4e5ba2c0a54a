//===- loop.c - Loop schedules --------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Every thread works out a loop's shape for itself; only claims are shared.
// They are all relaxed, since they hand out numbers and publish no data.

#include "depragma/rt/loop.h"

#include "core/races.h"
#include "core/team.h"

/// Methods that dp_loop_next leaves to dp_loop_claim.
enum {
  BY_ORDERED_STRIDE = DP_BY_CALL,
  BY_COUNTER,
  BY_SHRINKING_CHUNKS,
  BY_ROUNDS
};

enum {
  KIND_MASK = 0xf,
  /// With fewer chunks for each thread, the search that ends a loop with
  /// stealing costs more than a shared counter would.
  CHUNKS_WORTH_STEALING = 4
};

_Static_assert(DP_STATIC == omp_sched_static &&
                   DP_DYNAMIC == omp_sched_dynamic &&
                   DP_GUIDED == omp_sched_guided && DP_AUTO == omp_sched_auto,
               "schedule(runtime) uses an omp_sched_t as a dp_schedule");

static dp_count least(dp_count a, dp_count b) { return a < b ? a : b; }

static dp_count divide_up(dp_count a, dp_count b) {
  return a / b + (a % b != 0);
}

/// Where block `part` starts, in the split that dp_static_range makes.
static dp_count block_start(dp_count total, dp_count parts, dp_count part) {
  return part * (total / parts) + least(part, total % parts);
}

static dp_range nothing(void) { return (dp_range){0, 0, 0}; }

static dp_range range_from(const dp_loop *loop, dp_count offset,
                           dp_count length) {
  return dp_range_at(loop->dp_begin, loop->dp_total, offset,
                     least(length, loop->dp_total - offset));
}

static dp_range whole_chunk(const dp_loop *loop, dp_count chunk) {
  return range_from(loop, chunk * loop->dp_chunk, loop->dp_chunk);
}

static void deal_statically(dp_loop *loop, dp_count number, dp_count size) {
  dp_count total = loop->dp_total;
  if (loop->dp_chunk == 0) {
    loop->dp_offset = block_start(total, size, number);
    loop->dp_chunk = block_start(total, size, number + 1) - loop->dp_offset;
    loop->dp_stride = total;
  } else {
    loop->dp_offset = dp_product_within(number, loop->dp_chunk, total);
    loop->dp_stride = dp_product_within(size, loop->dp_chunk, total);
  }
}

static dp_range claim_from_counter(const dp_loop *loop) {
  dp_count chunk =
      atomic_fetch_add_explicit(&loop->dp_share->next, 1, memory_order_relaxed);
  return chunk < loop->dp_chunks ? whole_chunk(loop, chunk) : nothing();
}

/// Half of an even share of what is left: a whole share would make the first
/// chunk as long as a static block.
static dp_range claim_guided(const dp_loop *loop) {
  _Atomic dp_count *next = &loop->dp_share->next;
  dp_count offset = atomic_load_explicit(next, memory_order_relaxed);
  while (offset < loop->dp_total) {
    dp_count left = loop->dp_total - offset;
    dp_count length = divide_up(left, 2 * (dp_count)dp_team_size());
    if (length < loop->dp_chunk)
      length = least(loop->dp_chunk, left);
    if (atomic_compare_exchange_weak_explicit(next, &offset, offset + length,
                                              memory_order_relaxed,
                                              memory_order_relaxed))
      return range_from(loop, offset, length);
  }
  return nothing();
}

/// Each thread gets one chunk of each round. The rounds are rotated unevenly,
/// so that chunks at any one distance come to different threads in some round.
static dp_range claim_in_round(dp_loop *loop) {
  dp_count size = (dp_count)dp_team_size(), round = loop->dp_offset++;
  dp_count chunk = round * size + ((dp_count)dp_thread_num() +
                                   (dp_hash_address(round * round) >> 16)) %
                                      size;
  return chunk < loop->dp_chunks ? whole_chunk(loop, chunk) : nothing();
}

// Stealing. Each thread starts with a span of chunks and takes from its front;
// one that runs out takes the back half of another's. A cell stores its span
// minus the starting span, so a late thread's chunks can be stolen before it
// has touched them. The final chunk is in no span: it goes to the first thread
// that finds nothing to steal, so that nothing runs after it on that thread.
// In a monotonic loop, all the threads take from one span, and none steals.

static dp_count span(dp_count first, dp_count end) { return end << 32 | first; }

static dp_count starting_span(const dp_loop *loop, int number, int size) {
  dp_count chunks = loop->dp_chunks - 1;
  return span(block_start(chunks, (dp_count)size, (dp_count)number),
              block_start(chunks, (dp_count)size, (dp_count)number + 1));
}

/// Returns the span that was taken, or 0.
static dp_count steal_half(dp_count *cell, dp_count bias) {
  dp_count stored = __atomic_load_n(cell, __ATOMIC_RELAXED);
  for (;;) {
    dp_count first = (uint32_t)(stored + bias), end = (stored + bias) >> 32;
    if (first >= end)
      return 0;
    dp_count middle = first + (end - first) / 2;
    if (__atomic_compare_exchange_n(cell, &stored, span(first, middle) - bias,
                                    true, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
      return span(middle, end);
  }
}

static void end_loop(dp_loop *loop) {
  loop->dp_method = DP_BY_STRIDE;
  loop->dp_offset = loop->dp_total;
}

static dp_range claim_by_stealing(dp_loop *loop) {
  const dp_share_cursor *cursor = &dp_current->dp_member->loops;
  bool had_all = loop->dp_bias == starting_span(loop, 0, 1);
  int size = had_all ? 1 : dp_team_size();
  for (int i = 1; i < size; i++) {
    int victim = (dp_thread_num() + i) % size;
    dp_count stolen = steal_half(&cursor->block->cells[victim][cursor->slot],
                                 starting_span(loop, victim, size));
    if (stolen) {
      // This thread's span is empty, so no thief is about to change it.
      __atomic_store_n(loop->dp_cell, stolen + 1 - loop->dp_bias,
                       __ATOMIC_RELAXED);
      return whole_chunk(loop, (uint32_t)stolen);
    }
  }
  end_loop(loop);
  _Atomic dp_count *final_taken = &loop->dp_share->next;
  if (atomic_load_explicit(final_taken, memory_order_relaxed) ||
      atomic_exchange_explicit(final_taken, 1, memory_order_relaxed))
    return nothing();
  return whole_chunk(loop, loop->dp_chunks - 1);
}

static void deal_dynamically(dp_loop *loop, const dp_member *self,
                             bool monotonic) {
  int size = dp_team_size();
  loop->dp_chunks = divide_up(loop->dp_total, loop->dp_chunk);
  if (loop->dp_ordered || loop->dp_chunks > INT32_MAX ||
      loop->dp_chunks < CHUNKS_WORTH_STEALING * (dp_count)size) {
    loop->dp_method = BY_COUNTER;
    return;
  }
  loop->dp_method = DP_BY_OWN_CELL;
  int owner = monotonic ? 0 : self->number;
  loop->dp_cell = &self->loops.block->cells[owner][self->loops.slot];
  loop->dp_bias = starting_span(loop, owner, monotonic ? 1 : size);
}

dp_loop dp_loop_start(dp_index begin, dp_index end, dp_schedule schedule,
                      dp_index chunk) {
  if (chunk < 0)
    dp_fatal("the chunk size of a schedule clause must be positive");
  dp_loop loop = {.dp_method = DP_BY_STRIDE,
                  .dp_begin = begin,
                  .dp_total = dp_range_length(begin, end)};
  dp_member *self = dp_current->dp_member;
  if (!self) {
    dp_refuse_foreign_team();
    loop.dp_chunk = loop.dp_stride = loop.dp_total;
    return loop;
  }

  unsigned kind = schedule & KIND_MASK;
  bool monotonic = schedule & (DP_MONOTONIC | DP_ORDERED);
  if (kind == DP_RUNTIME) {
    const dp_controls *controls = &dp_this_task()->controls;
    kind = controls->schedule & KIND_MASK;
    chunk = controls->chunk;
    monotonic |= (controls->schedule & omp_sched_monotonic) != 0;
  }
  bool is_static = kind == DP_STATIC || kind == DP_AUTO;
  loop.dp_ordered = (schedule & DP_ORDERED) != 0;
  loop.dp_chunk = chunk == 0 && !is_static ? 1 : (dp_count)chunk;
  if (!is_static || loop.dp_ordered)
    loop.dp_share =
        dp_next_share(&self->team->loops, &self->loops, dp_team_size());

  if (is_static) {
    loop.dp_method = loop.dp_ordered ? BY_ORDERED_STRIDE : DP_BY_STRIDE;
    deal_statically(&loop, (dp_count)self->number, (dp_count)dp_team_size());
  } else if (DP_SEEKS_RACES && !(schedule & DP_MONOTONIC)) {
    loop.dp_method = BY_ROUNDS;
    loop.dp_chunks = divide_up(loop.dp_total, loop.dp_chunk);
  } else if (kind == DP_GUIDED) {
    loop.dp_method = BY_SHRINKING_CHUNKS;
  } else {
    deal_dynamically(&loop, self, monotonic);
  }
  return loop;
}

static dp_range claim(dp_loop *loop) {
  if (DP_SEEKS_RACES && loop->dp_method == BY_ROUNDS)
    return claim_in_round(loop);
  switch (loop->dp_method) {
  case DP_BY_OWN_CELL:
    return claim_by_stealing(loop);
  case BY_COUNTER:
    return claim_from_counter(loop);
  case BY_SHRINKING_CHUNKS:
    return claim_guided(loop);
  default:
    return dp_loop_step(loop);
  }
}

dp_range dp_loop_claim(dp_loop *loop) {
  if (!loop->dp_ordered)
    return claim(loop);
  dp_ordered_chunk *ordered = &dp_current->dp_member->ordered;
  dp_finish_ordered_chunk(ordered);
  dp_range range = claim(loop);
  dp_count length = dp_range_length(range.begin, range.end);
  if (length) {
    dp_count offset = dp_range_length(loop->dp_begin, range.begin);
    *ordered =
        (dp_ordered_chunk){loop->dp_share, offset, offset + length, length};
  }
  return range;
}
