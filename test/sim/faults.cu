// Each planted fault stops the program, at its own line.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// RUN: %nvcc -arch=compute_75 %s -o %t
// RUN: %depragma sim -- %t none
// RUN: %depragma sim -- %t busy
// RUN: %exits 1 %depragma sim -- %t kernel-host 2>&1 | FileCheck %s --check-prefix=KERNEL-HOST
// RUN: %exits 1 %depragma sim -- %t past-end 2>&1 | FileCheck %s --check-prefix=PAST-END
// RUN: %exits 1 %depragma sim -- %t before-start 2>&1 | FileCheck %s --check-prefix=BEFORE-START
// RUN: %exits 1 %depragma sim -- %t freed 2>&1 | FileCheck %s --check-prefix=FREED
// RUN: %exits 1 %depragma sim -- %t null 2>&1 | FileCheck %s --check-prefix=NULL
// RUN: %exits 1 %depragma sim -- %t misaligned 2>&1 | FileCheck %s --check-prefix=MISALIGNED
// RUN: %exits 1 %depragma sim -- %t blocks-write 2>&1 | FileCheck %s --check-prefix=BLOCKS-WRITE
// RUN: %exits 1 %depragma sim -- %t streams 2>&1 | FileCheck %s --check-prefix=STREAMS
// RUN: %exits 1 %depragma sim -- %t never-waited 2>&1 | FileCheck %s --check-prefix=NEVER-WAITED
// RUN: %exits 1 %depragma sim -- %t inlined 2>&1 | FileCheck %s --check-prefix=INLINED
// RUN: %exits 1 %depragma sim -- %t shared-bounds 2>&1 | FileCheck %s --check-prefix=SHARED-BOUNDS
// RUN: %exits 1 %depragma sim -- %t local-bounds 2>&1 | FileCheck %s --check-prefix=LOCAL-BOUNDS
// RUN: %exits 1 %depragma sim -- %t no-barrier 2>&1 | FileCheck %s --check-prefix=NO-BARRIER
// RUN: %exits 1 %depragma sim -- %t second-barrier 2>&1 | FileCheck %s --check-prefix=SECOND-BARRIER
// RUN: %exits 1 %depragma sim -- %t lost-update 2>&1 | FileCheck %s --check-prefix=LOST-UPDATE
// RUN: %exits 1 %depragma sim -- %t no-fence 2>&1 | FileCheck %s --check-prefix=NO-FENCE
// RUN: %exits 1 %depragma sim -- %t barrier 2>&1 | FileCheck %s --check-prefix=BARRIER
// RUN: %exits 1 %depragma sim -- %t two-barriers 2>&1 | FileCheck %s --check-prefix=TWO-BARRIERS
// RUN: %exits 1 %depragma sim -- %t shuffle 2>&1 | FileCheck %s --check-prefix=SHUFFLE
// RUN: %exits 1 %depragma sim -- %t instruction 2>&1 | FileCheck %s --check-prefix=INSTRUCTION
// RUN: %exits 1 %depragma sim -- %t assert 2>&1 | FileCheck %s --check-prefix=ASSERT
// RUN: %exits 1 %depragma sim -- %t spin 2>&1 | FileCheck %s --check-prefix=SPIN
// RUN: %exits 1 %depragma sim -- %t host-device 2>&1 | FileCheck %s --check-prefix=HOST-DEVICE
// RUN: %exits 1 %depragma sim -- %t host-library 2>&1 | FileCheck %s --check-prefix=HOST-LIBRARY
// RUN: %exits 1 %depragma sim -- %t host-freed 2>&1 | FileCheck %s --check-prefix=HOST-FREED
// RUN: %exits 1 %depragma sim -- %t double-free 2>&1 | FileCheck %s --check-prefix=DOUBLE-FREE
// RUN: %exits 1 %depragma sim -- %t long-copy 2>&1 | FileCheck %s --check-prefix=LONG-COPY
// RUN: %exits 1 %depragma sim -- %t direction 2>&1 | FileCheck %s --check-prefix=DIRECTION
// RUN: %exits 1 %depragma sim -- %t threads 2>&1 | FileCheck %s --check-prefix=THREADS
// RUN: %exits 1 %depragma sim -- %t no-blocks 2>&1 | FileCheck %s --check-prefix=NO-BLOCKS
// RUN: %exits 1 %depragma sim -- %t tall-grid 2>&1 | FileCheck %s --check-prefix=TALL-GRID
// RUN: %exits 1 %depragma sim -- %t much-shared 2>&1 | FileCheck %s --check-prefix=MUCH-SHARED
// RUN: %exits 1 %depragma sim -- %t bounds 2>&1 | FileCheck %s --check-prefix=BOUNDS
// RUN: %exits 1 %depragma sim -- %t function 2>&1 | FileCheck %s --check-prefix=FUNCTION
// RUN: %exits 1 %depragma sim --no-concurrent-access -- %t busy 2>&1 | FileCheck %s --check-prefix=BUSY
// RUN: %exits 127 %depragma sim -- %t unlisted 2>&1 | FileCheck %s --check-prefix=UNLISTED

// A fault counts even if a script ignores the program's status.
// RUN: %exits 1 %depragma sim -- sh -c '"$0" null; true' %t 2>&1 | FileCheck %s --check-prefix=NULL

#include "Inputs/cases.h"
#include <assert.h>

__global__ void put(int *P, int At) {
  // KERNEL-HOST: faults.cu:[[@LINE+9]]: error: a kernel writes host memory (0x{{.*}}); in thread (0,0,0) of block (0,0,0) of 'put(int*, int)'
  // PAST-END: faults.cu:[[@LINE+8]]: error: a kernel writes out of bounds of device memory (offset 400 in an allocation of 400 bytes); in thread (4,0,0)
  // BEFORE-START: faults.cu:[[@LINE+7]]: error: a kernel writes out of bounds of managed memory (offset -4 in
  // FREED: faults.cu:[[@LINE+6]]: error: a kernel writes freed device memory
  // NULL: faults.cu:[[@LINE+5]]: error: a kernel writes through a null pointer
  // MISALIGNED: faults.cu:[[@LINE+4]]: error: a kernel writes 4 bytes at a misaligned address
  // BLOCKS-WRITE: faults.cu:[[@LINE+3]]: error: race: this write of device memory {{.*}} and a write at {{.*}}faults.cu:[[@LINE+3]] by thread (0,0,0) of block (0,0,0) are not ordered; in thread (0,0,0) of block (1,0,0)
  // STREAMS: faults.cu:[[@LINE+2]]: error: race: {{.*}} by a kernel in another stream
  // NEVER-WAITED: faults.cu:[[@LINE+1]]: error: a kernel writes out of bounds
  P[At + int(threadIdx.x)] = At + blockIdx.x + blockDim.x;
}

__global__ void count(int *P) {
  // INLINED: faults.cu:[[@LINE+1]]: error: a kernel writes host memory
  atomicAdd(P, 1);
}

__global__ void overrunShared(int *P, int At) {
  __shared__ int First[8], Second[8];
  Second[threadIdx.x] = 1;
  // SHARED-BOUNDS: faults.cu:[[@LINE+1]]: error: a kernel writes out of bounds of shared memory (offset 32 in '{{.*}}First', of 32 bytes)
  First[At] = 1;
  __syncthreads();
  *P = First[*P] + Second[*P];
}

__global__ void overrunLocal(int *P, int At) {
  int Private[8];
  for (int I = 0; I < 8; ++I)
    Private[I] = P[I];
  // LOCAL-BOUNDS: faults.cu:[[@LINE+1]]: error: a kernel reads out of bounds of its local memory
  *P = Private[At];
}

__global__ void reverse(int *P) {
  __shared__ int Copy[64];
  Copy[threadIdx.x] = threadIdx.x;
  // NO-BARRIER: faults.cu:[[@LINE+1]]: error: race: this read of shared memory and a write at {{.*}}faults.cu:[[@LINE-1]]
  P[threadIdx.x] = Copy[blockDim.x - 1 - threadIdx.x];
}

__global__ void broadcast(int *P) {
  __shared__ int Value;
  for (int Round = 0; Round < P[99] + 2; ++Round) {
    if (threadIdx.x == 0)
      // SECOND-BARRIER: faults.cu:[[@LINE+1]]: error: race: this write of shared memory and a read
      Value = Round;
    __syncthreads();
    P[threadIdx.x] += Value;
  }
}

__global__ void increment(int *P) {
  // LOST-UPDATE: faults.cu:[[@LINE+1]]: error: race: this write of device memory {{.*}} and a read
  ++*P;
}

__global__ void lockWithoutFence(int *P) {
  while (atomicExch(P + 1, 1) != 0)
    ;
  // NO-FENCE: faults.cu:[[@LINE+1]]: error: race: this read of device memory
  ++*P;
  atomicExch(P + 1, 0);
}

__global__ void someWait(int *P) {
  if (threadIdx.x < 40) {
    // BARRIER: faults.cu:[[@LINE+1]]: error: divergent barrier: 24 of 64 threads have ended without reaching it
    __syncthreads();
    P[threadIdx.x] = 1;
  }
}

__global__ void waitApart(int *P) {
  if (threadIdx.x < 32)
    asm volatile("bar.sync 0;");
  else
    // TWO-BARRIERS: faults.cu:[[@LINE+1]]: error: divergent barrier: other threads wait at the one at {{.*}}faults.cu:[[@LINE-2]]
    asm volatile("bar.sync 1;");
}

__global__ void someShuffle(int *P) {
  if (threadIdx.x < 16)
    // SHUFFLE: faults.cu:[[@LINE+1]]: error: divergent warp operation
    P[threadIdx.x] = __shfl_xor_sync(~0U, threadIdx.x, 1);
  __syncthreads();
}

__global__ void unknown(int *P) {
  if (*P == 0)
    // INSTRUCTION: faults.cu:[[@LINE+1]]: error: the PTX instruction 'pmevent 1' is not implemented
    asm volatile("pmevent 1;");
}

__global__ void check(int *P) {
  // ASSERT: faults.cu:[[@LINE+1]]: error: the assertion '*P == 1' fails
  assert(*P == 1);
}

__global__ void spin(volatile int *P) {
  // SPIN: faults.cu:[[@LINE+1]]: error: a loop waits for memory that nothing changes
  while (*P == 0) {}
}

__global__ void __launch_bounds__(32) small() {}

int main(int, char **Argv) {
  int Stack[4] = {}, *D = device<int>(100), *M = managed<int>(100);
  CASE("kernel-host") put<<<1, 1>>>(Stack, 0);
  CASE("inlined") count<<<1, 1>>>(Stack);
  CASE("past-end") put<<<1, 8>>>(D, 96);
  CASE("before-start") put<<<1, 1>>>(M, -1);
  CASE("null") put<<<1, 1>>>(nullptr, 0);
  CASE("misaligned") put<<<1, 1>>>((int *)((char *)D + 2), 0);
  CASE("shared-bounds") overrunShared<<<1, 1>>>(D, 8);
  CASE("local-bounds") overrunLocal<<<1, 1>>>(D, 8);
  CASE("blocks-write") put<<<2, 1>>>(D, 0);
  CASE("no-barrier") reverse<<<1, 32>>>(D);
  CASE("second-barrier") broadcast<<<1, 32>>>(D);
  CASE("lost-update") increment<<<1, 2>>>(D);
  CASE("no-fence") lockWithoutFence<<<2, 1>>>(D);
  CASE("barrier") someWait<<<1, 64>>>(D);
  CASE("two-barriers") waitApart<<<1, 64>>>(D);
  CASE("shuffle") someShuffle<<<1, 32>>>(D);
  CASE("instruction") unknown<<<1, 1>>>(D);
  CASE("assert") check<<<1, 1>>>(D);
  CASE("spin") spin<<<1, 32>>>(D);
  CASE("freed") {
    cudaFree(D);
    device<int>(100);
    put<<<1, 1>>>(D, 0);
  }
  CASE("streams") for (int Threads = 1; Threads <= 2; ++Threads) {
    cudaStream_t Stream;
    cudaStreamCreate(&Stream);
    put<<<1, Threads, 0, Stream>>>(D, 0);
  }
  CASE("never-waited") {
    put<<<1, 1>>>(D, 100);
    return 0;
  }

  // HOST-DEVICE: faults.cu:[[@LINE+1]]: error: the host touches device memory (offset 12 in an allocation of 400 bytes)
  CASE("host-device") return D[3];
  // HOST-LIBRARY: faults.cu:[[@LINE+1]]: error: the host touches device memory
  CASE("host-library") return strlen((char *)D);
  // HOST-FREED: faults.cu:[[@LINE+1]]: error: the host touches freed managed memory
  CASE("host-freed") return cudaFree(M) + *M;
  // DOUBLE-FREE: faults.cu:[[@LINE+1]]: error: cudaFree is given freed device memory
  CASE("double-free") return cudaFree(D) + cudaFree(D);
  // LONG-COPY: faults.cu:[[@LINE+1]]: error: a copy reads 404 bytes: out of bounds of device memory
  CASE("long-copy") cudaMemcpy(managed<int>(101), D, 404, cudaMemcpyDefault);
  // DIRECTION: faults.cu:[[@LINE+1]]: error: a copy's destination is host memory
  CASE("direction") cudaMemcpy(Stack, D, 4, cudaMemcpyHostToDevice);
  // THREADS: faults.cu:[[@LINE+1]]: error: the launch of 'put(int*, int)' is outside the limits: 2048 threads in a block
  CASE("threads") put<<<1, dim3(64, 32)>>>(D, 0);
  // NO-BLOCKS: faults.cu:[[@LINE+1]]: error: {{.*}} 0 blocks in x
  CASE("no-blocks") put<<<0, 1>>>(D, 0);
  // TALL-GRID: faults.cu:[[@LINE+1]]: error: {{.*}} 65536 blocks in y
  CASE("tall-grid") put<<<dim3(1, 65536), 1>>>(D, 0);
  // MUCH-SHARED: faults.cu:[[@LINE+1]]: error: {{.*}} 49152 bytes of dynamic shared memory, where 0 to 48896
  CASE("much-shared") reverse<<<1, 1, 48 << 10>>>(D);
  // BOUNDS: faults.cu:[[@LINE+1]]: error: {{.*}} 64 threads in a block, where 1 to 32
  CASE("bounds") small<<<1, 64>>>();
  // FUNCTION: faults.cu:[[@LINE+1]]: error: 'cudaMallocAsync' is not implemented
  CASE("function") cudaMallocAsync(&D, 4, nullptr);
  // UNLISTED: undefined symbol: cudaCtxResetPersistingL2Cache
  CASE("unlisted") cudaCtxResetPersistingL2Cache();
  CASE("busy") {
    put<<<1, 1>>>(D, 0);
    // BUSY: faults.cu:[[@LINE+1]]: error: the host touches managed memory {{.*}} while a kernel may be running
    *M = 1;
  }
  cudaDeviceSynchronize();
}
