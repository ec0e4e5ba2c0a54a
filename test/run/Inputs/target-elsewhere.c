// A declared global, and a function that uses it, for target-declare.c.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#pragma omp declare target
int factor = 3;
int scaled(int x) { return factor * x; }
#pragma omp end declare target
