// Declared globals, and a routine that uses them, for acc-routines.c.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

int factor = 3, table[4];
#pragma acc declare copyin(factor) create(table)

#pragma acc routine
int scaled(int x) { return factor * x + table[1]; }

int host_factor(void) { return factor; }
