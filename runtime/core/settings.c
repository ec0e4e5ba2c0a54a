//===- settings.c - The OMP_* environment variables -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Each reader gets a copy of the settings, which is kept only if the whole
// value was valid.

#include "core/settings.h"

#include "core/foreign.h"
#include "core/scan.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>

dp_settings dp_settings_storage;
atomic_bool dp_settings_ready;

const char *const dp_schedule_names[5] = {NULL, "STATIC", "DYNAMIC", "GUIDED",
                                          "AUTO"};
const char *const dp_bind_names[5] = {"FALSE", "TRUE", "PRIMARY", "CLOSE",
                                      "SPREAD"};

typedef enum display { DISPLAY_NONE, DISPLAY_BRIEF, DISPLAY_VERBOSE } display;

typedef struct draft {
  dp_settings settings;
  dp_cpu_set allowed;
  display display;
} draft;

static bool scan_bool(const char **text, bool *value) {
  *value = dp_scan_word(text, "true");
  return *value || dp_scan_word(text, "false");
}

/// A list of several values asks for nested teams.
static void allow_levels(dp_settings *settings, const dp_levels *list) {
  if (list->count > 1)
    settings->initial.max_active_levels = DP_MAX_ACTIVE_LEVELS;
}

static bool read_threads(const char **text, draft *out) {
  dp_levels *list = &out->settings.threads;
  do {
    if (list->count == DP_LENGTH(list->values) ||
        !dp_scan_int(text, 1, INT_MAX, &list->values[list->count]))
      return false;
    list->count++;
  } while (dp_scan_char(text, ','));
  out->settings.initial.threads = list->values[0];
  allow_levels(&out->settings, list);
  return true;
}

static bool read_places(const char **text, draft *out) {
  if (!dp_parse_places(*text, &out->allowed, &out->settings.places))
    return false;
  *text = "";
  out->settings.bind.values[0] = omp_proc_bind_true;
  return true;
}

static bool read_bind(const char **text, draft *out) {
  dp_levels *list = &out->settings.bind;
  list->count = 0;
  do {
    int policy =
        dp_scan_word(text, "master")
            ? omp_proc_bind_primary
            : dp_scan_choice(text, dp_bind_names, DP_LENGTH(dp_bind_names));
    if (policy < 0 || list->count == DP_LENGTH(list->values))
      return false;
    list->values[list->count++] = policy;
    if (policy <= omp_proc_bind_true)
      return list->count == 1;
  } while (dp_scan_char(text, ','));
  allow_levels(&out->settings, list);
  return true;
}

static bool read_nested(const char **text, draft *out) {
  bool nested;
  bool valid = scan_bool(text, &nested);
  out->settings.initial.max_active_levels = nested ? DP_MAX_ACTIVE_LEVELS : 1;
  return valid;
}

static bool read_levels(const char **text, draft *out) {
  int levels;
  if (!dp_scan_int(text, 0, INT_MAX, &levels))
    return false;
  out->settings.initial.max_active_levels =
      levels < DP_MAX_ACTIVE_LEVELS ? levels : DP_MAX_ACTIVE_LEVELS;
  return true;
}

static bool read_schedule(const char **text, draft *out) {
  dp_controls *controls = &out->settings.initial;
  bool monotonic = dp_scan_word(text, "monotonic");
  if ((monotonic || dp_scan_word(text, "nonmonotonic")) &&
      !dp_scan_char(text, ':'))
    return false;
  int kind =
      dp_scan_choice(text, dp_schedule_names, DP_LENGTH(dp_schedule_names));
  if (kind < 0)
    return false;
  controls->schedule = (unsigned)kind | (monotonic ? omp_sched_monotonic : 0);
  return !dp_scan_char(text, ',') ||
         dp_scan_int(text, 1, INT_MAX, &controls->chunk);
}

static bool read_dynamic(const char **text, draft *out) {
  return scan_bool(text, &out->settings.initial.dynamic);
}

static bool read_cancellation(const char **text, draft *out) {
  return scan_bool(text, &out->settings.cancellation);
}

static bool read_display_affinity(const char **text, draft *out) {
  return scan_bool(text, &out->settings.display_affinity);
}

static bool read_limit(const char **text, draft *out) {
  return dp_scan_int(text, 1, INT_MAX, &out->settings.initial.thread_limit);
}

static bool read_teams(const char **text, draft *out) {
  return dp_scan_int(text, 1, INT_MAX, &out->settings.teams);
}

static bool read_teams_limit(const char **text, draft *out) {
  return dp_scan_int(text, 1, INT_MAX, &out->settings.teams_thread_limit);
}

static bool read_default_device(const char **text, draft *out) {
  return dp_scan_int(text, omp_initial_device, INT_MAX,
                     &out->settings.initial.default_device);
}

static bool read_priority(const char **text, draft *out) {
  return dp_scan_int(text, 0, INT_MAX, &out->settings.max_priority);
}

static bool read_allocator(const char **text, draft *out) {
  out->settings.initial.allocator = (uint16_t)dp_scan_allocator(text);
  return out->settings.initial.allocator != omp_null_allocator;
}

static bool read_offload(const char **text, draft *out) {
  bool disabled = dp_scan_word(text, "disabled");
  out->settings.devices = disabled ? 0 : 1;
  out->settings.must_offload = !disabled && dp_scan_word(text, "mandatory");
  return disabled || out->settings.must_offload ||
         dp_scan_word(text, "default");
}

/// A number with no unit is shifted left by `usual_shift`.
static bool scan_size(const char **text, int usual_shift, size_t *bytes) {
  static const char *const units[] = {"b", "k", "m", "g"};
  static const char *const long_units[] = {NULL, "kb", "mb", "gb"};
  long long size;
  if (!dp_scan_number(text, 1, LLONG_MAX, &size))
    return false;
  int unit = dp_scan_choice(text, units, DP_LENGTH(units));
  if (unit < 0)
    unit = dp_scan_choice(text, long_units, DP_LENGTH(long_units));
  int shift = unit < 0 ? usual_shift : 10 * unit;
  *bytes = (size_t)size << shift;
  return (unsigned long long)size <= SIZE_MAX / 2 >> shift;
}

static bool read_stack_size(const char **text, draft *out) {
  return scan_size(text, 10, &out->settings.stack_size);
}

/// libgomp and libomp differ on which variable wins. The largest suits both.
static bool enlarge_stack(const char **text, int usual_shift, draft *out) {
  size_t bytes;
  if (!scan_size(text, usual_shift, &bytes))
    return false;
  if (bytes > out->settings.stack_size)
    out->settings.stack_size = bytes;
  return true;
}

static bool read_gomp_stack_size(const char **text, draft *out) {
  return enlarge_stack(text, 10, out);
}

static bool read_kmp_stack_size(const char **text, draft *out) {
  return enlarge_stack(text, 0, out);
}

static bool read_wait_policy(const char **text, draft *out) {
  bool active = dp_scan_word(text, "active");
  out->settings.wait_policy = active ? DP_WAIT_ACTIVE : DP_WAIT_PASSIVE;
  return active || dp_scan_word(text, "passive");
}

static bool read_display(const char **text, draft *out) {
  static const char *const names[] = {"false", "true", "verbose"};
  int choice = dp_scan_choice(text, names, DP_LENGTH(names));
  out->display = choice < 0 ? DISPLAY_NONE : (display)choice;
  return choice >= 0;
}

static bool read_trace(const char **text, draft *out) {
  int trace = 0;
  bool valid = dp_scan_int(text, 0, 1, &trace);
  out->settings.trace = trace;
  return valid;
}

static bool read_vectors(const char **text, draft *out) {
  static const char *const names[] = {"none", "avx2", "avx512"};
  out->settings.vector_level = dp_scan_choice(text, names, DP_LENGTH(names));
  return out->settings.vector_level >= 0;
}

/// Where two variables set the same thing, the later one here wins.
static const struct setting_variable {
  const char *name;
  bool (*read)(const char **text, draft *out);
  const char *expected;
} setting_variables[] = {
    {"OMP_NUM_THREADS", read_threads, "a list of positive integers"},
    {"OMP_PLACES", read_places,
     "threads, cores, ll_caches, numa_domains, sockets, or a list like "
     "{0,1},{2,3} with a CPU that this process may use"},
    {"OMP_PROC_BIND", read_bind,
     "true, false, or a list of primary, close and spread"},
    {"OMP_NESTED", read_nested, "true or false"},
    {"OMP_MAX_ACTIVE_LEVELS", read_levels, "a non-negative integer"},
    {"OMP_SCHEDULE", read_schedule,
     "[monotonic:|nonmonotonic:]static|dynamic|guided|auto[,chunk]"},
    {"OMP_DYNAMIC", read_dynamic, "true or false"},
    {"OMP_CANCELLATION", read_cancellation, "true or false"},
    {"OMP_MAX_TASK_PRIORITY", read_priority, "a non-negative integer"},
    {"OMP_ALLOCATOR", read_allocator,
     "a predefined allocator, or a memory space and traits like "
     "omp_default_mem_space:alignment=64"},
    {"OMP_THREAD_LIMIT", read_limit, "a positive integer"},
    {"OMP_NUM_TEAMS", read_teams, "a positive integer"},
    {"OMP_TEAMS_THREAD_LIMIT", read_teams_limit, "a positive integer"},
    {"OMP_DEFAULT_DEVICE", read_default_device, "the number of a device"},
    {"OMP_TARGET_OFFLOAD", read_offload, "mandatory, disabled or default"},
    {"OMP_STACKSIZE", read_stack_size, "a size like 512K, 16M or 1G"},
    {"GOMP_STACKSIZE", read_gomp_stack_size, "a size like 512K, 16M or 1G"},
    {"KMP_STACKSIZE", read_kmp_stack_size, "a size like 512K, 16M or 1G"},
    {"OMP_WAIT_POLICY", read_wait_policy, "active or passive"},
    {"OMP_DISPLAY_AFFINITY", read_display_affinity, "true or false"},
    {"OMP_DISPLAY_ENV", read_display, "true, false or verbose"},
    {"DEPRAGMA_TRACE", read_trace, "0 or 1"},
    {"DEPRAGMA_VECTORS", read_vectors, "none, avx2 or avx512"}};

static void read_variable(const struct setting_variable *setting_variable,
                          draft *current) {
  const char *value = getenv(setting_variable->name);
  if (!value || dp_scan_end(&value))
    return;
  draft changed = *current;
  const char *cursor = value;
  if (setting_variable->read(&cursor, &changed) && dp_scan_end(&cursor))
    *current = changed;
  else
    dp_warn("ignoring %s='%.100s': expected %s", setting_variable->name, value,
            setting_variable->expected);
}

static void set_defaults(draft *out) {
  dp_allowed_cpus(&out->allowed);
  dp_add_foreign_places(&out->allowed);
  int cpus = dp_cpu_count(&out->allowed);
  int quota = dp_cpu_quota("");
  int usable = quota > 0 && quota < cpus ? quota : cpus;
  out->settings = (dp_settings){.cpus = cpus,
                                .usable_cpus = usable,
                                .devices = 1,
                                .vector_level = INT_MAX,
                                .stack_size = dp_usual_stack_size(),
                                .initial = {.threads = usable,
                                            .max_active_levels = 1,
                                            .thread_limit = INT_MAX,
                                            .schedule = omp_sched_static},
                                .bind = {1, {omp_proc_bind_false}}};
}

static void load_settings(void) {
  int saved = errno;
  // Reading files must not make a directive a point of cancellation.
  int cancellation;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
  // Too large for the small stack that an application's thread may have.
  static draft current;
  set_defaults(&current);
  for (int i = 0; i < DP_LENGTH(setting_variables); i++)
    read_variable(&setting_variables[i], &current);
  dp_settings *settings = &current.settings;
  if (settings->places.count == 0 &&
      dp_bind_at(settings, 0) != omp_proc_bind_false)
    dp_parse_places("threads", &current.allowed, &settings->places);
  settings->has_foreign_runtime = dp_count_foreign_runtimes() > 0;
  settings->wraps_regions =
      settings->has_foreign_runtime || settings->display_affinity;
  if (current.display != DISPLAY_NONE)
    dp_display_settings(settings, current.display == DISPLAY_VERBOSE);

  dp_settings_storage = *settings;
  // Release: publishes the settings to threads that skip pthread_once.
  atomic_store_explicit(&dp_settings_ready, true, memory_order_release);
  pthread_setcancelstate(cancellation, NULL);
  errno = saved;
}

void dp_load_settings(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, load_settings);
}
