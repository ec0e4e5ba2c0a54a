//===- log.c - Settings, counters, and the log ----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// DEPRAGMA_PROFILE_LOGS names a folder, in which each process makes a file as
// it starts and fills it as it exits. DEPRAGMA_PROFILE_CACHES makes the run a
// counted one. The records are lines, with tabs between their fields:
//
//   region FOLDER FILE:LINE    what follows is about this region
//   sum KEY NUMBER             numbers to add up, or to take the largest of
//   max KEY NUMBER
//   count NUMBER JSON          a counter, and what one step of it stands for
//   simulated                  the GPU was
//   end

#include "profile/profile.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MOST_COUNTERS = 1 << 22 };

dp_profile_mode dp_profiling;
_Atomic(dp_profiled *) dp_all_profiled;
_Atomic(dp_profiler *) dp_all_profilers;

/// Takes what is counted outside regions.
static uint64_t ignored[MOST_COUNTERS];
_Thread_local DP_FAST_TLS dp_counting_state dp_counting = {.counters = ignored,
                                                           .unseen = ignored};

static const char **meanings; ///< By counter. Each ends with a newline.
static uint64_t counter_count;

static char *log_folder, *log_path;
static uint64_t first_tick, first_nanosecond;

void *dp_profile_checked(void *memory) {
  if (!memory)
    dp_fatal("the profiler is out of memory");
  return memory;
}

void *dp_profile_reserve(size_t bytes) {
  void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  dp_profile_checked(memory == MAP_FAILED ? NULL : memory);
  madvise(memory, bytes, MADV_NOHUGEPAGE);
  return memory;
}

/// Runs in constructors, which the loader runs one at a time.
uint64_t dp_count_module(const char *text, uint64_t counters) {
  uint64_t first = counter_count;
  if (counters > MOST_COUNTERS - first)
    dp_fatal("the program is too large to count; profile fewer of its files");
  if (!meanings)
    meanings =
        (const char **)dp_profile_reserve(MOST_COUNTERS * sizeof(char *));
  // The module may be closed before the log is written.
  size_t bytes = strlen(text) + 1;
  const char *line = memcpy(dp_profile_reserve(bytes), text, bytes);
  for (; *line; line = strchr(line, '\n') + 1)
    meanings[counter_count++] = line;
  return first;
}

void dp_count_for(dp_tally *tally) {
  if (tally && !tally->counters)
    tally->counters = dp_profile_reserve(sizeof ignored);
  dp_counting.counters = tally ? tally->counters : ignored;
  dp_cache_follow(tally);
}

static FILE *open_log(void) {
  if (log_path)
    return fopen(log_path, "w");
  if (asprintf(&log_path, "%s/XXXXXX", log_folder) < 0)
    return NULL;
  int file = mkstemp(log_path);
  return file < 0 ? NULL : fdopen(file, "w");
}

/// A child has a log of its own, if it gets as far as `exit`.
static void start_afresh(void) {
  log_path = NULL;
  for (dp_profiler *it = atomic_load(&dp_all_profilers); it; it = it->next)
    for (size_t i = 0; i < it->tally_count; i++)
      it->tallies[i] = NULL;
}

__attribute__((constructor(101))) static void start_profiling(void) {
  const char *folder = getenv("DEPRAGMA_PROFILE_LOGS");
  const char *caches = getenv("DEPRAGMA_PROFILE_CACHES");
  if (!folder)
    return;
  log_folder = dp_profile_checked(strdup(folder));
  FILE *log = open_log();
  if (!log)
    dp_fatal("cannot write to the folder that DEPRAGMA_PROFILE_LOGS names");
  fclose(log);
  pthread_atfork(NULL, NULL, start_afresh);
  dp_profiling = caches ? DP_COUNTING : DP_TIMING;
  if (caches)
    dp_cache_start(caches);
  first_nanosecond = dp_profile_nanoseconds();
  first_tick = dp_ticks();
}

static void write_tally(FILE *log, const dp_tally *tally, double tick) {
  const struct {
    const char *key;
    uint64_t number;
  } records[] = {
      {"sum\tcalls", tally->calls},
      {"sum\ttask_calls", tally->task_calls},
      {"sum\tkernel_calls", tally->kernel_calls},
      {"sum\tkernel_ns", tally->kernel_nanoseconds},
      {"sum\twall_ns", (uint64_t)((double)tally->ticks * tick)},
      {"sum\tlongest_ns", (uint64_t)((double)tally->longest * tick)},
      {"sum\tbusy_ns", (uint64_t)((double)tally->busy * tick)},
      // A call that has not ended leaves a debt.
      {"sum\tpage_faults",
       (int64_t)tally->page_faults < 0 ? 0 : tally->page_faults},
      {"max\tthreads", tally->threads},
      {"sum\tfrom_1", tally->fetched[0]},
      {"sum\tfrom_2", tally->fetched[1]},
      {"sum\tfrom_3", tally->fetched[2]},
      {"sum\tfrom_memory", tally->fetched[DP_FROM_MEMORY]},
      {"sum\tresupplied", tally->resupplied},
      {"sum\ttouched", tally->footprint.touched},
      {"sum\tread", tally->footprint.read},
      {"sum\twritten", tally->footprint.written},
      {"max\tlargest_touched", tally->largest.touched},
      {"max\tlargest_moved", tally->largest.read + tally->largest.written},
  };
  fprintf(log, "region\t%s\n", tally->region->place);
  for (size_t i = 0; i < sizeof records / sizeof *records; i++)
    fprintf(log, "%s\t%" PRIu64 "\n", records[i].key, records[i].number);
  for (uint64_t i = 0; tally->counters && i < counter_count; i++)
    if (tally->counters[i])
      fprintf(log, "count\t%" PRIu64 "\t%.*s\n", tally->counters[i],
              (int)strcspn(meanings[i], "\n"), meanings[i]);
}

__attribute__((destructor(101))) static void finish_profiling(void) {
  FILE *log = dp_profiling == DP_IDLE ? NULL : open_log();
  if (!log)
    return;
  double tick = (double)(dp_profile_nanoseconds() - first_nanosecond) /
                (double)(dp_ticks() - first_tick + 1);
  for (dp_profiler *it = atomic_load(&dp_all_profilers); it; it = it->next)
    for (size_t i = 0; i < it->tally_count; i++)
      if (it->tallies[i])
        write_tally(log, it->tallies[i], tick);
  if (getenv("DEPRAGMA_SIM_LOG"))
    fputs("simulated\n", log);
  fputs("end\n", log);
  fclose(log);
}
