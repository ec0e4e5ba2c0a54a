/* omp.h - The OpenMP 5.2 routines of depragma's runtime
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */

/* Each routine's symbol is its name after "dp_". A library that was built for
 * another OpenMP runtime therefore keeps its own, in the same process. */

#ifndef DP_OMP_H
#define DP_OMP_H

#include "depragma/rt/frame.h"

DP_BEGIN_C

typedef struct omp_lock_t {
  unsigned dp_state;
} omp_lock_t;

typedef struct omp_nest_lock_t {
  unsigned dp_state;
  int dp_depth;
  const void *dp_owner;
} omp_nest_lock_t;

/* The modifier is outside the range of int, which ISO C forbids before C23. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wpedantic"
typedef enum omp_sched_t {
  omp_sched_static = 1,
  omp_sched_dynamic = 2,
  omp_sched_guided = 3,
  omp_sched_auto = 4,
  omp_sched_monotonic = 0x80000000u
} omp_sched_t;
#pragma GCC diagnostic pop

typedef enum omp_proc_bind_t {
  omp_proc_bind_false = 0,
  omp_proc_bind_true = 1,
  omp_proc_bind_primary = 2,
  omp_proc_bind_master = 2,
  omp_proc_bind_close = 3,
  omp_proc_bind_spread = 4
} omp_proc_bind_t;

typedef enum omp_sync_hint_t {
  omp_sync_hint_none = 0,
  omp_sync_hint_uncontended = 1,
  omp_sync_hint_contended = 2,
  omp_sync_hint_nonspeculative = 4,
  omp_sync_hint_speculative = 8,
  omp_lock_hint_none = 0,
  omp_lock_hint_uncontended = 1,
  omp_lock_hint_contended = 2,
  omp_lock_hint_nonspeculative = 4,
  omp_lock_hint_speculative = 8
} omp_sync_hint_t;
typedef omp_sync_hint_t omp_lock_hint_t;

typedef enum omp_pause_resource_t {
  omp_pause_soft = 1,
  omp_pause_hard = 2
} omp_pause_resource_t;

enum { omp_initial_device = -1, omp_invalid_device = -4 };

typedef __UINTPTR_TYPE__ omp_uintptr_t;
typedef omp_uintptr_t omp_event_handle_t;

typedef struct omp_depend_t {
  void *dp_at;
  int dp_kind;
} omp_depend_t;

typedef enum omp_memspace_handle_t {
  omp_default_mem_space,
  omp_large_cap_mem_space,
  omp_const_mem_space,
  omp_high_bw_mem_space,
  omp_low_lat_mem_space
} omp_memspace_handle_t;

/* The last of each of these gives the type the width of a pointer. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wpedantic"
typedef enum omp_allocator_handle_t {
  omp_null_allocator,
  omp_default_mem_alloc,
  omp_large_cap_mem_alloc,
  omp_const_mem_alloc,
  omp_high_bw_mem_alloc,
  omp_low_lat_mem_alloc,
  omp_cgroup_mem_alloc,
  omp_pteam_mem_alloc,
  omp_thread_mem_alloc,
  depragma_widest_allocator = __UINTPTR_MAX__
} omp_allocator_handle_t;

typedef enum omp_alloctrait_value_t {
  omp_atv_false = 0,
  omp_atv_true = 1,
  omp_atv_contended = 3,
  omp_atv_uncontended = 4,
  omp_atv_serialized = 5,
  omp_atv_sequential = 5,
  omp_atv_private = 6,
  omp_atv_all = 7,
  omp_atv_thread = 8,
  omp_atv_pteam = 9,
  omp_atv_cgroup = 10,
  omp_atv_default_mem_fb = 11,
  omp_atv_null_fb = 12,
  omp_atv_abort_fb = 13,
  omp_atv_allocator_fb = 14,
  omp_atv_environment = 15,
  omp_atv_nearest = 16,
  omp_atv_blocked = 17,
  omp_atv_interleaved = 18,
  omp_atv_single = 20,
  omp_atv_multiple = 21,
  omp_atv_default = __UINTPTR_MAX__
} omp_alloctrait_value_t;
#pragma GCC diagnostic pop

typedef enum omp_alloctrait_key_t {
  omp_atk_sync_hint = 1,
  omp_atk_alignment,
  omp_atk_access,
  omp_atk_pool_size,
  omp_atk_fallback,
  omp_atk_fb_data,
  omp_atk_pinned,
  omp_atk_partition,
  omp_atk_pin_device,
  omp_atk_preferred_device,
  omp_atk_target_access = 12
} omp_alloctrait_key_t;

typedef struct omp_alloctrait_t {
  omp_alloctrait_key_t key;
  omp_uintptr_t value;
} omp_alloctrait_t;

#ifdef __cplusplus
#define DP_ALLOCATOR omp_allocator_handle_t = omp_null_allocator
#else
#define DP_ALLOCATOR omp_allocator_handle_t
#endif

/* Not nothrow: Clang would warn of a program's own declarations. */
#define DP_OMP(result, name, parameters)                                       \
  extern DP_EXPORT result name parameters __asm__("dp_" #name)

/* Teams */
DP_OMP(void, omp_set_num_threads, (int));
DP_OMP(int, omp_get_num_threads, (void));
DP_OMP(int, omp_get_max_threads, (void));
DP_OMP(int, omp_get_thread_num, (void));
DP_OMP(int, omp_get_num_procs, (void));
DP_OMP(int, omp_in_parallel, (void));
DP_OMP(void, omp_set_dynamic, (int));
DP_OMP(int, omp_get_dynamic, (void));
DP_OMP(int, omp_get_thread_limit, (void));
DP_OMP(int, omp_get_cancellation, (void));
DP_OMP(int, omp_in_final, (void));
DP_OMP(void, omp_set_schedule, (omp_sched_t, int));
DP_OMP(void, omp_get_schedule, (omp_sched_t *, int *));

/* Tasks */
DP_OMP(int, omp_in_explicit_task, (void));
DP_OMP(int, omp_get_max_task_priority, (void));
DP_OMP(void, omp_fulfill_event, (omp_event_handle_t));

/* Nesting */
DP_OMP(void, omp_set_nested, (int));
DP_OMP(int, omp_get_nested, (void));
DP_OMP(int, omp_get_supported_active_levels, (void));
DP_OMP(void, omp_set_max_active_levels, (int));
DP_OMP(int, omp_get_max_active_levels, (void));
DP_OMP(int, omp_get_level, (void));
DP_OMP(int, omp_get_active_level, (void));
DP_OMP(int, omp_get_ancestor_thread_num, (int));
DP_OMP(int, omp_get_team_size, (int));

/* Places */
DP_OMP(omp_proc_bind_t, omp_get_proc_bind, (void));
DP_OMP(int, omp_get_num_places, (void));
DP_OMP(int, omp_get_place_num_procs, (int));
DP_OMP(void, omp_get_place_proc_ids, (int, int *));
DP_OMP(int, omp_get_place_num, (void));
DP_OMP(int, omp_get_partition_num_places, (void));
DP_OMP(void, omp_get_partition_place_nums, (int *));
DP_OMP(void, omp_set_affinity_format, (const char *));
DP_OMP(__SIZE_TYPE__, omp_get_affinity_format, (char *, __SIZE_TYPE__));
DP_OMP(void, omp_display_affinity, (const char *));
DP_OMP(__SIZE_TYPE__, omp_capture_affinity,
       (char *, __SIZE_TYPE__, const char *));

/* Locks */
DP_OMP(void, omp_init_lock, (omp_lock_t *));
DP_OMP(void, omp_init_lock_with_hint, (omp_lock_t *, omp_sync_hint_t));
DP_OMP(void, omp_destroy_lock, (omp_lock_t *));
DP_OMP(void, omp_set_lock, (omp_lock_t *));
DP_OMP(void, omp_unset_lock, (omp_lock_t *));
DP_OMP(int, omp_test_lock, (omp_lock_t *));
DP_OMP(void, omp_init_nest_lock, (omp_nest_lock_t *));
DP_OMP(void, omp_init_nest_lock_with_hint,
       (omp_nest_lock_t *, omp_sync_hint_t));
DP_OMP(void, omp_destroy_nest_lock, (omp_nest_lock_t *));
DP_OMP(void, omp_set_nest_lock, (omp_nest_lock_t *));
DP_OMP(void, omp_unset_nest_lock, (omp_nest_lock_t *));
DP_OMP(int, omp_test_nest_lock, (omp_nest_lock_t *));

/* Leagues */
DP_OMP(int, omp_get_num_teams, (void));
DP_OMP(int, omp_get_team_num, (void));
DP_OMP(void, omp_set_num_teams, (int));
DP_OMP(int, omp_get_max_teams, (void));
DP_OMP(void, omp_set_teams_thread_limit, (int));
DP_OMP(int, omp_get_teams_thread_limit, (void));

/* Devices */
DP_OMP(int, omp_get_num_devices, (void));
DP_OMP(int, omp_get_device_num, (void));
DP_OMP(int, omp_get_initial_device, (void));
DP_OMP(int, omp_is_initial_device, (void));
DP_OMP(void, omp_set_default_device, (int));
DP_OMP(int, omp_get_default_device, (void));

/* Device memory */
DP_OMP(void *, omp_target_alloc, (__SIZE_TYPE__, int));
DP_OMP(void, omp_target_free, (void *, int));
DP_OMP(int, omp_target_is_present, (const void *, int));
DP_OMP(int, omp_target_is_accessible, (const void *, __SIZE_TYPE__, int));
DP_OMP(void *, omp_get_mapped_ptr, (const void *, int));
DP_OMP(void *, omp_target_memset, (void *, int, __SIZE_TYPE__, int));
DP_OMP(int, omp_target_memcpy,
       (void *, const void *, __SIZE_TYPE__, __SIZE_TYPE__, __SIZE_TYPE__, int,
        int));
DP_OMP(int, omp_target_memcpy_rect,
       (void *, const void *, __SIZE_TYPE__, int, const __SIZE_TYPE__ *,
        const __SIZE_TYPE__ *, const __SIZE_TYPE__ *, const __SIZE_TYPE__ *,
        const __SIZE_TYPE__ *, int, int));
DP_OMP(int, omp_target_memcpy_async,
       (void *, const void *, __SIZE_TYPE__, __SIZE_TYPE__, __SIZE_TYPE__, int,
        int, int, omp_depend_t *));
DP_OMP(int, omp_target_memcpy_rect_async,
       (void *, const void *, __SIZE_TYPE__, int, const __SIZE_TYPE__ *,
        const __SIZE_TYPE__ *, const __SIZE_TYPE__ *, const __SIZE_TYPE__ *,
        const __SIZE_TYPE__ *, int, int, int, omp_depend_t *));
DP_OMP(int, omp_target_associate_ptr,
       (const void *, const void *, __SIZE_TYPE__, __SIZE_TYPE__, int));
DP_OMP(int, omp_target_disassociate_ptr, (const void *, int));

/* Allocators */
DP_OMP(omp_allocator_handle_t, omp_init_allocator,
       (omp_memspace_handle_t, int, const omp_alloctrait_t[]));
DP_OMP(void, omp_destroy_allocator, (omp_allocator_handle_t));
DP_OMP(void, omp_set_default_allocator, (omp_allocator_handle_t));
DP_OMP(omp_allocator_handle_t, omp_get_default_allocator, (void));
DP_OMP(void *, omp_alloc, (__SIZE_TYPE__, DP_ALLOCATOR));
DP_OMP(void *, omp_aligned_alloc, (__SIZE_TYPE__, __SIZE_TYPE__, DP_ALLOCATOR));
DP_OMP(void *, omp_calloc, (__SIZE_TYPE__, __SIZE_TYPE__, DP_ALLOCATOR));
DP_OMP(void *, omp_aligned_calloc,
       (__SIZE_TYPE__, __SIZE_TYPE__, __SIZE_TYPE__, DP_ALLOCATOR));
DP_OMP(void *, omp_realloc,
       (void *, __SIZE_TYPE__, DP_ALLOCATOR, DP_ALLOCATOR));
DP_OMP(void, omp_free, (void *, DP_ALLOCATOR));

/* Time, resources and the environment */
DP_OMP(double, omp_get_wtime, (void));
DP_OMP(double, omp_get_wtick, (void));
DP_OMP(int, omp_pause_resource, (omp_pause_resource_t, int));
DP_OMP(int, omp_pause_resource_all, (omp_pause_resource_t));
DP_OMP(void, omp_display_env, (int));

/* For inlining only: the library has the definitions that have addresses. */
#ifndef DP_OMP_OUT_OF_LINE
extern __inline__ __attribute__((__gnu_inline__)) int omp_get_thread_num(void) {
  return depragma_current->dp_number;
}
extern __inline__ __attribute__((__gnu_inline__)) int
omp_get_num_threads(void) {
  return depragma_current->dp_team_size;
}
#endif

DP_END_C

#endif
