//===- omp_fortran.c - The omp_* routines as Fortran calls them -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A name ends in an underscore, arguments come by reference, and the length of
// each string follows all the others. The names that end in `_8_` are for
// gfortran's -fdefault-integer-8. Routines that omp_lib declares with `bind(c)`
// need nothing here.

#include "omp.h"
#include "routines/devices.h"
#include "routines/fortran.h"

#include <limits.h>
#include <stdlib.h>

static int narrow(int64_t value) {
  if (value < INT_MIN)
    return INT_MIN;
  return value > INT_MAX ? INT_MAX : (int)value;
}

#define FORTRAN_QUERY(name)                                                    \
  DP_FORTRAN int name##_(void) { return (int)name(); }
#define SETTER(name)                                                           \
  DP_FORTRAN void name##_(const int *value) { name(*value); }                  \
  DP_FORTRAN void name##_8_(const int64_t *value) { name(narrow(*value)); }
#define FORTRAN_FUNCTION(name)                                                 \
  DP_FORTRAN int name##_(const int *value) { return name(*value); }            \
  DP_FORTRAN int name##_8_(const int64_t *value) {                             \
    return name(narrow(*value));                                               \
  }
#define LOCK(kind)                                                             \
  DP_FORTRAN void omp_init_##kind##_(omp_##kind##_t *it) {                     \
    omp_init_##kind(it);                                                       \
  }                                                                            \
  DP_FORTRAN void omp_init_##kind##_with_hint_(omp_##kind##_t *it,             \
                                               const int *hint) {              \
    omp_init_##kind##_with_hint(it, (omp_sync_hint_t) * hint);                 \
  }                                                                            \
  DP_FORTRAN void omp_destroy_##kind##_(omp_##kind##_t *it) {                  \
    omp_destroy_##kind(it);                                                    \
  }                                                                            \
  DP_FORTRAN void omp_set_##kind##_(omp_##kind##_t *it) {                      \
    omp_set_##kind(it);                                                        \
  }                                                                            \
  DP_FORTRAN void omp_unset_##kind##_(omp_##kind##_t *it) {                    \
    omp_unset_##kind(it);                                                      \
  }                                                                            \
  DP_FORTRAN int omp_test_##kind##_(omp_##kind##_t *it) {                      \
    return omp_test_##kind(it);                                                \
  }

FORTRAN_QUERY(omp_get_num_threads)
FORTRAN_QUERY(omp_get_max_threads)
FORTRAN_QUERY(omp_get_thread_num)
FORTRAN_QUERY(omp_get_num_procs)
FORTRAN_QUERY(omp_in_parallel)
FORTRAN_QUERY(omp_get_dynamic)
FORTRAN_QUERY(omp_get_thread_limit)
FORTRAN_QUERY(omp_get_cancellation)
FORTRAN_QUERY(omp_in_final)
FORTRAN_QUERY(omp_in_explicit_task)
FORTRAN_QUERY(omp_get_max_task_priority)
FORTRAN_QUERY(omp_get_nested)
FORTRAN_QUERY(omp_get_supported_active_levels)
FORTRAN_QUERY(omp_get_max_active_levels)
FORTRAN_QUERY(omp_get_level)
FORTRAN_QUERY(omp_get_active_level)
FORTRAN_QUERY(omp_get_proc_bind)
FORTRAN_QUERY(omp_get_num_places)
FORTRAN_QUERY(omp_get_place_num)
FORTRAN_QUERY(omp_get_partition_num_places)
FORTRAN_QUERY(omp_get_num_teams)
FORTRAN_QUERY(omp_get_team_num)
FORTRAN_QUERY(omp_get_max_teams)
FORTRAN_QUERY(omp_get_teams_thread_limit)
FORTRAN_QUERY(omp_get_num_devices)
FORTRAN_QUERY(omp_get_device_num)
FORTRAN_QUERY(omp_get_initial_device)
FORTRAN_QUERY(omp_is_initial_device)
FORTRAN_QUERY(omp_get_default_device)
SETTER(omp_set_num_threads)
SETTER(omp_set_dynamic)
SETTER(omp_set_nested)
SETTER(omp_set_max_active_levels)
SETTER(omp_set_num_teams)
SETTER(omp_set_teams_thread_limit)
SETTER(omp_set_default_device)
SETTER(omp_display_env)
FORTRAN_FUNCTION(omp_get_ancestor_thread_num)
FORTRAN_FUNCTION(omp_get_team_size)
FORTRAN_FUNCTION(omp_get_place_num_procs)
LOCK(lock)
LOCK(nest_lock)

DP_FORTRAN double omp_get_wtime_(void) { return omp_get_wtime(); }
DP_FORTRAN double omp_get_wtick_(void) { return omp_get_wtick(); }

DP_FORTRAN void omp_set_schedule_(const omp_sched_t *kind, const int *chunk) {
  omp_set_schedule(*kind, *chunk);
}

DP_FORTRAN void omp_set_schedule_8_(const omp_sched_t *kind,
                                    const int64_t *chunk) {
  omp_set_schedule(*kind, narrow(*chunk));
}

/// Programs that gfortran has built expect a kind with no modifier.
DP_FORTRAN void omp_get_schedule_(omp_sched_t *kind, int *chunk) {
  omp_get_schedule(kind, chunk);
  *kind &= ~omp_sched_monotonic;
}

DP_FORTRAN void omp_get_schedule_8_(omp_sched_t *kind, int64_t *chunk) {
  int narrow_chunk;
  omp_get_schedule_(kind, &narrow_chunk);
  *chunk = narrow_chunk;
}

/// Turns the `count` values of type int at the start of an array into its
/// elements.
static void widen_numbers(int64_t *array, int count) {
  for (int i = count - 1; i >= 0; i--)
    array[i] = ((const int *)array)[i];
}

DP_FORTRAN void omp_get_place_proc_ids_(const int *place, int *ids) {
  omp_get_place_proc_ids(*place, ids);
}

DP_FORTRAN void omp_get_place_proc_ids_8_(const int64_t *place, int64_t *ids) {
  omp_get_place_proc_ids(narrow(*place), (int *)ids);
  widen_numbers(ids, omp_get_place_num_procs(narrow(*place)));
}

DP_FORTRAN void omp_get_partition_place_nums_(int *places) {
  omp_get_partition_place_nums(places);
}

DP_FORTRAN void omp_get_partition_place_nums_8_(int64_t *places) {
  omp_get_partition_place_nums((int *)places);
  widen_numbers(places, omp_get_partition_num_places());
}

/// The event comes by value.
DP_FORTRAN void omp_fulfill_event_(omp_event_handle_t event) {
  omp_fulfill_event(event);
}

DP_FORTRAN int omp_pause_resource_(const omp_pause_resource_t *kind,
                                   const int *device) {
  return omp_pause_resource(*kind, *device);
}

DP_FORTRAN int omp_pause_resource_all_(const omp_pause_resource_t *kind) {
  return omp_pause_resource_all(*kind);
}

DP_FORTRAN omp_allocator_handle_t omp_init_allocator_(
    const uintptr_t *space, const int *count, const omp_alloctrait_t *traits) {
  return omp_init_allocator((omp_memspace_handle_t)*space, *count, traits);
}

DP_FORTRAN omp_allocator_handle_t
omp_init_allocator_8_(const uintptr_t *space, const int64_t *count,
                      const omp_alloctrait_t *traits) {
  return omp_init_allocator((omp_memspace_handle_t)*space, narrow(*count),
                            traits);
}

DP_FORTRAN void omp_destroy_allocator_(const omp_allocator_handle_t *handle) {
  omp_destroy_allocator(*handle);
}

DP_FORTRAN void
omp_set_default_allocator_(const omp_allocator_handle_t *handle) {
  omp_set_default_allocator(*handle);
}

DP_FORTRAN omp_allocator_handle_t omp_get_default_allocator_(void) {
  return omp_get_default_allocator();
}

/// The caller frees the result.
static char *c_string(const char *string, size_t length) {
  char *text = memcpy(dp_reallocate(NULL, length + 1), string, length);
  text[length] = '\0';
  return text;
}

DP_FORTRAN void omp_set_affinity_format_(const char *format, size_t length) {
  char *text = c_string(format, length);
  omp_set_affinity_format(text);
  free(text);
}

DP_FORTRAN void omp_display_affinity_(const char *format, size_t length) {
  char *text = c_string(format, length);
  omp_display_affinity(text);
  free(text);
}

DP_FORTRAN size_t omp_get_affinity_format_(char *buffer, size_t length) {
  char *text = dp_reallocate(NULL, length + 1);
  size_t needed = omp_get_affinity_format(text, length + 1);
  dp_to_fortran_string(buffer, length, text);
  free(text);
  return needed;
}

DP_FORTRAN size_t omp_capture_affinity_(char *buffer, const char *format,
                                        size_t length, size_t format_length) {
  char *c_format = c_string(format, format_length);
  char *text = dp_reallocate(NULL, length + 1);
  size_t needed = omp_capture_affinity(text, length + 1, c_format);
  dp_to_fortran_string(buffer, length, text);
  free(text);
  free(c_format);
  return needed;
}
