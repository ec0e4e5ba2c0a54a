//===- offload.h - What the tests of devices share ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_H
#define OFFLOAD_H

#include "../check.h"

#include <math.h>
#include <openacc.h>

#define ACC(queue) dp_acc_device(DP_HERE, 1, queue)
#define OMP() dp_omp_device(DP_HERE, 1, DP_DEFAULT_DEVICE)

/// Calls dp_map_begin, dp_map_enter and their kin with a list of maps.
#define MAP(directive, on, ...)                                                \
  do {                                                                         \
    const dp_map maps[] = {__VA_ARGS__};                                       \
    directive(on, maps, LENGTH(maps));                                         \
  } while (0)

static inline bool is_separate(void) {
  return acc_get_device_type() == acc_device_not_host;
}

/// The device's copy of an lvalue, which the host can reach on these devices.
#define COPY(x) (*(__typeof__(x) *)acc_deviceptr(&(x)))

#endif
