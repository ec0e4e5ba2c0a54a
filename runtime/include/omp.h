/* omp.h - The OpenMP 5.2 routines of depragma's runtime
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */

/* Each routine's symbol is its name after "dp_", so translated code reaches
 * this runtime even where another was loaded first. */

#ifndef DP_OMP_H
#define DP_OMP_H

#include "depragma/rt/frame.h"

/* The specification's prototypes have size_t, and programs count on it. */
#define __need_size_t
#include <stddef.h>

DP_BEGIN_C

typedef struct omp_lock_t {
  unsigned dp_state;
} omp_lock_t;

typedef struct omp_nest_lock_t {
  unsigned dp_state;
  unsigned dp_holding;
  const void *dp_reserved;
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

/* With a macro for these, the header would take 50% longer to compile. They
 * are not nothrow: Clang would warn of a program's own declarations. */
#pragma GCC visibility push(default)

/* Teams */
void omp_set_num_threads(int) __asm__("dp_omp_set_num_threads");
int omp_get_num_threads(void) __asm__("dp_omp_get_num_threads");
int omp_get_max_threads(void) __asm__("dp_omp_get_max_threads");
int omp_get_thread_num(void) __asm__("dp_omp_get_thread_num");
int omp_get_num_procs(void) __asm__("dp_omp_get_num_procs");
int omp_in_parallel(void) __asm__("dp_omp_in_parallel");
void omp_set_dynamic(int) __asm__("dp_omp_set_dynamic");
int omp_get_dynamic(void) __asm__("dp_omp_get_dynamic");
int omp_get_thread_limit(void) __asm__("dp_omp_get_thread_limit");
int omp_get_cancellation(void) __asm__("dp_omp_get_cancellation");
int omp_in_final(void) __asm__("dp_omp_in_final");
void omp_set_schedule(omp_sched_t, int) __asm__("dp_omp_set_schedule");
void omp_get_schedule(omp_sched_t *, int *) __asm__("dp_omp_get_schedule");

/* Tasks */
int omp_in_explicit_task(void) __asm__("dp_omp_in_explicit_task");
int omp_get_max_task_priority(void) __asm__("dp_omp_get_max_task_priority");
void omp_fulfill_event(omp_event_handle_t) __asm__("dp_omp_fulfill_event");

/* Nesting */
void omp_set_nested(int) __asm__("dp_omp_set_nested");
int omp_get_nested(void) __asm__("dp_omp_get_nested");
int omp_get_supported_active_levels(void) __asm__(
    "dp_omp_get_supported_active_levels");
void omp_set_max_active_levels(int) __asm__("dp_omp_set_max_active_levels");
int omp_get_max_active_levels(void) __asm__("dp_omp_get_max_active_levels");
int omp_get_level(void) __asm__("dp_omp_get_level");
int omp_get_active_level(void) __asm__("dp_omp_get_active_level");
int omp_get_ancestor_thread_num(int) __asm__("dp_omp_get_ancestor_thread_num");
int omp_get_team_size(int) __asm__("dp_omp_get_team_size");

/* Places */
omp_proc_bind_t omp_get_proc_bind(void) __asm__("dp_omp_get_proc_bind");
int omp_get_num_places(void) __asm__("dp_omp_get_num_places");
int omp_get_place_num_procs(int) __asm__("dp_omp_get_place_num_procs");
void omp_get_place_proc_ids(int, int *) __asm__("dp_omp_get_place_proc_ids");
int omp_get_place_num(void) __asm__("dp_omp_get_place_num");
int omp_get_partition_num_places(void) __asm__(
    "dp_omp_get_partition_num_places");
void omp_get_partition_place_nums(int *) __asm__(
    "dp_omp_get_partition_place_nums");
void omp_set_affinity_format(const char *) __asm__(
    "dp_omp_set_affinity_format");
__SIZE_TYPE__
omp_get_affinity_format(char *,
                        __SIZE_TYPE__) __asm__("dp_omp_get_affinity_format");
void omp_display_affinity(const char *) __asm__("dp_omp_display_affinity");
__SIZE_TYPE__
omp_capture_affinity(char *, __SIZE_TYPE__,
                     const char *) __asm__("dp_omp_capture_affinity");

/* Locks */
void omp_init_lock(omp_lock_t *) __asm__("dp_omp_init_lock");
void omp_init_lock_with_hint(omp_lock_t *, omp_sync_hint_t) __asm__(
    "dp_omp_init_lock_with_hint");
void omp_destroy_lock(omp_lock_t *) __asm__("dp_omp_destroy_lock");
void omp_set_lock(omp_lock_t *) __asm__("dp_omp_set_lock");
void omp_unset_lock(omp_lock_t *) __asm__("dp_omp_unset_lock");
int omp_test_lock(omp_lock_t *) __asm__("dp_omp_test_lock");
void omp_init_nest_lock(omp_nest_lock_t *) __asm__("dp_omp_init_nest_lock");
void omp_init_nest_lock_with_hint(omp_nest_lock_t *, omp_sync_hint_t) __asm__(
    "dp_omp_init_nest_lock_with_hint");
void omp_destroy_nest_lock(omp_nest_lock_t *) __asm__(
    "dp_omp_destroy_nest_lock");
void omp_set_nest_lock(omp_nest_lock_t *) __asm__("dp_omp_set_nest_lock");
void omp_unset_nest_lock(omp_nest_lock_t *) __asm__("dp_omp_unset_nest_lock");
int omp_test_nest_lock(omp_nest_lock_t *) __asm__("dp_omp_test_nest_lock");

/* Leagues */
int omp_get_num_teams(void) __asm__("dp_omp_get_num_teams");
int omp_get_team_num(void) __asm__("dp_omp_get_team_num");
void omp_set_num_teams(int) __asm__("dp_omp_set_num_teams");
int omp_get_max_teams(void) __asm__("dp_omp_get_max_teams");
void omp_set_teams_thread_limit(int) __asm__("dp_omp_set_teams_thread_limit");
int omp_get_teams_thread_limit(void) __asm__("dp_omp_get_teams_thread_limit");

/* Devices */
int omp_get_num_devices(void) __asm__("dp_omp_get_num_devices");
int omp_get_device_num(void) __asm__("dp_omp_get_device_num");
int omp_get_initial_device(void) __asm__("dp_omp_get_initial_device");
int omp_is_initial_device(void) __asm__("dp_omp_is_initial_device");
void omp_set_default_device(int) __asm__("dp_omp_set_default_device");
int omp_get_default_device(void) __asm__("dp_omp_get_default_device");

/* depragma's own, which context selectors become. The first two are 0 on the
 * CPU. In a kernel that is compiled for sm_80, they are 1 and 80. */
int ompx_in_kernel(void) __asm__("dp_ompx_in_kernel");
int ompx_kernel_isa(void) __asm__("dp_ompx_kernel_isa");
int ompx_is_gpu(int) __asm__("dp_ompx_is_gpu");

/* Device memory */
void *omp_target_alloc(__SIZE_TYPE__, int) __asm__("dp_omp_target_alloc");
void omp_target_free(void *, int) __asm__("dp_omp_target_free");
int omp_target_is_present(const void *,
                          int) __asm__("dp_omp_target_is_present");
int omp_target_is_accessible(const void *, __SIZE_TYPE__,
                             int) __asm__("dp_omp_target_is_accessible");
void *omp_get_mapped_ptr(const void *, int) __asm__("dp_omp_get_mapped_ptr");
void *omp_target_memset(void *, int, __SIZE_TYPE__,
                        int) __asm__("dp_omp_target_memset");
int omp_target_memcpy(void *, const void *, __SIZE_TYPE__, __SIZE_TYPE__,
                      __SIZE_TYPE__, int, int) __asm__("dp_omp_target_memcpy");
int omp_target_memcpy_rect(void *, const void *, __SIZE_TYPE__, int,
                           const __SIZE_TYPE__ *, const __SIZE_TYPE__ *,
                           const __SIZE_TYPE__ *, const __SIZE_TYPE__ *,
                           const __SIZE_TYPE__ *, int,
                           int) __asm__("dp_omp_target_memcpy_rect");
int omp_target_memcpy_async(
    void *, const void *, __SIZE_TYPE__, __SIZE_TYPE__, __SIZE_TYPE__, int, int,
    int, omp_depend_t *) __asm__("dp_omp_target_memcpy_async");
int omp_target_memcpy_rect_async(
    void *, const void *, __SIZE_TYPE__, int, const __SIZE_TYPE__ *,
    const __SIZE_TYPE__ *, const __SIZE_TYPE__ *, const __SIZE_TYPE__ *,
    const __SIZE_TYPE__ *, int, int, int,
    omp_depend_t *) __asm__("dp_omp_target_memcpy_rect_async");
int omp_target_associate_ptr(const void *, const void *, __SIZE_TYPE__,
                             __SIZE_TYPE__,
                             int) __asm__("dp_omp_target_associate_ptr");
int omp_target_disassociate_ptr(const void *,
                                int) __asm__("dp_omp_target_disassociate_ptr");

/* Allocators */
omp_allocator_handle_t
omp_init_allocator(omp_memspace_handle_t, int,
                   const omp_alloctrait_t[]) __asm__("dp_omp_init_allocator");
void omp_destroy_allocator(omp_allocator_handle_t) __asm__(
    "dp_omp_destroy_allocator");
void omp_set_default_allocator(omp_allocator_handle_t) __asm__(
    "dp_omp_set_default_allocator");
omp_allocator_handle_t
omp_get_default_allocator(void) __asm__("dp_omp_get_default_allocator");
void *omp_alloc(__SIZE_TYPE__, DP_ALLOCATOR) __asm__("dp_omp_alloc");
void *omp_aligned_alloc(__SIZE_TYPE__, __SIZE_TYPE__,
                        DP_ALLOCATOR) __asm__("dp_omp_aligned_alloc");
void *omp_calloc(__SIZE_TYPE__, __SIZE_TYPE__,
                 DP_ALLOCATOR) __asm__("dp_omp_calloc");
void *omp_aligned_calloc(__SIZE_TYPE__, __SIZE_TYPE__, __SIZE_TYPE__,
                         DP_ALLOCATOR) __asm__("dp_omp_aligned_calloc");
void *omp_realloc(void *, __SIZE_TYPE__, DP_ALLOCATOR,
                  DP_ALLOCATOR) __asm__("dp_omp_realloc");
void omp_free(void *, DP_ALLOCATOR) __asm__("dp_omp_free");

/* Time, resources and the environment */
double omp_get_wtime(void) __asm__("dp_omp_get_wtime");
double omp_get_wtick(void) __asm__("dp_omp_get_wtick");
int omp_pause_resource(omp_pause_resource_t,
                       int) __asm__("dp_omp_pause_resource");
int omp_pause_resource_all(omp_pause_resource_t) __asm__(
    "dp_omp_pause_resource_all");
void omp_display_env(int) __asm__("dp_omp_display_env");

/* For a thread that is alone in this runtime, but may be in another's team. */
int depragma_foreign_thread_num(void) __asm__("dp_foreign_thread_num")
    __attribute__((__pure__));
int depragma_foreign_num_threads(void) __asm__("dp_foreign_num_threads")
    __attribute__((__pure__));

#pragma GCC visibility pop

/* For inlining only: the library has the definitions that have addresses. Only
 * a shared library can find that another runtime was loaded first. */
#ifdef __has_feature
#if __has_feature(thread_sanitizer)
#define DP_OMP_SANITIZED
#endif
#endif
/* Under ThreadSanitizer the library must learn which tasks ask. */
#if !defined(DP_OMP_OUT_OF_LINE) && !defined(DP_OMP_SANITIZED) &&              \
    !defined(__SANITIZE_THREAD__)
extern __inline__ __attribute__((__gnu_inline__)) int omp_get_thread_num(void) {
#if defined(__PIC__) && !defined(__PIE__)
  if (__builtin_expect(depragma_current->dp_team_size == 1, 0))
    return depragma_foreign_thread_num();
#endif
  return depragma_current->dp_number;
}
extern __inline__ __attribute__((__gnu_inline__)) int
omp_get_num_threads(void) {
#if defined(__PIC__) && !defined(__PIE__)
  if (__builtin_expect(depragma_current->dp_team_size == 1, 0))
    return depragma_foreign_num_threads();
#endif
  return depragma_current->dp_team_size;
}
extern __inline__ __attribute__((__gnu_inline__)) int ompx_in_kernel(void) {
  return 0;
}
#endif

DP_END_C

#endif
