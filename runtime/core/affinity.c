//===- affinity.c - omp.h: reports of where a thread runs -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The format is that of OpenMP 5.2, section 21.2.5.

#include "core/mutex.h"
#include "core/task.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { WIDEST_FIELD = 1 << 16 };

static dp_mutex format_lock;
static char *chosen_format;

/// The lock must be held.
static const char *current_format(void) {
  const char *given =
      chosen_format ? chosen_format : getenv("OMP_AFFINITY_FORMAT");
  return given ? given : "level %L thread %n of %N (%i) on CPUs %A";
}

static size_t copy_text(char *buffer, size_t size, const char *text) {
  return (size_t)snprintf(buffer, buffer ? size : 0, "%s", text);
}

void omp_set_affinity_format(const char *format) {
  size_t bytes = strlen(format) + 1;
  dp_mutex_lock(&format_lock);
  chosen_format = memcpy(dp_reallocate(chosen_format, bytes), format, bytes);
  dp_mutex_unlock(&format_lock);
}

size_t omp_get_affinity_format(char *buffer, size_t size) {
  dp_mutex_lock(&format_lock);
  size_t length = copy_text(buffer, size, current_format());
  dp_mutex_unlock(&format_lock);
  return length;
}

/// As in `0-3,8`.
static void list_cpus(char *out, size_t size) {
  dp_cpu_set cpus;
  int place = omp_get_place_num();
  if (place >= 0)
    cpus = dp_get_settings()->places.sets[place];
  else
    dp_allowed_cpus(&cpus);
  size_t used = 0;
  for (int cpu = 0; cpu < DP_MAX_CPUS && used < size; cpu++) {
    if (!dp_cpu_in(&cpus, cpu))
      continue;
    int first = cpu;
    while (cpu + 1 < DP_MAX_CPUS && dp_cpu_in(&cpus, cpu + 1))
      cpu++;
    used += (size_t)snprintf(out + used, size - used,
                             first == cpu ? "%s%d" : "%s%d-%d", used ? "," : "",
                             first, cpu);
  }
}

/// Reads a field's letter, or its name in braces, and gives the letter.
static char read_field(const char **format) {
  static const char *const names[] = {
      "t{team_num}",   "T{num_teams}",        "L{nesting_level}",
      "n{thread_num}", "N{num_threads}",      "a{ancestor_tnum}",
      "H{host}",       "i{native_thread_id}", "A{thread_affinity}",
      "P{process_id}"};
  for (int i = 0; i < DP_LENGTH(names); i++) {
    const char *braced = strchr(names[i], '{');
    size_t length = strlen(braced);
    if (strncmp(*format, braced, length) == 0) {
      *format += length;
      return names[i][0];
    }
  }
  const char *last = **format == '{' ? strchr(*format, '}') : NULL;
  char letter = **format;
  *format = last ? last + 1 : *format + (letter != 0);
  return letter;
}

static bool find_number(char field, long *number) {
  const struct {
    char field;
    long value;
  } numbers[] = {{'t', omp_get_team_num()},
                 {'T', omp_get_num_teams()},
                 {'L', omp_get_level()},
                 {'n', dp_thread_num()},
                 {'N', dp_team_size()},
                 {'a', omp_get_ancestor_thread_num(omp_get_level() - 1)},
                 {'P', getpid()},
                 {'i', dp_thread_id()}};
  for (int i = 0; i < DP_LENGTH(numbers); i++)
    if (numbers[i].field == field) {
      *number = numbers[i].value;
      return true;
    }
  return false;
}

/// `format` is just past a `%`. Returns the rest of it.
static const char *print_field(FILE *out, const char *format) {
  bool zeros = *format == '0';
  format += zeros;
  bool right = *format == '.';
  format += right;
  int width = 0;
  for (; *format >= '0' && *format <= '9'; format++)
    width = width < WIDEST_FIELD ? 10 * width + *format - '0' : width;
  char field = read_field(&format);
  width = right ? width : -width;
  long number;
  if (find_number(field, &number)) {
    fprintf(out, zeros && right ? "%0*ld" : "%*ld", width, number);
    return format;
  }
  char text[1024] = "undefined";
  if (field == 'H')
    gethostname(text, sizeof text - 1);
  else if (field == 'A')
    list_cpus(text, sizeof text);
  fprintf(out, "%*s", width, field == '%' ? "%" : text);
  return format;
}

/// The caller frees the result.
static char *describe_affinity(const char *format) {
  char *text = NULL;
  size_t length;
  FILE *out = open_memstream(&text, &length);
  if (!out)
    dp_fatal("out of memory: cannot report a thread's affinity");
  dp_mutex_lock(&format_lock);
  if (!format || !*format)
    format = current_format();
  while (*format)
    if (*format == '%')
      format = print_field(out, format + 1);
    else
      fputc(*format++, out);
  dp_mutex_unlock(&format_lock);
  fclose(out);
  return text;
}

size_t omp_capture_affinity(char *buffer, size_t size, const char *format) {
  char *text = describe_affinity(format);
  size_t length = copy_text(buffer, size, text);
  free(text);
  return length;
}

void omp_display_affinity(const char *format) {
  char *text = describe_affinity(format);
  puts(text);
  free(text);
}

/// Whether `text` differs from this thread's last report at this level.
static bool is_news(const char *text) {
  static _Thread_local uint64_t said[8];
  uint64_t hash = 1;
  for (; *text; text++)
    hash = (hash ^ (unsigned char)*text) * UINT64_C(0x100000001b3);
  uint64_t *last = &said[omp_get_level() % DP_LENGTH(said)];
  bool differs = *last != hash;
  *last = hash;
  return differs;
}

// OpenMP 5.2, section 21.2.4: all threads report if any one's text changed.
void dp_display_and_run(void *argument) {
  dp_displayed_region *region = argument;
  char *facts = describe_affinity("%t %T %L %n %N %a %P %i %A");
  // Relaxed: the barrier orders it.
  if (is_news(facts))
    atomic_store_explicit(&region->has_changed, true, memory_order_relaxed);
  free(facts);
  dp_barrier();
  if (atomic_load_explicit(&region->has_changed, memory_order_relaxed))
    omp_display_affinity(NULL);
  region->body(region->data);
}
