//===- cache.c - The model of the caches ----------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// One set-associative cache with LRU replacement serves all threads. Only some
// of its sets are simulated, and each stands for those that are not. A region
// starts with all of them and halves the sample as it goes, so that short
// regions are modelled exactly and long ones cheaply.
//
// A call fetches a line when it first touches it, and again after an eviction.
// A mark for each sampled line tells the two apart, and tells how long ago
// another call used the line, and so which cache may still hold it.
//
// Each thread also has the level below to itself. What a call has fetched, and
// then finds only in the shared cache, is counted as resupplied.

#include "profile/profile.h"

#include <stdlib.h>
#include <sys/mman.h>

enum {
  FEWEST_WAYS = 16,
  MOST_WAYS = 2 * FEWEST_WAYS - 1,
  FEWEST_SAMPLED_SET_BITS = 7,
  MOST_THINNING = 7,
  USUAL_BYTES = 8 << 20,
  PROBES_BEFORE_THINNING = 1 << 15
};

typedef struct dp_cache_set {
  _Alignas(DP_OWN_LINES) atomic_bool is_locked;
  uint64_t lines[MOST_WAYS]; ///< The most recent first.
} cache_set;

/// A mark is the stamp of the last call to touch its line, and these flags.
enum { WRITTEN = 1, FLAG_BITS = 1 };
/// Marks are in tables of one level below `marks`, which cover 2^48 bytes.
enum { TABLE_BITS = 24, TABLE_COUNT = 1 << (48 - DP_LINE_BITS - TABLE_BITS) };

static struct {
  uint64_t sizes[DP_FROM_MEMORY]; ///< Zero where there is no such level.
  unsigned set_bits, ways, most_thinning;
  unsigned own_set_bits, own_ways; ///< No ways if that is not modelled.
  uint64_t spread;
  cache_set *sets;
  _Atomic(_Atomic uint64_t *) *marks;
} cache;

static _Alignas(DP_OWN_LINES) _Atomic uint64_t now = 1;

uint64_t dp_cache_stamp(void) { return atomic_fetch_add(&now, 1); }

void dp_cache_advance(uint64_t bytes) {
  if (bytes)
    atomic_fetch_add(&now, bytes);
}

static unsigned set_bits_for(uint64_t lines) {
  unsigned bits = 0;
  while (lines >> bits > MOST_WAYS)
    bits++;
  return bits;
}

void dp_cache_start(const char *sizes) {
  uint64_t lines = *sizes ? 2 * FEWEST_WAYS : USUAL_BYTES / DP_LINE_BYTES;
  uint64_t own_lines = 0;
  for (int level = 0; level < DP_FROM_MEMORY && *sizes; level++) {
    char *end;
    cache.sizes[level] = strtoull(sizes, &end, 10);
    if (cache.sizes[level] / DP_LINE_BYTES > lines) {
      own_lines = level ? lines : 0;
      lines = cache.sizes[level] / DP_LINE_BYTES;
    }
    sizes = end + (*end == ',');
  }
  cache.set_bits = set_bits_for(lines);
  cache.ways = (unsigned)(lines >> cache.set_bits);
  while (cache.most_thinning < MOST_THINNING &&
         cache.most_thinning + FEWEST_SAMPLED_SET_BITS < cache.set_bits)
    cache.most_thinning++;
  // The sample must hold whole sets of both.
  cache.own_set_bits = set_bits_for(own_lines);
  if (cache.own_set_bits > 0 && cache.own_set_bits >= cache.most_thinning)
    cache.own_ways = (unsigned)(own_lines >> cache.own_set_bits);
  // An odd factor permutes the sets, and the golden ratio spreads neighbours
  // evenly. The product has the set's new number in its top bits.
  unsigned rest = 64 - cache.set_bits;
  cache.spread = (UINT64_C(0x9e3779b97f4a7c15) >> rest | 1) << rest;
  cache.sets = dp_profile_reserve(sizeof(cache_set) << cache.set_bits);
  cache.marks = dp_profile_reserve(TABLE_COUNT * sizeof *cache.marks);
}

static unsigned thinning_of(const dp_tally *tally) {
  // Relaxed: any value gives an unbiased sample.
  return atomic_load_explicit(&tally->region->thinning, memory_order_relaxed);
}

void dp_cache_follow(const dp_tally *tally) {
  dp_counting.spread = cache.spread;
  dp_counting.limit = tally ? UINT64_MAX >> thinning_of(tally) : 0;
}

static _Atomic uint64_t *mark_of(uint64_t line) {
  _Atomic(_Atomic uint64_t *) *slot =
      &cache.marks[(line >> TABLE_BITS) % TABLE_COUNT];
  _Atomic uint64_t *table = atomic_load(slot);
  if (DP_UNLIKELY(!table)) {
    size_t bytes = sizeof *table << TABLE_BITS;
    _Atomic uint64_t *made = dp_profile_reserve(bytes);
    if (atomic_compare_exchange_strong(slot, &table, made))
      table = made;
    else
      munmap((void *)made, bytes);
  }
  return &table[line % (1 << TABLE_BITS)];
}

/// Makes `line` the most recent in its set, and gives whether it was there.
static bool use_line(cache_set *set, unsigned ways, uint64_t line) {
  uint64_t moved = line;
  for (unsigned way = 0; way < ways; way++) {
    uint64_t next = set->lines[way];
    set->lines[way] = moved;
    if (next == line)
      return true;
    moved = next;
  }
  return false;
}

static bool use_own_line(dp_profiler *self, uint64_t line) {
  if (!cache.own_ways)
    return true;
  if (DP_UNLIKELY(!self->own_sets))
    self->own_sets =
        dp_profile_reserve(sizeof(cache_set) << cache.own_set_bits);
  uint64_t set = line * cache.spread >> (64 - cache.own_set_bits);
  return use_line(&self->own_sets[set], cache.own_ways, line);
}

/// The nearest level that can hold what has been touched since `last`.
static int source_of(uint64_t last, uint64_t stamp) {
  int level = 0;
  while (level < DP_FROM_MEMORY && (!last || stamp - last > cache.sizes[level]))
    level++;
  return level;
}

static void simulate(dp_profiler *self, uint64_t line, uint64_t weight,
                     bool writes) {
  // Relaxed: the first is this thread's own, and the set's lock guards a mark.
  uint64_t stamp = atomic_load_explicit(&self->stamp, memory_order_relaxed);
  _Atomic uint64_t *place = mark_of(line);
  cache_set *set = &cache.sets[line * cache.spread >> (64 - cache.set_bits)];
  bool is_near = use_own_line(self, line);
  // Acquire and release: an ordinary lock.
  while (atomic_exchange_explicit(&set->is_locked, true, memory_order_acquire))
    dp_cpu_relax();
  uint64_t mark = atomic_load_explicit(place, memory_order_relaxed);
  bool is_cached = use_line(set, cache.ways, line);
  if (mark >> FLAG_BITS < stamp) {
    self->current->fetched[source_of(mark >> FLAG_BITS, stamp)] += weight;
    self->footprint.touched += weight;
    self->footprint.read += writes ? 0 : weight;
    mark = stamp << FLAG_BITS;
  } else if (!is_cached) {
    self->current->fetched[DP_FROM_MEMORY] += weight;
  } else if (!is_near) {
    self->current->resupplied += weight;
  }
  if (writes && !(mark & WRITTEN)) {
    self->footprint.written += weight;
    mark |= WRITTEN;
  }
  atomic_store_explicit(place, mark, memory_order_relaxed);
  atomic_store_explicit(&set->is_locked, false, memory_order_release);
}

/// Whether the access changes nothing: this thread's last in its group of lines
/// was the same, and so recent that the line must still be cached.
static bool is_repeat(const dp_profiler *self, uint64_t line, bool writes) {
  enum { GROUP_BITS = 6 };
  static _Thread_local DP_FAST_TLS struct {
    uint64_t stamp, lines[1 << GROUP_BITS];
  } last;
  uint64_t stamp = atomic_load_explicit(&self->stamp, memory_order_relaxed);
  if (DP_UNLIKELY(last.stamp != stamp))
    last = (__typeof__(last)){.stamp = stamp};
  // Lines of one set are in one group, so any other use of the set shows.
  uint64_t set = line * cache.spread >> (64 - cache.set_bits);
  uint64_t *slot = &last.lines[set % (1 << GROUP_BITS)];
  if (*slot >> FLAG_BITS == line && (!writes || *slot & WRITTEN))
    return true;
  *slot = line << FLAG_BITS | writes;
  return false;
}

void dp_count_line(uintptr_t address, bool writes) {
  dp_profiler *self = dp_this_profiler();
  dp_tally *tally = self->current;
  if (!tally)
    return;
  unsigned thinning = thinning_of(tally);
  if (thinning < cache.most_thinning &&
      ++tally->probes % PROBES_BEFORE_THINNING == 0)
    atomic_store_explicit(&tally->region->thinning, ++thinning,
                          memory_order_relaxed);
  dp_counting.limit = UINT64_MAX >> thinning;
  uint64_t line = address >> DP_LINE_BITS;
  if (line * cache.spread < dp_counting.limit && !is_repeat(self, line, writes))
    simulate(self, line, (uint64_t)DP_LINE_BYTES << thinning, writes);
}

void dp_count_range(uintptr_t address, uint64_t bytes, bool writes) {
  if (bytes == 0 || dp_counting.limit == 0)
    return;
  uint64_t last = (address + bytes - 1) >> DP_LINE_BITS;
  for (uint64_t line = address >> DP_LINE_BITS; line <= last; line++)
    if (line * cache.spread < dp_counting.limit)
      dp_count_line(line << DP_LINE_BITS, writes);
}
