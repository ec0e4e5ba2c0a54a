// DEPRAGMA_TRACE logs each launch and transfer, and nothing else.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// RUN: %depragma-cc -fopenacc -fopenmp %s -o %t
// DEFINE: %{check} = FileCheck %s --implicit-check-not=depragma:
// RUN: env DEPRAGMA_TRACE=1 DEPRAGMA_DEVICE=host %t 2>&1 \
// RUN:   | %{check} -DON=host
// RUN: env DEPRAGMA_TRACE=1 DEPRAGMA_DEVICE=separate %t 2>&1 \
// RUN:   | %{check} -DON=separate --check-prefixes=CHECK,COPIES
// RUN: env DEPRAGMA_DEVICE=separate %t 2>&1 | count 0

int main(void) {
  int a[100] = {0}, b[10];
// COPIES: depragma: trace: {{.*}}trace.c:[[#@LINE+1]]: copy 'a' (400 bytes) to the device
#pragma acc data copyin(a) create(b)
  {
// CHECK: depragma: trace: {{.*}}trace.c:[[#@LINE+1]]: launch 4 gangs on [[ON]], queue 1
#pragma acc parallel loop num_gangs(4) async(1)
    for (int i = 0; i < 100; i++)
      a[i] = i;
// COPIES: depragma: trace: {{.*}}trace.c:[[#@LINE+1]]: copy 'a' (40 bytes) to the host, queue 1
#pragma acc update self(a[0 : 10]) async(1)
#pragma acc wait
  }
// CHECK: depragma: trace: {{.*}}trace.c:[[#@LINE+2]]: launch 3 teams on [[ON]]
// COPIES: depragma: trace: {{.*}}trace.c:[[#@LINE+1]]: copy 'b' (40 bytes) to the host
#pragma omp target teams distribute num_teams(3) map(from : b)
  for (int i = 0; i < 10; i++)
    b[i] = i;
  return a[9] != b[9];
}
