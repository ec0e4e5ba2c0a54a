// Data that is not on the device stops the program, with its name and place.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// RUN: %depragma-cc -fopenacc -fopenmp %s -o %t
// DEFINE: %{stops} = env DEPRAGMA_DEVICE=separate not --crash %t
// RUN: %{stops} 1 2>&1 | FileCheck %s --check-prefix=PRESENT
// RUN: %{stops} 2 2>&1 | FileCheck %s --check-prefix=PARTLY
// RUN: %{stops} 3 2>&1 | FileCheck %s --check-prefix=UPDATE
// RUN: %{stops} 4 2>&1 | FileCheck %s --check-prefix=DEFAULT
// RUN: %{stops} 5 2>&1 | FileCheck %s --check-prefix=MAP
// RUN: %{stops} 6 2>&1 | FileCheck %s --check-prefix=USE
// RUN: env DEPRAGMA_DEVICE=host %t 1

#include <stdlib.h>
struct grid { double *cells; };
int main(int argc, char **argv) {
  double u[100] = {0};
  struct grid g = {u};
  switch (argc > 1 ? atoi(argv[1]) : 0) {
  case 1:
// PRESENT: error: {{.*}}absent-data.c:[[#@LINE+1]]: 'u' is not present on the device: it needs [0x{{.*}}, 0x{{.*}}) (800 bytes)
#pragma acc serial present(u)
    u[0] = 1;
    break;
  case 2:
#pragma acc data copy(u[0 : 50])
// PARTLY: error: {{.*}}absent-data.c:[[#@LINE+1]]: 'u' is only partly present on the device: it needs [0x{{.*}}, 0x{{.*}}) (160 bytes), but [0x{{.*}}, 0x{{.*}}) (400 bytes) is present
#pragma acc serial copy(u[40 : 20])
    u[40] = 1;
    break;
  case 3: {
// UPDATE: error: {{.*}}absent-data.c:[[#@LINE+1]]: 'g.cells' is not present on the device: it needs [0x{{.*}}, 0x{{.*}}) (80 bytes)
#pragma acc update self(g.cells[0 : 10])
    break;
  }
  case 4:
// DEFAULT: error: {{.*}}absent-data.c:[[#@LINE+1]]: 'u' is not present on the device: it needs [0x{{.*}}, 0x{{.*}}) (800 bytes)
#pragma acc serial default(present)
    u[0] = 1;
    break;
  case 5:
// MAP: error: {{.*}}absent-data.c:[[#@LINE+1]]: 'u' is not present on the device: it needs [0x{{.*}}, 0x{{.*}}) (16 bytes)
#pragma omp target map(present, to : u[0 : 2])
    u[0] = 1;
    break;
  case 6: {
    double *p = u;
// USE: error: {{.*}}absent-data.c:[[#@LINE+1]]: 'p' is not present on the device: it needs 0x
#pragma acc host_data use_device(p)
    g.cells = p;
    break;
  }
  }
}
