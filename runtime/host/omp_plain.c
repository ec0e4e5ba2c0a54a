//===- omp_plain.c - The omp_* routines under their plain names -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Old code declares these routines itself, or not at all, and so misses the
// symbol names that omp.h gives. The definitions here are hidden: they serve
// the program or library that they are linked into, and no other.

#include "omp.h"

#define PLAIN(result, name, parameters)                                        \
  result dp_plain_##name parameters __asm__(#name)                             \
      __attribute__((weak, visibility("hidden")));                             \
  result dp_plain_##name parameters
#define FUNCTION(result, name, parameters, ...)                                \
  PLAIN(result, name, parameters) { return name(__VA_ARGS__); }
#define QUERY(result, name)                                                    \
  PLAIN(result, name, (void)) { return name(); }
#define PROCEDURE(name, parameters, ...)                                       \
  PLAIN(void, name, parameters) { name(__VA_ARGS__); }

// clang-format off
PROCEDURE(omp_set_num_threads, (int a), a)
QUERY(int, omp_get_num_threads)
QUERY(int, omp_get_max_threads)
QUERY(int, omp_get_thread_num)
QUERY(int, omp_get_num_procs)
QUERY(int, omp_in_parallel)
PROCEDURE(omp_set_dynamic, (int a), a)
QUERY(int, omp_get_dynamic)
QUERY(int, omp_get_thread_limit)
QUERY(int, omp_get_cancellation)
QUERY(int, omp_in_final)
PROCEDURE(omp_set_schedule, (omp_sched_t a, int b), a, b)
PROCEDURE(omp_get_schedule, (omp_sched_t *a, int *b), a, b)
PROCEDURE(omp_set_nested, (int a), a)
QUERY(int, omp_get_nested)
QUERY(int, omp_get_supported_active_levels)
PROCEDURE(omp_set_max_active_levels, (int a), a)
QUERY(int, omp_get_max_active_levels)
QUERY(int, omp_get_level)
QUERY(int, omp_get_active_level)
FUNCTION(int, omp_get_ancestor_thread_num, (int a), a)
FUNCTION(int, omp_get_team_size, (int a), a)
QUERY(omp_proc_bind_t, omp_get_proc_bind)
QUERY(int, omp_get_num_places)
FUNCTION(int, omp_get_place_num_procs, (int a), a)
PROCEDURE(omp_get_place_proc_ids, (int a, int *b), a, b)
QUERY(int, omp_get_place_num)
QUERY(int, omp_get_partition_num_places)
PROCEDURE(omp_get_partition_place_nums, (int *a), a)
PROCEDURE(omp_init_lock, (omp_lock_t *a), a)
PROCEDURE(omp_init_lock_with_hint, (omp_lock_t *a, omp_sync_hint_t b), a, b)
PROCEDURE(omp_destroy_lock, (omp_lock_t *a), a)
PROCEDURE(omp_set_lock, (omp_lock_t *a), a)
PROCEDURE(omp_unset_lock, (omp_lock_t *a), a)
FUNCTION(int, omp_test_lock, (omp_lock_t *a), a)
PROCEDURE(omp_init_nest_lock, (omp_nest_lock_t *a), a)
PROCEDURE(omp_init_nest_lock_with_hint,
          (omp_nest_lock_t *a, omp_sync_hint_t b), a, b)
PROCEDURE(omp_destroy_nest_lock, (omp_nest_lock_t *a), a)
PROCEDURE(omp_set_nest_lock, (omp_nest_lock_t *a), a)
PROCEDURE(omp_unset_nest_lock, (omp_nest_lock_t *a), a)
FUNCTION(int, omp_test_nest_lock, (omp_nest_lock_t *a), a)
QUERY(double, omp_get_wtime)
QUERY(double, omp_get_wtick)
FUNCTION(int, omp_pause_resource, (omp_pause_resource_t a, int b), a, b)
FUNCTION(int, omp_pause_resource_all, (omp_pause_resource_t a), a)
PROCEDURE(omp_display_env, (int a), a)
// clang-format on
