/* cxx.h - What generated C++ uses
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */

#ifndef DP_RT_CXX_H
#define DP_RT_CXX_H

#ifdef __cplusplus
#include "cxx_atomic.h"
#include "cxx_device.h"
#include "cxx_parallel.h"
#include "cxx_private.h"
#include "cxx_reduce.h"
#include "cxx_task.h"
#include "cxx_traits.h"
#include "cxx_trips.h"
#endif

#endif
