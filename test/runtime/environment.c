//===- environment.c - The OMP_* variables, and errors of use -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "child.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>

static void display(void) { omp_display_env(0); }

static const struct {
  const char *variables, *shown;
} valid[] = {
    {"OMP_NUM_THREADS=5", "OMP_NUM_THREADS = '5'"},
    {"OMP_NUM_THREADS=\t4\t,3,2", "OMP_NUM_THREADS = '4,3,2'"},
    {"OMP_NUM_THREADS=4,3", "OMP_MAX_ACTIVE_LEVELS = '255'"},
    {"OMP_NUM_THREADS=4,3 OMP_NESTED=false", "OMP_MAX_ACTIVE_LEVELS = '1'"},
    {"OMP_NESTED=True", "OMP_MAX_ACTIVE_LEVELS = '255'"},
    {"OMP_NESTED=false OMP_MAX_ACTIVE_LEVELS=3", "OMP_MAX_ACTIVE_LEVELS = '3'"},
    {"OMP_MAX_ACTIVE_LEVELS=9999", "OMP_MAX_ACTIVE_LEVELS = '255'"},
    {"OMP_SCHEDULE=", "OMP_SCHEDULE = 'STATIC'"},
    {"OMP_SCHEDULE=Guided,\t7", "OMP_SCHEDULE = 'GUIDED,7'"},
    {"OMP_SCHEDULE=monotonic:dynamic", "OMP_SCHEDULE = 'MONOTONIC:DYNAMIC'"},
    {"OMP_SCHEDULE=nonmonotonic:dynamic,2", "OMP_SCHEDULE = 'DYNAMIC,2'"},
    {"OMP_DYNAMIC=TRUE", "OMP_DYNAMIC = 'TRUE'"},
    {"OMP_CANCELLATION=true", "OMP_CANCELLATION = 'TRUE'"},
    {"OMP_THREAD_LIMIT=6", "OMP_THREAD_LIMIT = '6'"},
    {"OMP_STACKSIZE=300", "OMP_STACKSIZE = '300K'"},
    {"OMP_STACKSIZE=2048B", "OMP_STACKSIZE = '2K'"},
    {"OMP_STACKSIZE=3\tm", "OMP_STACKSIZE = '3072K'"},
    {"OMP_STACKSIZE=1GB", "OMP_STACKSIZE = '1048576K'"},
    {"GOMP_STACKSIZE=999000", "OMP_STACKSIZE = '999000K'"},
    {"OMP_STACKSIZE=1M KMP_STACKSIZE=2097152", "OMP_STACKSIZE = '2048K'"},
    {"OMP_STACKSIZE=3M GOMP_STACKSIZE=1M", "OMP_STACKSIZE = '3072K'"},
    {"OMP_WAIT_POLICY=active", "OMP_WAIT_POLICY = 'ACTIVE'"},
    {"OMP_PROC_BIND=spread,master", "OMP_PROC_BIND = 'SPREAD,PRIMARY'"},
    {"OMP_PROC_BIND=close", "OMP_PLACES = '{"},
    {"OMP_PLACES=cores", "OMP_PROC_BIND = 'TRUE'"},
    {"OMP_PLACES=sockets(1) OMP_PROC_BIND=false", "OMP_PROC_BIND = 'FALSE'"},
    {"OMP_PLACES=ll_caches", "OMP_PLACES = '{"},
    {"OMP_PLACES=numa_domains", "OMP_PLACES = '{"}};

static const char *const invalid[] = {
    "OMP_NUM_THREADS=0",
    "OMP_NUM_THREADS=-2",
    "OMP_NUM_THREADS=4,",
    "OMP_NUM_THREADS=4,3x",
    "OMP_NUM_THREADS=99999999999",
    "OMP_NESTED=maybe",
    "OMP_MAX_ACTIVE_LEVELS=-1",
    "OMP_SCHEDULE=dynamic,0",
    "OMP_SCHEDULE=dynamically",
    "OMP_SCHEDULE=monotonic",
    "OMP_DYNAMIC=true,false",
    "OMP_THREAD_LIMIT=0",
    "OMP_STACKSIZE=12Q",
    "OMP_STACKSIZE=99999999999999999G",
    "OMP_WAIT_POLICY=lazy",
    "OMP_PROC_BIND=true,close",
    "OMP_PROC_BIND=close,false",
    "OMP_PLACES={0",
    "OMP_PLACES=cores(0)",
    "OMP_PLACES={8191}",
    "OMP_DISPLAY_ENV=loud",
    "OMP_CANCELLATION=2",
    "OMP_ALLOCATOR=omp_default_mem_space:",
    "OMP_ALLOCATOR=omp_default_mem_space:alignment=3"};

static void values(void) {
  for (int i = 0; i < LENGTH(valid); i++) {
    outcome result = in_child(valid[i].variables, display);
    check_outcome(result.status == 0 && strstr(result.errors, valid[i].shown) &&
                      !strstr(result.errors, "warning"),
                  valid[i].variables, &result);
  }
  // A bad value gives one line that names it, and changes nothing.
  outcome plain = in_child("", display);
  for (int i = 0; i < LENGTH(invalid); i++) {
    outcome result = in_child(invalid[i], display);
    char warning[80];
    snprintf(warning, sizeof warning, "depragma: warning: ignoring %.*s='",
             (int)strcspn(invalid[i], "="), invalid[i]);
    check_outcome(result.status == 0 &&
                      strstr(result.errors, warning) == result.errors &&
                      !strcmp(strchr(result.errors, '\n') + 1, plain.errors),
                  invalid[i], &result);
  }
}

static void count(void *threads) { ++*(atomic_int *)threads; }

static int team_of(dp_launch how) {
  atomic_int threads = 0;
  dp_parallel(count, &threads, how);
  return threads;
}

static void second_level(void *unused) {
  (void)unused;
  CHECK(dp_team_size() == 3 && team_of(DP_DEFAULT_THREADS) == 2);
}

static void sizes_by_level(void) {
  CHECK(team_of(DP_DEFAULT_THREADS) == 3);
  dp_parallel(second_level, NULL, DP_DEFAULT_THREADS);
}

static void no_active_levels(void) { CHECK(team_of(dp_threads(4)) == 1); }

static atomic_int inner_teams, inner_threads;

/// Stays until both inner teams exist.
static void join_inner_team(void *unused) {
  (void)unused;
  inner_threads++;
  if (dp_thread_num() == 0)
    inner_teams++;
  await_count(&inner_teams, 2);
}

static void start_inner_team(void *unused) {
  dp_parallel(join_inner_team, unused, dp_threads(3));
}

static void limited_to_five(void) {
  CHECK(omp_get_thread_limit() == 5 && team_of(dp_threads(9)) == 5);
  for (int round = 0; round < 3; round++) {
    inner_teams = inner_threads = 0;
    in_team(2, start_inner_team, NULL);
    CHECK(inner_threads == 5);
  }
}

static void dynamic_sizes(void) {
  int usable = omp_get_max_threads();
  CHECK(omp_get_dynamic() && team_of(dp_threads(usable + 3)) == usable);
  omp_set_dynamic(0);
  CHECK(team_of(dp_threads(usable + 3)) == usable + 3);
}

static void follows_the_mask(void) {
  cpu_set_t set;
  CPU_ZERO(&set);
  CPU_SET(sched_getcpu(), &set);
  CHECK(sched_setaffinity(0, sizeof set, &set) == 0);
  CHECK(omp_get_num_procs() == 1 && team_of(DP_DEFAULT_THREADS) == 1);
}

static void fill_stack(void *megabytes) {
  if (dp_thread_num() == 0)
    return;
  volatile char buffer[*(int *)megabytes << 20];
  for (size_t i = sizeof buffer; i > 0; i -= 4096)
    buffer[i - 1] = 1;
  CHECK(buffer[4095] == 1);
}

static void large_stack(void) { in_team(2, fill_stack, &(int){30}); }

static void stack_like_other_threads(void) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 32 << 20);
  CHECK(pthread_setattr_default_np(&attributes) == 0);
  large_stack();
}

static void allocator_with_traits(void) {
  void *block = omp_alloc(9, omp_null_allocator);
  CHECK(block && (uintptr_t)block % 4096 == 0);
  CHECK(!omp_alloc(99, omp_null_allocator));
  omp_free(block, omp_null_allocator);
}

static void stack_like_the_main_one(void) {
  struct rlimit limit;
  CHECK(getrlimit(RLIMIT_STACK, &limit) == 0);
  limit.rlim_cur = limit.rlim_max < 32 << 20 ? limit.rlim_max : 32 << 20;
  CHECK(setrlimit(RLIMIT_STACK, &limit) == 0);
  CHECK(getrlimit(RLIMIT_STACK, &limit) == 0); // Emulators keep the old one.
  in_team(2, fill_stack, &(int){(int)(limit.rlim_cur >> 20) - 1});
}

static void take_turns(void *turns) {
  for (int i = 0; i < 200; i++) {
    dp_critical_enter(DP_UNNAMED_CRITICAL);
    ++*(int *)turns;
    dp_critical_exit(DP_UNNAMED_CRITICAL);
    dp_barrier();
  }
}

static void synchronises(void) {
  for (int size = 2; size < 20; size += 8) {
    int turns = 0;
    in_team(size, take_turns, &turns);
    CHECK(turns == 200 * size);
  }
}

static void check_mask(void *stride) {
  int place = omp_get_place_num();
  CHECK(place == dp_thread_num() * *(int *)stride);
  int cpu;
  CHECK(omp_get_place_num_procs(place) == 1);
  omp_get_place_proc_ids(place, &cpu);
  cpu_set_t set;
  CHECK(sched_getaffinity(0, sizeof set, &set) == 0);
  CHECK(CPU_COUNT(&set) == 1 && CPU_ISSET(cpu, &set));
}

static void bound_close(void) {
  int places = omp_get_num_places();
  CHECK(omp_get_proc_bind() == omp_proc_bind_close);
  CHECK(omp_get_partition_num_places() == places && places <= 4);
  int numbers[4];
  omp_get_partition_place_nums(numbers);
  CHECK(numbers[places - 1] == places - 1);
  in_team(places, check_mask, &(int){1});
  dp_parallel(check_mask, &(int){0}, dp_threads(3) | DP_BIND_PRIMARY);
  in_team(places, check_mask, &(int){1});
}

static void check_unbound(void *unused) {
  (void)unused;
  cpu_set_t set;
  CHECK(sched_getaffinity(0, sizeof set, &set) == 0);
  CHECK(omp_get_place_num() == -1 && CPU_COUNT(&set) == omp_get_num_procs());
}

static void unbound(void) {
  dp_parallel(check_unbound, NULL, dp_threads(2) | DP_BIND_SPREAD);
}

static void negative_team(void) { team_of(dp_threads(-1)); }
static void negative_chunk(void) { dp_loop_start(0, 9, DP_DYNAMIC, -1); }
static void huge_array(void) { dp_private_free(dp_private_alloc(~(size_t)0)); }

static void stray_ordered_body(void *unused) {
  (void)unused;
  dp_ordered_enter();
}

static void stray_ordered(void) { in_team(2, stray_ordered_body, NULL); }

static void expect_fatal(void (*run)(void), const char *message) {
  outcome result = in_child("", run);
  check_outcome(WIFSIGNALED(result.status) &&
                    WTERMSIG(result.status) == SIGABRT &&
                    strstr(result.errors, "depragma: error: ") &&
                    strstr(result.errors, message),
                message, &result);
}

static void report_teams(void) {
  dup2(STDERR_FILENO, STDOUT_FILENO);
  for (int size = 2; size <= 3; size++)
    for (int repeat = 0; repeat < 3; repeat++)
      CHECK(team_of(dp_threads(size)) == size);
}

int main(void) {
  values();
  outcome teams = in_child("OMP_DISPLAY_AFFINITY=true OMP_AFFINITY_FORMAT=%N",
                           report_teams);
  check_outcome(teams.status == 0 && !strcmp(teams.errors, "2\n2\n3\n3\n3\n"),
                "OMP_DISPLAY_AFFINITY", &teams);
  outcome shown = in_child("OMP_DISPLAY_ENV=verbose", synchronises);
  check_outcome(strstr(shown.errors, "CPUS_WITHIN_QUOTA") &&
                    strstr(shown.errors, "DISPLAY ENVIRONMENT END\n"),
                "OMP_DISPLAY_ENV", &shown);

  expect_quiet("OMP_NUM_THREADS=3,2", sizes_by_level);
  expect_quiet("OMP_MAX_ACTIVE_LEVELS=0", no_active_levels);
  expect_quiet("OMP_THREAD_LIMIT=5 OMP_NESTED=true", limited_to_five);
  expect_quiet("OMP_DYNAMIC=true", dynamic_sizes);
  expect_quiet("", follows_the_mask);
  expect_quiet("OMP_STACKSIZE=32M", large_stack);
  expect_quiet("", stack_like_the_main_one);
  expect_quiet("", stack_like_other_threads);
  expect_quiet("OMP_ALLOCATOR=omp_high_bw_mem_space:alignment=4096,"
               "pool_size=99,fallback=null_fb,pinned=false",
               allocator_with_traits);
  expect_quiet("OMP_WAIT_POLICY=passive", synchronises);
  expect_quiet("OMP_WAIT_POLICY=active", synchronises);
  expect_quiet("OMP_PROC_BIND=primary", synchronises);
  expect_quiet("OMP_PROC_BIND=close OMP_PLACES=threads(4)", bound_close);
  expect_quiet("", unbound);

  expect_fatal(negative_team, "num_threads");
  expect_fatal(negative_chunk, "chunk size");
  expect_fatal(huge_array, "out of memory");
  expect_fatal(stray_ordered, "ordered");
}
