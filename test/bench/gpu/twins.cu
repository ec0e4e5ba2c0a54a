//===- twins.cu - The kernels as one writes them in CUDA ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// They are the same algorithms, with no tiling or vector loads: a thread for
// each element, and for the dot product a grid that just fills the GPU.

#include "kernels.h"

#include <cstdio>
#include <cstdlib>

static void check(cudaError_t status) {
  if (status == cudaSuccess)
    return;
  std::fprintf(stderr, "twins.cu: %s\n", cudaGetErrorString(status));
  std::exit(1);
}

static double finish() {
  check(cudaGetLastError());
  check(cudaStreamSynchronize(nullptr));
  return 0;
}

constexpr int threads = 256;
static const dim3 tile(32, 8);

static dim3 tiles(int n) {
  return dim3((n + tile.x - 1) / tile.x, (n + tile.y - 1) / tile.y);
}

__global__ void saxpy(int n, double a, const double *x, double *z) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    z[i] += a * x[i];
}

double saxpy_twin(int n, double a, const double *x, const double *, double *z) {
  saxpy<<<(n + threads - 1) / threads, threads>>>(n, a, x, z);
  return finish();
}

__global__ void dot(int n, const double *x, const double *y, double *total) {
  __shared__ double of_warp[threads / 32];
  double sum = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n;
       i += gridDim.x * blockDim.x)
    sum += x[i] * y[i];
  for (int distance = 16; distance > 0; distance /= 2)
    sum += __shfl_down_sync(~0u, sum, distance);
  if (threadIdx.x % 32 == 0)
    of_warp[threadIdx.x / 32] = sum;
  __syncthreads();
  if (threadIdx.x == 0) {
    for (int warp = 1; warp < threads / 32; warp++)
      sum += of_warp[warp];
    atomicAdd(total, sum);
  }
}

double dot_twin(int n, double, const double *x, const double *y, double *) {
  static double *total;
  static int multiprocessors;
  if (!total) {
    check(cudaMalloc(&total, sizeof *total));
    check(cudaDeviceGetAttribute(&multiprocessors,
                                 cudaDevAttrMultiProcessorCount, 0));
  }
  check(cudaMemsetAsync(total, 0, sizeof *total));
  dot<<<8 * multiprocessors, threads>>>(n, x, y, total);
  check(cudaGetLastError());
  double sum;
  check(cudaMemcpy(&sum, total, sizeof sum, cudaMemcpyDeviceToHost));
  return sum;
}

__global__ void stencil(int n, double a, const double *x, double *z) {
  int i = blockIdx.y * blockDim.y + threadIdx.y + 1;
  int j = blockIdx.x * blockDim.x + threadIdx.x + 1;
  if (i < n - 1 && j < n - 1)
    z[i * n + j] = a * (x[(i - 1) * n + j] + x[(i + 1) * n + j] +
                        x[i * n + j - 1] + x[i * n + j + 1]);
}

double stencil_twin(int n, double a, const double *x, const double *,
                    double *z) {
  stencil<<<tiles(n - 2), tile>>>(n, a, x, z);
  return finish();
}

__global__ void product(int n, const double *x, const double *y, double *z) {
  int i = blockIdx.y * blockDim.y + threadIdx.y;
  int j = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n || j >= n)
    return;
  double sum = 0;
  for (int k = 0; k < n; k++)
    sum += x[i * n + k] * y[k * n + j];
  z[i * n + j] = sum;
}

double product_twin(int n, double, const double *x, const double *y,
                    double *z) {
  product<<<tiles(n), tile>>>(n, x, y, z);
  return finish();
}
