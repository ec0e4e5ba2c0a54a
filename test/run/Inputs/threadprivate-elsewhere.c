// The other half of threadprivate.c.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

extern int exported;
#pragma omp threadprivate(exported)

int read_exported(void) { return exported; }
