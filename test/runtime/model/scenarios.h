//===- scenarios.h - What the models run ----------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef SCENARIOS_H
#define SCENARIOS_H

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/// Reads the settings, on one CPU, before a model starts.
void prepare_runtime(const char *wait_policy);

/// A program that checks its own results.
typedef struct scenario {
  const char *name;
  void (*run)(void);
} scenario;

/// `run` does it `count` times in a team of `size`.
typedef struct operation {
  const char *name;
  void (*run)(int size, int count);
  /// Such a one shows that the model can tell.
  bool is_linear;
} operation;

/// Each list ends with a null name.
extern const scenario scenarios[];
extern const operation operations[];

#ifdef __cplusplus
}
#endif

#endif
