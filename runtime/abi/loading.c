//===- loading.c - What the shared runtime does as files are loaded -------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Where this runtime comes first, it takes every call that it defines. One that
// it lacks would go to a libgomp or libomp further on, which knows nothing of
// our teams, or would fail halfway through the run. So a file that imports such
// an entry point stops the program before that file's code runs a region.
//
// Nothing refers to this file, so a static link leaves it out.

#include "core/foreign.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/// The dynamic linker's own status for an undefined symbol.
enum { CANNOT_LOAD = 127 };

static bool is_entry_point(const char *name) {
  static const char *const prefixes[] = {"GOMP_", "GOACC_", "__kmpc_", "kmp_",
                                         "omp_",  "ompc_",  "acc_"};
  for (int i = 0; i < DP_LENGTH(prefixes); i++)
    if (*name == *prefixes[i] &&
        strncmp(name, prefixes[i], strlen(prefixes[i])) == 0)
      return true;
  return false;
}

/// A program's own libraries may use the same prefixes.
static bool serves(const dp_loaded_file *file, void *name) {
  return dp_exported(file, name) && !dp_is_foreign_runtime(file);
}

static bool report_missing(const dp_loaded_file *file, void *found_any) {
  if (dp_is_foreign_runtime(file))
    return false;
  size_t cursor = 0;
  for (const char *name; (name = dp_next_import(file, &cursor));)
    if (is_entry_point(name) && !dp_any_loaded_file(serves, (void *)name)) {
      fprintf(stderr,
              "depragma: error: '%s' needs '%s', which depragma's runtime "
              "does not have\n",
              *file->path ? file->path : program_invocation_name, name);
      *(bool *)found_any = true;
    }
  return false;
}

/// dp_load_count at the last check; 0 if no check is due. Only constructors use
/// it, and the dynamic linker runs them one at a time.
static uint64_t checked_loads;

static void check_imports(void) {
  checked_loads = dp_load_count();
  bool found_any = false;
  dp_any_loaded_file(report_missing, &found_any);
  if (found_any)
    _exit(CANNOT_LOAD);
}

__attribute__((constructor)) static void check_at_start(void) {
  int count = dp_count_foreign_runtimes();
  if (count == 0)
    check_imports();
  // foreign.c keeps pointers into these.
  for (int i = 0; i < count; i++)
    dlopen(dp_foreign_runtime_path(i), RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

/// With glibc, every file calls this hook of gprof's before its constructors.
/// That extends the check to what dlopen loads. A program that is built with
/// -pg has its own definition, which comes first.
DP_EXPORT void dp_file_is_loaded(void) __asm__("__gmon_start__")
    __attribute__((weak));

void dp_file_is_loaded(void) {
  if (checked_loads && checked_loads != dp_load_count())
    check_imports();
}
