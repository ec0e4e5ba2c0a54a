/* atomics.h - The part of rt.h that the atomic directive uses
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */

#ifndef DP_RT_ATOMICS_H
#define DP_RT_ATOMICS_H

#include "hide_macros.h"

#include "atomic.h"

#ifdef __cplusplus
#include "cxx_atomic.h"
#endif

#include "restore_macros.h"

#endif
