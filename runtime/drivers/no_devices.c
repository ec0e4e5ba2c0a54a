//===- no_devices.c - What the core asks of a device layer that is absent -===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The runtime that `--with-runtime` adds has this in place of the folder
// `device`, if the tree uses nothing of that.

#include "core/settings.h"
#include "omp.h"

int omp_get_team_num(void) { return 0; }
int omp_get_num_teams(void) { return 1; }
int omp_get_num_devices(void) { return dp_get_settings()->devices; }
