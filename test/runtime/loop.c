//===- loop.c - Loop schedules and ordered regions ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "check.h"

#include <limits.h>

enum { MOST_ITERATIONS = 1200 };

typedef struct loop_case {
  dp_index begin, count, chunk;
  dp_schedule kind;
  int owner[MOST_ITERATIONS]; ///< The thread's number plus 1.
  int lasts;
} loop_case;

static void mark(loop_case *loop, dp_range range) {
  CHECK(range.last ==
        (range.begin < range.end && range.end - loop->begin == loop->count));
  if (range.last)
    loop->lasts++;
  for (dp_index i = range.begin; i < range.end; i++) {
    CHECK(i >= loop->begin && i - loop->begin < loop->count);
    CHECK(loop->owner[i - loop->begin] == 0);
    loop->owner[i - loop->begin] = dp_thread_num() + 1;
  }
}

static void run_loop(void *argument) {
  loop_case *loop = argument;
  dp_loop work = dp_loop_start(loop->begin, loop->begin + loop->count,
                               loop->kind, loop->chunk);
  dp_range before = {loop->begin, loop->begin, 0};
  for (dp_range mine; dp_loop_next(&work, &mine); before = mine) {
    CHECK(mine.begin < mine.end && !before.last);
    CHECK(loop->kind == DP_DYNAMIC || mine.begin >= before.end);
    CHECK(mine.last || mine.end - mine.begin >= loop->chunk);
    mark(loop, mine);
  }
}

static void check_covered(const loop_case *loop) {
  for (int i = 0; i < loop->count; i++)
    CHECK(loop->owner[i] != 0);
  CHECK(loop->lasts == (loop->count > 0));
}

static void check_static(const loop_case *loop, int size) {
  int i = 0;
  for (int part = 0; i < loop->count; part++) {
    dp_index length = loop->chunk
                          ? loop->chunk
                          : loop->count / size + (part < loop->count % size);
    for (; length > 0 && i < loop->count; length--)
      CHECK(loop->owner[i++] == part % size + 1);
  }
}

typedef struct batch {
  int count;
  loop_case loops[8 * 4 * 4];
  atomic_int finished;
  bool hold_one_back;
} batch;

/// All the loops with no barrier between, and perhaps one thread far behind.
static void run_batch(void *argument) {
  batch *all = argument;
  if (all->hold_one_back && dp_thread_num() == dp_team_size() / 2)
    await_count(&all->finished, dp_team_size() - 1);
  for (int i = 0; i < all->count; i++)
    run_loop(&all->loops[i]);
  all->finished++;
}

static void schedules(int size) {
  static const dp_schedule kinds[] = {
      DP_STATIC, DP_DYNAMIC, DP_DYNAMIC | DP_MONOTONIC, DP_GUIDED, DP_AUTO};
  static const dp_index counts[] = {0, 1, 29, MOST_ITERATIONS};
  static const dp_index chunks[] = {DP_DEFAULT_CHUNK, 1, 7, LLONG_MAX};
  static const dp_index begins[] = {-5, LLONG_MIN, LLONG_MAX - MOST_ITERATIONS};
  static batch all;
  for (int hold = 0; hold < 2; hold++) {
    memset(&all, 0, sizeof all);
    all.hold_one_back = hold;
    for (; all.count < LENGTH(kinds) * 16; all.count++) {
      int n = all.count;
      all.loops[n] = (loop_case){.begin = begins[n % 3],
                                 .count = counts[n % 4],
                                 .chunk = chunks[n / 4 % 4],
                                 .kind = kinds[n / 16]};
    }
    in_team(size, run_batch, &all);
    for (int n = 0; n < all.count; n++) {
      const loop_case *loop = &all.loops[n];
      check_covered(loop);
      if (loop->kind == DP_STATIC)
        check_static(loop, size);
      else if (hold && size > 1 && loop->kind != DP_AUTO)
        for (int i = 0; i < loop->count; i++)
          CHECK(loop->owner[i] != size / 2 + 1);
    }
  }
}

static void run_block(void *argument) {
  loop_case *loop = argument;
  mark(loop, dp_static_range(loop->begin, loop->begin + loop->count));
  dp_range none = dp_static_range(9, -9);
  CHECK(none.begin == 9 && none.end == 9 && !none.last);
}

static void blocks(int size) {
  for (int count = 0; count < 200; count += 1 + count) {
    loop_case loop = {.begin = -3, .count = count};
    in_team(size, run_block, &loop);
    check_covered(&loop);
    check_static(&loop, size);
  }
}

/// The longest loop there is: the lengths of its chunks must add up.
static void measure_widest(void *totals) {
  static const dp_schedule kinds[] = {DP_STATIC, DP_DYNAMIC, DP_GUIDED};
  dp_count *total = totals;
  for (int i = 0; i < LENGTH(kinds); i++) {
    dp_loop work = dp_loop_start(LLONG_MIN, LLONG_MAX, kinds[i], 1LL << 55);
    for (dp_range mine; dp_loop_next(&work, &mine);) {
      CHECK(mine.begin < mine.end && mine.last == (mine.end == LLONG_MAX));
      dp_reduce(DP_ADD, &total[i], dp_range_length(mine.begin, mine.end));
    }
  }
  dp_range mine = dp_static_range(LLONG_MIN, LLONG_MAX);
  dp_reduce(DP_ADD, &total[3], dp_range_length(mine.begin, mine.end));
}

static void widest(int size) {
  dp_count totals[4] = {0};
  in_team(size, measure_widest, totals);
  for (int i = 0; i < 4; i++)
    CHECK(totals[i] == ULLONG_MAX);
}

/// Every thread holds one chunk until all have one, so all must get work.
static void hold_first_chunk(void *holding) {
  dp_loop work = dp_loop_start(0, 5000, DP_DYNAMIC, 1);
  bool first = true;
  for (dp_range mine; dp_loop_next(&work, &mine); first = false)
    if (first) {
      ++*(atomic_int *)holding;
      await_count(holding, dp_team_size());
    }
  CHECK(!first);
}

static void stealing(int size) {
  atomic_int holding = 0;
  in_team(size, hold_first_chunk, &holding);
  for (int round = 0; round < repeats(size); round++) {
    loop_case loop = {.count = 4 * size + round % 200, .kind = DP_DYNAMIC};
    in_team(size, run_loop, &loop);
    check_covered(&loop);
  }
}

static void runtime_schedule(int size) {
  omp_set_schedule(omp_sched_static, 3);
  loop_case loop = {.count = 500, .kind = DP_RUNTIME};
  in_team(size, run_loop, &loop);
  loop.chunk = 3;
  check_static(&loop, size);

  omp_set_schedule(omp_sched_dynamic | omp_sched_monotonic, 2);
  loop = (loop_case){.count = 1000, .kind = DP_RUNTIME};
  in_team(size, run_loop, &loop);
  check_covered(&loop);
}

typedef struct sequence {
  dp_schedule kind;
  int chunk;
  dp_index next[2];
} sequence;

static bool skips(int pass, dp_index i) { return pass == 1 && i % 7 < 4; }

static void run_ordered(void *argument) {
  sequence *order = argument;
  for (int pass = 0; pass < 2; pass++) {
    dp_loop work = dp_loop_start(-10, 90, order->kind, order->chunk);
    for (dp_range mine; dp_loop_next(&work, &mine);)
      for (dp_index i = mine.begin; i < mine.end; i++) {
        if (skips(pass, i + 10))
          continue;
        dp_ordered_enter();
        while (skips(pass, order->next[pass]))
          order->next[pass]++;
        CHECK(order->next[pass]++ == i + 10);
        dp_ordered_exit();
      }
  }
}

/// Iteration 0 goes on only after iteration 1 has had its turn.
static void overlap_ordered(void *passed) {
  dp_loop work = dp_loop_start(0, 2, DP_STATIC | DP_ORDERED, 1);
  for (dp_range mine; dp_loop_next(&work, &mine);) {
    dp_ordered_enter();
    nap(15000); // Long enough for the waiter to sleep.
    ++*(atomic_int *)passed;
    dp_ordered_exit();
    await_count(passed, 2);
  }
}

static void ordered(int size) {
  for (dp_schedule kind = DP_STATIC; kind <= DP_GUIDED; kind++)
    for (int chunk = 0; chunk < 4; chunk += 3) {
      sequence order = {.kind = kind | DP_ORDERED, .chunk = chunk};
      in_team(size, run_ordered, &order);
      CHECK(order.next[0] == 100 && order.next[1] == 98);
    }
}

int main(void) {
  loop_case orphan = {.count = 50, .kind = DP_DYNAMIC | DP_ORDERED};
  run_loop(&orphan);
  check_covered(&orphan);
  for_each_size(blocks);
  for_each_size(schedules);
  for_each_size(widest);
  for_each_size(stealing);
  for_each_size(runtime_schedule);
  for_each_size(ordered);
  atomic_int passed = 0;
  in_team(2, overlap_ordered, &passed);
}
