//===- acc_data.c - openacc.h: the data environment and device memory -----===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "device/transfer.h"

static dp_device *data_device(void) {
  return dp_acc_device_of(acc_device_current);
}

/// Does what a directive with one clause would.
static void act(const char *where,
                void (*directive)(dp_offload *, const dp_map *, int),
                unsigned kind, const void *data, size_t bytes, int queue) {
  dp_offload on = dp_acc_device(where, 1, queue);
  dp_map map = DP_FLAT_MAP(kind, "data", (dp_address)data, bytes, 0, 1, 0, 0);
  directive(&on, &map, 1);
}

/// Each defines a routine and its asynchronous form.
#define ENTER(name, kind)                                                      \
  void *name(const void *data, size_t bytes) {                                 \
    act(#name, dp_map_enter, kind, data, bytes, DP_SYNC);                      \
    return acc_deviceptr(data);                                                \
  }                                                                            \
  void name##_async(const void *data, size_t bytes, int queue) {               \
    act(#name "_async", dp_map_enter, kind, data, bytes, queue);               \
  }
#define MOVE(name, type, directive, kind)                                      \
  void name(type data, size_t bytes) {                                         \
    act(#name, directive, kind, data, bytes, DP_SYNC);                         \
  }                                                                            \
  void name##_async(type data, size_t bytes, int queue) {                      \
    act(#name "_async", directive, kind, data, bytes, queue);                  \
  }
#define POINTER(name, directive, kind)                                         \
  void name(const void *pointer) { name##_async(pointer, DP_SYNC); }           \
  void name##_async(const void *pointer, int queue) {                          \
    act(#name, directive, (kind) | DP_THROUGH_POINTER, pointer, 0, queue);     \
  }
#define COPY(name, direction)                                                  \
  void name(void *to, const void *from, size_t bytes) {                        \
    name##_async(to, from, bytes, DP_SYNC);                                    \
  }                                                                            \
  void name##_async(void *to, const void *from, size_t bytes, int queue) {     \
    dp_offload on = dp_acc_device(#name, 1, queue);                            \
    dp_transfer(&on, direction, to, from, bytes);                              \
  }

// clang-format off
ENTER(acc_copyin, DP_TO)
ENTER(acc_create, DP_ALLOC)
MOVE(acc_copyout, void *, dp_map_exit, DP_FROM)
MOVE(acc_copyout_finalize, void *, dp_map_exit, DP_FROM | DP_FINALIZE)
MOVE(acc_delete, const void *, dp_map_exit, DP_ALLOC)
MOVE(acc_delete_finalize, const void *, dp_map_exit, DP_FINALIZE)
MOVE(acc_update_device, const void *, dp_map_update, DP_TO)
MOVE(acc_update_self, void *, dp_map_update, DP_FROM)
POINTER(acc_attach, dp_map_enter, DP_ATTACH)
POINTER(acc_detach, dp_map_exit, DP_DETACH)
POINTER(acc_detach_finalize, dp_map_exit, DP_DETACH | DP_FINALIZE)
COPY(acc_memcpy_to_device, DP_TO_DEVICE)
COPY(acc_memcpy_from_device, DP_TO_HOST)
COPY(acc_memcpy_device, DP_WITHIN_DEVICE)
// clang-format on

void *acc_pcopyin(const void *data, size_t bytes) {
  return acc_copyin(data, bytes);
}

void *acc_present_or_copyin(const void *data, size_t bytes) {
  return acc_copyin(data, bytes);
}

void *acc_pcreate(const void *data, size_t bytes) {
  return acc_create(data, bytes);
}

void *acc_present_or_create(const void *data, size_t bytes) {
  return acc_create(data, bytes);
}

void *acc_malloc(size_t bytes) {
  dp_set_location(__func__);
  return dp_device_malloc(data_device(), bytes);
}

void acc_free(void *memory) { dp_device_free(data_device(), __func__, memory); }

void *acc_deviceptr(const void *data) {
  return dp_present_address(data_device(), data, 0);
}

int acc_is_present(const void *data, size_t bytes) {
  return dp_present_address(data_device(), data, bytes) != NULL;
}

void *acc_hostptr(const void *memory) {
  dp_device *device = data_device();
  dp_address address = (dp_address)memory;
  if (device == &dp_host_device || dp_is_always_present(device, address))
    return (void *)memory;
  dp_mutex_lock(&device->lock);
  const dp_entry *entry = dp_table_at_device(device, address);
  address = entry ? address - entry->shift : 0;
  dp_mutex_unlock(&device->lock);
  return (void *)address;
}

void acc_map_data(const void *data, void *memory, size_t bytes) {
  if (!data || !memory || !bytes)
    dp_stop(__func__, "it needs two addresses and a size");
  if (data_device() != &dp_host_device &&
      !dp_associate(data_device(), (dp_address)data, (dp_address)memory, bytes))
    dp_stop(__func__, "some of the %zu bytes at %p are present already", bytes,
            data);
}

void acc_unmap_data(const void *data) {
  if (data_device() != &dp_host_device &&
      !dp_disassociate(data_device(), (dp_address)data))
    dp_stop(__func__, "%p was not given to acc_map_data", data);
}

static void *copy_on(const char *where, int number, const void *data,
                     size_t bytes) {
  dp_device *device =
      number >= 0 ? dp_acc_numbered(acc_device_current, number) : NULL;
  if (!device)
    dp_stop(where, "there is no device %d: acc_get_num_devices() is %d", number,
            dp_acc_device_count(acc_device_current));
  void *memory = dp_present_address(device, data, bytes);
  dp_address begin = (dp_address)data;
  if (!memory && bytes)
    dp_stop_absent(
        where,
        &(dp_piece){.name = "data", .begin = begin, .end = begin + bytes},
        NULL);
  return memory;
}

void acc_memcpy_d2d_async(void *to, const void *from, size_t bytes,
                          int to_device, int from_device, int queue) {
  dp_offload on = dp_acc_device("acc_memcpy_d2d", 1, queue);
  dp_transfer(&on, DP_WITHIN_DEVICE, copy_on(on.dp_where, to_device, to, bytes),
              copy_on(on.dp_where, from_device, from, bytes), bytes);
}

void acc_memcpy_d2d(void *to, const void *from, size_t bytes, int to_device,
                    int from_device) {
  acc_memcpy_d2d_async(to, from, bytes, to_device, from_device, DP_SYNC);
}
