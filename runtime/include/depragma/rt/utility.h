/* utility.h - Allocated variables, requirements, messages and lists of maps
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */

#ifndef DP_RT_UTILITY_H
#define DP_RT_UTILITY_H

#include "map.h"

DP_BEGIN_C

/* Never null. The handle is an omp_allocator_handle_t. */
DP_API void *dp_allocate_variable(__UINTPTR_TYPE__ dp_handle,
                                  dp_size dp_alignment, dp_size dp_bytes);
DP_API void dp_free_variable(void *const *dp_block);
/* For a `void *` that holds such storage until its scope ends. */
#define DP_ALLOCATED __attribute__((__cleanup__(dp_free_variable)))
#define DP_ALLOCATE_LIKE(type, handle, alignment)                              \
  dp_allocate_variable(DP_CAST(__UINTPTR_TYPE__, handle),                      \
                       DP_CAST(dp_size, alignment) > __alignof__(type)         \
                           ? DP_CAST(dp_size, alignment)                       \
                           : __alignof__(type),                                \
                       sizeof(type))

/* The `error` directive. The message may be null. */
DP_API void dp_report(const char *dp_where, int dp_is_fatal,
                      const char *dp_message);

/* From now on OpenMP's device works in the host's memory. */
DP_API void dp_require_shared_memory(void);
#define DP_REQUIRE_SHARED_MEMORY(name)                                         \
  __attribute__((__constructor__(101))) static void name(void) {               \
    dp_require_shared_memory();                                                \
  }                                                                            \
  struct name##_end

/* For `device(ancestor: 1)`: the host, from wherever the caller runs. */
DP_API dp_offload dp_ancestor_device(const char *dp_where);

/* Maps whose number is not known until run time. Starts as zeros. */
typedef struct dp_map_list {
  dp_map *dp_entries;
  int dp_used, dp_capacity;
} dp_map_list;

/* The list gets a copy of the map, and of its shape. */
DP_API void dp_map_list_add(dp_map_list *dp_list, const dp_map *dp_entry);
DP_API void dp_map_list_free(dp_map_list *dp_list);

#ifdef DEPRAGMA_SIMD
#define DP_DECLARE_SIMD(...) DP_PRAGMA(omp declare simd __VA_ARGS__)
#else
#define DP_DECLARE_SIMD(...)
#endif

DP_END_C

#endif
