//===- none.c - The list of drivers, where there are none -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The runtime that `--with-runtime` adds has this in place of accelerators.c.

#include "device/device.h"

dp_device *const dp_accelerators[] = {NULL};
