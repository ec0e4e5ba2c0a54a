/* threads.h - The part of rt.h that teams, loops and reductions use
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */

#ifndef DP_RT_THREADS_H
#define DP_RT_THREADS_H

#ifdef DEPRAGMA_PROFILE
#include "../rt.h"
#endif

#include "hide_macros.h"

#include "loop.h"
#include "order.h"
#include "reduce.h"
#include "team.h"
#include "trips.h"

#ifdef __cplusplus
#include "cxx_parallel.h"
#include "cxx_private.h"
#include "cxx_reduce.h"
#include "cxx_trips.h"
#endif

#include "restore_macros.h"

#endif
