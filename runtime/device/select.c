//===- select.c - Which device and queue a directive uses -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "core/scan.h"
#include "depragma/rt/utility.h"
#include "device/gang.h"
#include "device/piece.h"
#include "device/queue.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

dp_device *dp_distinct_device;

static dp_device_settings settings;

// OpenACC's control variables are each thread's own (section 2.3).
static _Thread_local DP_FAST_TLS acc_device_t chosen_type;
static _Thread_local DP_FAST_TLS int chosen_number = -1;
static _Thread_local DP_FAST_TLS dp_index default_queue;

/// Null if the variable is unset or blank.
static const char *environment_value(const char *name) {
  const char *value = getenv(name);
  return value && !dp_scan_end(&value) ? value : NULL;
}

static bool is_word(const char *text, const char *word) {
  return dp_scan_word(&text, word) && dp_scan_end(&text);
}

/// Gives `least - 1` if the variable has no valid value.
static int read_number(const char *name, int least, int most,
                       const char *expected) {
  const char *value = environment_value(name), *cursor = value;
  int number = least - 1;
  if (!value ||
      (dp_scan_int(&cursor, least, most, &number) && dp_scan_end(&cursor)))
    return number;
  dp_warn("ignoring %s='%.100s': expected %s", name, value, expected);
  return least - 1;
}

static const struct {
  const char *word;
  acc_device_t type;
} acc_types[] = {{"host", acc_device_host},
                 {"not_host", acc_device_not_host},
                 {"default", acc_device_default},
                 {"multicore", acc_device_default}, // True of either device.
                 {"nvidia", acc_device_nvidia},
                 {"radeon", acc_device_radeon}};

acc_device_t dp_acc_type_named(const char *word) {
  if (strncmp(word, "acc_device_", strlen("acc_device_")) == 0)
    word += strlen("acc_device_");
  for (int i = 0; i < DP_LENGTH(acc_types); i++)
    if (is_word(word, acc_types[i].word))
      return acc_types[i].type;
  return acc_device_none;
}

/// The name of the device's type if ACC_DEVICE_TYPE asks for it, or null.
static const char *required_type(const dp_device *device) {
  const char *value = environment_value("ACC_DEVICE_TYPE");
  for (int i = 0; value && i < DP_LENGTH(acc_types); i++)
    if (acc_types[i].type == device->type &&
        dp_acc_type_named(value) == device->type)
      return acc_types[i].word;
  return NULL;
}

/// Gives the accelerator, or the host if the accelerator is missing.
static dp_device *start(dp_device *accelerator, bool is_named) {
  int openmp_number = dp_get_settings()->initial.default_device;
  const char *missing = NULL;
  dp_device *started = dp_start_accelerator(
      accelerator, openmp_number > 0 ? openmp_number : settings.acc_number,
      &settings.count, &missing);
  if (started)
    return started;
  const char *type = required_type(accelerator);
  if (type || dp_get_settings()->must_offload)
    snprintf(settings.refusal, sizeof settings.refusal,
             "%s is %s, but there is no %s: %s",
             type ? "ACC_DEVICE_TYPE" : "OMP_TARGET_OFFLOAD",
             type ? type : "mandatory", accelerator->noun, missing);
  else if (is_named)
    dp_warn("running on the CPU, since there is no %s: %s", accelerator->noun,
            missing);
  return &dp_host_device;
}

/// A bad value is fatal: running elsewhere would hide what was to be tested.
static dp_device *read_device(void) {
  const char *name = "DEPRAGMA_DEVICE", *value = environment_value(name);
  dp_device *linked = dp_linked_accelerator();
  if (linked && (!value || is_word(value, linked->name)))
    return start(linked, value);
  if (!value || is_word(value, "host"))
    return &dp_host_device;
  if (is_word(value, "separate"))
    return &dp_separate_device;
  char problem[100] = "there is no device called";
  for (dp_device *const *each = dp_accelerators; *each; each++)
    if (is_word(value, (*each)->name))
      snprintf(problem, sizeof problem,
               "without --target=%s, a program has no support for",
               (*each)->name);
  dp_stop(name, "%s '%.100s': expected %s%shost or separate", problem, value,
          linked ? linked->name : "", linked ? ", " : "");
}

static dp_device *device_of_type(acc_device_t type) {
  if (type == acc_device_default)
    return settings.acc_device;
  if (type == acc_device_host)
    return &dp_host_device;
  return type == settings.device->type ||
                 (dp_distinct_device && type == acc_device_not_host)
             ? settings.device
             : NULL;
}

/// The host replaces a device that the child of fork() cannot use, unless the
/// program would miss data that is on that device.
static dp_device *usable(dp_device *device) {
  static atomic_flag warned = ATOMIC_FLAG_INIT;
  if (!device || !dp_is_forked(device))
    return device;
  if (device->by_host.root || device->allocations.root)
    dp_stop(dp_location(),
            "the child of fork() cannot use the %s, which has "
            "data of its parent's; fork before the first directive",
            device->noun);
  // Relaxed: the flag guards no data.
  if (!atomic_flag_test_and_set_explicit(&warned, memory_order_relaxed))
    dp_warn("%s: running on the CPU, since the child of fork() cannot use the "
            "%s that its parent has started",
            dp_location(), device->noun);
  return &dp_host_device;
}

/// Set while this thread replays declarations, which read the settings.
static _Thread_local DP_FAST_TLS bool is_loading;

static void load(void) {
  int saved = errno;
  settings.count = 1;
  settings.acc_number =
      read_number("ACC_DEVICE_NUM", 0, INT_MAX, "the number of a device");
  settings.device = settings.acc_device = read_device();
  if (settings.device != &dp_host_device)
    dp_distinct_device = settings.device;
  settings.trace = dp_get_settings()->trace;
  enum { USUAL_THRESHOLD = 300000 };
  int threshold = read_number("DEPRAGMA_GPU_THRESHOLD", 0, INT_MAX,
                              "a number of operations");
  settings.gpu_threshold = threshold < 0 ? USUAL_THRESHOLD : threshold;
  settings.acc_cores =
      read_number("ACC_NUM_CORES", 1, INT_MAX, "a positive integer");
  if (settings.acc_number >= settings.count) {
    dp_warn("ignoring ACC_DEVICE_NUM='%d': acc_get_num_devices() is %d",
            settings.acc_number, settings.count);
    settings.acc_number = -1;
  }
  const char *type = environment_value("ACC_DEVICE_TYPE");
  dp_device *named = type ? device_of_type(dp_acc_type_named(type)) : NULL;
  if (named)
    settings.acc_device = named;
  else if (type && !*settings.refusal)
    dp_warn("ignoring ACC_DEVICE_TYPE='%.100s': there is no such device", type);
  if (pthread_atfork(dp_lock_tables, dp_unlock_tables, dp_unlock_tables) != 0)
    dp_fatal("cannot register the handlers for fork");
  const char *location = dp_location();
  is_loading = true;
  dp_replay_declarations(settings.device);
  is_loading = false;
  dp_set_location(location);
  errno = saved;
}

const dp_device_settings *dp_get_device_settings(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  if (!is_loading)
    pthread_once(&once, load);
  return &settings;
}

/// The settings' device of this type, or null.
static dp_device *kind_of(acc_device_t type) {
  dp_get_device_settings();
  if (type == acc_device_current)
    type = chosen_type == acc_device_none ? acc_device_default : chosen_type;
  return device_of_type(type);
}

int dp_acc_device_count(acc_device_t type) {
  const dp_device *kind = kind_of(type);
  return !kind ? 0 : kind == settings.device ? settings.count : 1;
}

/// Until the program chooses through OpenACC, the vendor's interface decides.
static int current_number(void) {
  if (settings.count == 1)
    return 0;
  if (chosen_number >= 0)
    return chosen_number;
  if (settings.acc_number >= 0)
    return settings.acc_number;
  return dp_is_shut_down(settings.device)
             ? settings.device->number
             : settings.device->driver->native_choice();
}

dp_device *dp_acc_numbered(acc_device_t type, dp_index number) {
  dp_device *kind = kind_of(type);
  if (number >= dp_acc_device_count(type))
    return NULL;
  if (kind == settings.device && settings.count > 1)
    kind = dp_device_at(number < 0 ? current_number() : (int)number);
  return usable(kind);
}

dp_device *dp_acc_device_of(acc_device_t type) {
  return dp_acc_numbered(type, -1);
}

void dp_acc_use(acc_device_t type, dp_index number) {
  const dp_device *kind = kind_of(type);
  chosen_type = kind->type;
  if (kind != settings.device || settings.count == 1 || number < 0)
    return;
  chosen_number = (int)number;
  const dp_device *device = dp_acc_numbered(type, number);
  if (device != &dp_host_device)
    device->driver->choose_natively(device);
}

static dp_index checked_queue(const char *where, dp_index argument) {
  if (argument == acc_async_noval)
    return default_queue;
  if (argument == acc_async_default)
    return 0;
  if (argument < 0 && argument != acc_async_sync)
    dp_stop(where, "%lld is not the number of a queue", argument);
  return argument;
}

// The result has one more than the device's number above the queue's.
dp_index dp_acc_queue_on(const char *where, dp_index number,
                         dp_index argument) {
  int count = dp_acc_device_count(acc_device_current);
  if (number >= count)
    dp_stop(where, "there is no device %lld: acc_get_num_devices() is %d",
            number, count);
  dp_index queue = checked_queue(where, argument);
  return queue < 0 || number < 0 ? queue
                                 : (number + 1) << DP_QUEUE_BITS | queue;
}

dp_index dp_acc_queue(const char *where, dp_index argument) {
  dp_index queue = checked_queue(where, argument);
  if (queue < 0)
    return queue;
  dp_index named = queue >> DP_QUEUE_BITS;
  return (named ? named - 1 : current_number()) << DP_QUEUE_BITS |
         dp_queue_number(queue);
}

// The callers of the next three functions have looked a device up, so the
// settings are loaded.

dp_index dp_acc_work_queue(const char *where, dp_index argument) {
  dp_index queue = dp_acc_queue(where, argument);
  const dp_driver *driver = settings.device->driver;
  bool is_exported =
      driver->is_queue_exported && driver->is_queue_exported(queue);
  return settings.device->caps.overlaps_host && !is_exported ? queue : DP_SYNC;
}

void dp_finish_exported_queues(void) {
  if (settings.device->driver->finish_exported_queues)
    settings.device->driver->finish_exported_queues();
}

void dp_acc_wait_for(dp_index waiter, dp_index awaited) {
  dp_queue_wait(waiter, awaited);
  dp_finish_exported_queues();
}

void dp_acc_set_default_queue(dp_index queue) {
  default_queue = checked_queue("default_async", queue);
}

bool dp_needs_shared_memory;

void dp_require_shared_memory(void) { dp_needs_shared_memory = true; }

int omp_get_num_devices(void) {
  return dp_get_settings()->devices && dp_linked_accelerator()
             ? dp_get_device_settings()->count
             : dp_get_settings()->devices;
}

dp_device *dp_numbered_device(dp_index number) {
  int devices = omp_get_num_devices();
  if (number == devices || number == omp_initial_device)
    return &dp_host_device;
  if (number < 0 || number > devices)
    return NULL;
  dp_device *device = usable(dp_device_at((int)number));
  return dp_needs_shared_memory && !device->caps.shares_memory ? &dp_host_device
                                                               : device;
}

static dp_offload offload(const char *where, dp_device *device, dp_index queue,
                          unsigned traits) {
  if (traits & DP_ON_DEVICE && *settings.refusal)
    dp_stop(where, "%s", settings.refusal);
  bool distinct = device != &dp_host_device;
  if (distinct && DP_UNLIKELY(dp_unset_variables))
    dp_redeclare_unset();
  return (dp_offload){.dp_where = where,
                      .dp_memory = distinct ? device : NULL,
                      .dp_queue = queue,
                      .dp_traits = traits | (distinct ? DP_OWN_MEMORY : 0)};
}

static dp_offload in_place(const char *where, unsigned family) {
  unsigned here = dp_traits_here() & (DP_ON_DEVICE | DP_OWN_MEMORY);
  return offload(where, &dp_host_device, DP_SYNC, family | DP_IN_PLACE | here);
}

dp_offload dp_this_device(const char *where) {
  return in_place(where, DP_FOR_OPENMP);
}

dp_offload dp_acc_device(const char *where, int condition, dp_index queue) {
  if (!condition || dp_traits_here() & DP_ON_DEVICE)
    return in_place(where, 0);
  dp_set_location(where);
  dp_device *device = dp_acc_device_of(acc_device_current);
  return offload(where, device, dp_acc_work_queue(where, queue), DP_ON_DEVICE);
}

dp_offload dp_omp_device(const char *where, int condition, dp_index number) {
  if (!condition || dp_traits_here() & DP_ON_DEVICE)
    return dp_this_device(where);
  dp_set_location(where);
  if (number == DP_DEFAULT_DEVICE)
    number = dp_this_task()->controls.default_device;
  int devices = omp_get_num_devices();
  dp_device *device = dp_numbered_device(number);
  if (!device)
    dp_stop(where, "there is no device %lld: omp_get_num_devices() is %d",
            number, devices);
  if (number < 0 || number == devices)
    return dp_this_device(where);
  return offload(where, device, DP_SYNC, DP_FOR_OPENMP | DP_ON_DEVICE);
}
