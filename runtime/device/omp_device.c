//===- omp_device.c - omp.h: leagues, devices and their memory ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "device/gang.h"
#include "device/transfer.h"

#include <errno.h>
#include <limits.h>

/// What the program has set, or 0. Relaxed: they guard no data.
static atomic_int chosen_teams, chosen_thread_limit;

static void choose_number(const char *routine, atomic_int *variable,
                          int value) {
  if (value > 0)
    atomic_store_explicit(variable, value, memory_order_relaxed);
  else
    dp_warn("ignoring %s(%d): it is not positive", routine, value);
}

static int chosen_or(atomic_int *variable, int initial) {
  int value = atomic_load_explicit(variable, memory_order_relaxed);
  return value ? value : initial;
}

void omp_set_num_teams(int teams) {
  choose_number(__func__, &chosen_teams, teams);
}

int omp_get_max_teams(void) {
  return chosen_or(&chosen_teams, dp_get_settings()->teams);
}

void omp_set_teams_thread_limit(int limit) {
  choose_number(__func__, &chosen_thread_limit, limit);
}

int omp_get_teams_thread_limit(void) {
  return chosen_or(&chosen_thread_limit, dp_get_settings()->teams_thread_limit);
}

int omp_get_num_teams(void) { return (int)dp_this_gang()->dp_extent[0]; }
int omp_get_team_num(void) { return (int)dp_this_gang()->dp_place[0]; }

int omp_get_initial_device(void) { return omp_get_num_devices(); }
int omp_is_initial_device(void) { return !(dp_traits_here() & DP_ON_DEVICE); }

int omp_get_device_num(void) {
  return omp_is_initial_device() ? omp_get_initial_device()
                                 : dp_device_here()->number;
}

int ompx_in_kernel(void) { return 0; }
int ompx_kernel_isa(void) { return 0; }

int ompx_is_gpu(int number) {
  const dp_device *device = dp_numbered_device(number);
  return device && device->type == acc_device_nvidia;
}

int omp_get_default_device(void) {
  return dp_this_task()->controls.default_device;
}

void omp_set_default_device(int number) {
  dp_own_controls()->default_device = number;
}

/// Null for a number that no device has, where that is not fatal (section 1.3).
static dp_device *numbered(const char *where, int number) {
  dp_set_location(where);
  dp_device *device = dp_numbered_device(number);
  if (!device &&
      (number == omp_invalid_device || dp_get_settings()->must_offload))
    dp_stop(where, "there is no device %d: omp_get_num_devices() is %d", number,
            omp_get_num_devices());
  return device;
}

/// Where all memory must be shared, the host's comes from a device that shares.
static dp_device *allocator_of(const char *where, int number) {
  dp_device *device = numbered(where, number);
  if (device != &dp_host_device || !dp_needs_shared_memory)
    return device;
  dp_device *usual = dp_get_device_settings()->device;
  return usual->caps.shared_heap && !dp_is_forked(usual) ? usual : device;
}

void *omp_target_alloc(dp_size bytes, int number) {
  dp_device *device = allocator_of(__func__, number);
  return device ? dp_device_malloc(device, bytes) : NULL;
}

void omp_target_free(void *memory, int number) {
  dp_device *device = allocator_of(__func__, number);
  if (device)
    dp_device_free(device, __func__, memory);
  else if (memory)
    dp_warn("ignoring omp_target_free: there is no device %d", number);
}

void *omp_get_mapped_ptr(const void *data, int number) {
  dp_device *device = numbered(__func__, number);
  return device ? dp_present_address(device, data, 0) : NULL;
}

int omp_target_is_present(const void *data, int number) {
  return omp_get_mapped_ptr(data, number) != NULL;
}

int omp_target_is_accessible(const void *data, dp_size bytes, int number) {
  (void)bytes;
  const dp_device *device = numbered(__func__, number);
  return device == &dp_host_device || dp_is_shared(device, (dp_address)data);
}

void *omp_target_memset(void *memory, int byte, dp_size bytes, int number) {
  const dp_device *device = numbered(__func__, number);
  if (!device)
    return NULL;
  if (bytes)
    device->driver->fill(device, (dp_address)memory, byte, bytes);
  return memory;
}

typedef struct memcpy_route {
  dp_offload on;
  dp_direction direction;
} memcpy_route;

static bool find_route(const char *where, int to_number, int from_number,
                       memcpy_route *found) {
  dp_device *to = numbered(where, to_number);
  dp_device *from = numbered(where, from_number);
  dp_device *memory = to == &dp_host_device ? from : to;
  found->on =
      (dp_offload){.dp_where = where, .dp_memory = memory, .dp_queue = DP_SYNC};
  found->direction = to == &dp_host_device ? DP_TO_HOST : DP_TO_DEVICE;
  if (to == from || (to != &dp_host_device && from != &dp_host_device))
    found->direction = DP_WITHIN_DEVICE;
  return to && from;
}

int omp_target_memcpy(void *to, const void *from, dp_size bytes,
                      dp_size to_offset, dp_size from_offset, int to_number,
                      int from_number) {
  memcpy_route way;
  if (!find_route(__func__, to_number, from_number, &way) ||
      (bytes && (!to || !from)))
    return EINVAL;
  if (bytes)
    dp_transfer(&way.on, way.direction, (char *)to + to_offset,
                (const char *)from + from_offset, bytes);
  return 0;
}

/// One side of a rectangular copy.
typedef struct side {
  char *start;
  const dp_size *offsets, *extents;
} side;

/// The side's part at `index` of its first dimension.
static side step_into(side outer, size_t index, size_t element, int rank) {
  for (int axis = 1; axis < rank; axis++)
    element *= outer.extents[axis];
  return (side){outer.start + (outer.offsets[0] + index) * element,
                outer.offsets + 1, outer.extents + 1};
}

static void memcpy_rectangle(const memcpy_route *way, side to, side from,
                             size_t element, const dp_size *volume, int rank) {
  if (rank == 1) {
    dp_transfer(&way->on, way->direction, step_into(to, 0, element, 1).start,
                step_into(from, 0, element, 1).start, volume[0] * element);
    return;
  }
  for (size_t i = 0; i < volume[0]; i++)
    memcpy_rectangle(way, step_into(to, i, element, rank),
                     step_into(from, i, element, rank), element, volume + 1,
                     rank - 1);
}

int omp_target_memcpy_rect(void *to, const void *from, dp_size element,
                           int rank, const dp_size *volume,
                           const dp_size *to_offsets,
                           const dp_size *from_offsets,
                           const dp_size *to_extents,
                           const dp_size *from_extents, int to_number,
                           int from_number) {
  memcpy_route way;
  bool valid = find_route(__func__, to_number, from_number, &way);
  // Two null pointers ask how many dimensions are supported.
  if (!to && !from)
    return valid ? INT_MAX : 0;
  if (!valid || !to || !from || rank < 1)
    return EINVAL;
  memcpy_rectangle(&way, (side){to, to_offsets, to_extents},
                   (side){(char *)from, from_offsets, from_extents}, element,
                   volume, rank);
  return 0;
}

int omp_target_associate_ptr(const void *data, const void *memory,
                             dp_size bytes, dp_size offset, int number) {
  dp_device *device = numbered(__func__, number);
  if (!device || !data || !memory || !bytes)
    return EINVAL;
  const char *copy = (const char *)memory + offset;
  // Repeating an association succeeds.
  if (dp_present_address(device, data, bytes) == copy)
    return 0;
  return device != &dp_host_device &&
                 dp_associate(device, (dp_address)data, (dp_address)copy, bytes)
             ? 0
             : EINVAL;
}

int omp_target_disassociate_ptr(const void *data, int number) {
  dp_device *device = numbered(__func__, number);
  return device && dp_disassociate(device, (dp_address)data) ? 0 : EINVAL;
}
