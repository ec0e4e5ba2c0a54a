// The size of the team, for a test that includes no header.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include <omp.h>

int team(void) { return omp_get_num_threads(); }
