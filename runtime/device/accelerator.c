//===- accelerator.c - Starting and numbering the devices of one kind -----===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// One device starts with the device layer. Any other starts when the program
// first asks for it, so a process that uses one GPU holds no other.

#include "core/settings.h"
#include "device/piece.h"

static dp_device *devices[DP_MOST_DEVICES];
static int device_count;
static dp_mutex start_lock;

dp_device *dp_linked_accelerator(void) {
  dp_device *const *each = dp_accelerators;
  while (*each && !(*each)->driver->is_linked())
    each++;
  return *each;
}

static void list_devices(dp_device *first) {
  int count = first->driver->count ? first->driver->count() : 1;
  // With none, `start` says why.
  device_count = count < 1 ? 1 : count;
  if (device_count > DP_MOST_DEVICES)
    device_count = DP_MOST_DEVICES;
  devices[0] = first;
  for (int i = 1; i < device_count; i++) {
    dp_device *added = devices[i] = dp_allocate(sizeof *added);
    added->name = first->name;
    added->noun = first->noun;
    added->type = first->type;
    added->driver = first->driver;
    added->number = i;
    added->first = first;
  }
}

dp_device *dp_start_accelerator(dp_device *accelerator, int preferred,
                                int *count, const char **missing) {
  list_devices(accelerator);
  if (preferred < 0 && device_count > 1)
    preferred = accelerator->driver->native_choice();
  for (int i = 0; i < device_count; i++) {
    dp_device *device =
        devices[((preferred < 0 ? 0 : preferred) + i) % device_count];
    *missing = device->driver->start(device);
    if (*missing)
      continue;
    DP_ASSERT(device->caps.fewest_teams > 0);
    // The device layer's own start publishes it.
    device->state = DP_READY;
    if (device_count > 1)
      device->driver->choose_natively(device);
    *count = device_count;
    return device;
  }
  return NULL;
}

static void start_accelerator(dp_device *device) {
  const char *where = dp_location();
  const char *missing = device->driver->start(device);
  if (!missing)
    dp_replay_declarations(device);
  else if (dp_get_settings()->must_offload)
    dp_stop(where,
            "OMP_TARGET_OFFLOAD is mandatory, but %s %d cannot be used: %s",
            device->noun, device->number, missing);
  else
    dp_warn("%s: running on the CPU, since %s %d cannot be used: %s", where,
            device->noun, device->number, missing);
  dp_set_location(where);
  device->state = missing ? DP_MISSING : DP_READY;
}

dp_device *dp_device_at(int number) {
  const dp_device_settings *settings = dp_get_device_settings();
  DP_ASSERT(0 <= number && number < settings->count);
  if (number == settings->device->number)
    return settings->device;
  dp_device *device = devices[number];
  if (device->state == DP_UNSTARTED && !dp_is_shut_down(device)) {
    dp_mutex_lock(&start_lock);
    if (device->state == DP_UNSTARTED)
      start_accelerator(device);
    dp_mutex_unlock(&start_lock);
  }
  return device->state == DP_READY ? device : &dp_host_device;
}

void dp_lock_tables(void) {
  dp_mutex_lock(&dp_host_device.lock);
  dp_mutex_lock(&dp_separate_device.lock);
  for (int i = 0; i < device_count; i++)
    dp_mutex_lock(&devices[i]->lock);
}

void dp_unlock_tables(void) {
  for (int i = 0; i < device_count; i++)
    dp_mutex_unlock(&devices[i]->lock);
  dp_mutex_unlock(&dp_separate_device.lock);
  dp_mutex_unlock(&dp_host_device.lock);
}
