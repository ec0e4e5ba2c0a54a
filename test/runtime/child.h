//===- child.h - Running part of a test in a process of its own -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CHILD_H
#define CHILD_H

#include "check.h"

#include <sys/resource.h>
#include <sys/wait.h>

typedef struct outcome {
  int status;
  char errors[4096];
} outcome;

/// Calls `run` in a child with the NAME=value words of `variables` as its only
/// OMP_ settings. The caller must not have used the runtime yet.
static inline outcome in_child(const char *variables, void (*run)(void)) {
  int ends[2];
  CHECK(pipe(ends) == 0);
  pid_t child = fork();
  CHECK(child >= 0);
  if (child == 0) {
    dup2(ends[1], STDERR_FILENO);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    clearenv();
    char copy[200], *words = copy;
    snprintf(copy, sizeof copy, "%s", variables);
    for (char *word; (word = strsep(&words, " ")) && *word;)
      putenv(word);
    run();
    exit(0);
  }
  close(ends[1]);
  outcome result = {0};
  FILE *errors = fdopen(ends[0], "r");
  size_t length = fread(result.errors, 1, sizeof result.errors - 1, errors);
  result.errors[length] = '\0';
  fclose(errors);
  CHECK(waitpid(child, &result.status, 0) == child);
  return result;
}

static inline void check_outcome(bool holds, const char *variables,
                                 const outcome *result) {
  if (holds)
    return;
  fprintf(stderr, "with '%s': status %#x, after this output:\n%s", variables,
          result->status, result->errors);
  exit(1);
}

/// The child must succeed, and say nothing.
static inline void expect_quiet(const char *variables, void (*run)(void)) {
  outcome result = in_child(variables, run);
  check_outcome(result.status == 0 && !result.errors[0], variables, &result);
}

#endif
