/* rt.h - Everything that translated code uses
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */

/* These headers are read among the user's own code, in any dialect from C89 and
 * C++11 on. So they include no library header, which would defeat a
 * _GNU_SOURCE that follows, and their names start with dp_ or DP_. */

#ifndef DP_RT_H
#define DP_RT_H

#include "rt/hide_macros.h"

#include "rt/base.h"
#include "rt/loop.h"
#include "rt/reduce.h"
#include "rt/team.h"

#ifdef DEPRAGMA_PROFILE
#include "rt/profile.h"
#endif

/* These build on the above. */
#include "rt/atomic.h"
#include "rt/cuda.h"
#include "rt/gang.h"
#include "rt/layout.h"
#include "rt/map.h"
#include "rt/order.h"
#include "rt/overlap.h"
#include "rt/site.h"
#include "rt/task.h"
#include "rt/tile.h"
#include "rt/trips.h"
#include "rt/utility.h"

/* After all that C reads too, for the sake of the single header that
 * `--with-runtime` makes. */
#include "rt/cxx.h"

#ifdef DEPRAGMA_SERIAL
#include "rt/serial.h"
#endif

#include "rt/restore_macros.h"

#endif
