//===- launchers.cu - A hand-written companion ----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "launchers.h"

namespace {

template <class Type> Type *pointer(dp_cuda_call *call, int position) {
  dp_address place = dp_cuda_variable(call, position, sizeof(Type *));
  return reinterpret_cast<Type *>(dp_cuda_address(
      call, DP_CUDA_POINTER, *reinterpret_cast<dp_address *>(place), 0));
}

int *object(dp_cuda_call *call, int position, dp_cuda_use use, dp_size bytes) {
  return reinterpret_cast<int *>(dp_cuda_address(
      call, use, dp_cuda_variable(call, position, bytes), bytes));
}

/// `work` takes the stream, and launches.
template <class Work>
void submit(dp_cuda_call *call, Work work, unsigned needs = 0) {
  auto start = [](dp_cuda_stream *in, void *data) {
    (*static_cast<Work *>(data))(in, static_cast<cudaStream_t>(in->dp_handle));
    dp_cuda_launched(in);
  };
  dp_cuda_submit(call, start, &work, sizeof work, needs);
}

__global__ void scale_and_add(int *data, int length, int factor, int step) {
  for (int i = threadIdx.x; i < length; i += blockDim.x)
    data[i] = data[i] * factor + step;
}

__global__ void follow_kernel(row *rows) {
  for (int i = 0; i < rows->length; i++)
    rows->data[i]++;
}

__device__ int *table_copy;

__global__ void sum_kernel(int *sum) {
  int *all = table_copy;
  *sum = all ? all[0] + all[1] + all[2] + all[3] : -1;
}

__global__ void combine_kernel(const int *lent, int *borrowed, int *copy,
                               int *scratch) {
  volatile int *own = static_cast<int *>(malloc(sizeof(int)));
  *own = lent[0] + lent[1];
  *scratch = copy[0]++ + copy[1];
  *borrowed += *own + *scratch;
  free(const_cast<int *>(own));
}

__attribute__((constructor)) void bind() {
  dp_cuda_bind(DP_PLACE_OF(table),
               []() -> const void * { return &table_copy; });
}

} // namespace

int table[4] = {1, 2, 3, 4};

void add(dp_cuda_call *call) {
  int *data = pointer<int>(call, 0);
  int length = static_cast<int>(dp_cuda_variable(call, 1, 0));
  int *place = object(call, 2, DP_CUDA_READ, sizeof(int));
  submit(call, [=](dp_cuda_stream *in, cudaStream_t stream) {
    int step;
    dp_cuda_read(in, &step, DP_NUMBER_OF(place), sizeof step);
    scale_and_add<<<1, 32, 0, stream>>>(data, length, 1, step);
  });
}

void follow(dp_cuda_call *call) {
  row *rows = pointer<row>(call, 0);
  submit(call, [=](dp_cuda_stream *, cudaStream_t stream) {
    follow_kernel<<<1, 1, 0, stream>>>(rows);
  });
}

void sum_table(dp_cuda_call *call) {
  int *sum = pointer<int>(call, 0);
  submit(call, [=](dp_cuda_stream *, cudaStream_t stream) {
    sum_kernel<<<1, 1, 0, stream>>>(sum);
  });
}

void combine(dp_cuda_call *call) {
  int *lent = object(call, 0, DP_CUDA_LENT, 2 * sizeof(int));
  int *borrowed = object(call, 1, DP_CUDA_BORROWED, sizeof(int));
  int *copy = object(call, 2, DP_CUDA_SNAPSHOT, 2 * sizeof(int));
  auto work = [=](dp_cuda_stream *in, cudaStream_t stream) {
    size_t heap = 0, stack = 0;
    cudaDeviceGetLimit(&heap, cudaLimitMallocHeapSize);
    cudaDeviceGetLimit(&stack, cudaLimitStackSize);
    CHECK(heap > 8 << 20 && stack > 1024);
    int *scratch = static_cast<int *>(dp_cuda_scratch(in, sizeof(int)));
    combine_kernel<<<1, 1, 0, stream>>>(lent, borrowed, copy, scratch);
  };
  submit(call, work, DP_CUDA_HEAP | DP_CUDA_STACK);
}

void report(dp_cuda_call *call) {
  auto *sizes = reinterpret_cast<dp_cuda_stream *>(
      dp_cuda_variable(call, 0, sizeof(dp_cuda_stream)));
  submit(call, [=](dp_cuda_stream *in, cudaStream_t) { *sizes = *in; });
}

void fail(dp_cuda_call *call) {
  submit(call, [](dp_cuda_stream *, cudaStream_t) { cudaSetDevice(7); });
}

void library_double(int *data, int length, void *stream) {
  scale_and_add<<<1, 32, 0, static_cast<cudaStream_t>(stream)>>>(data, length,
                                                                 2, 0);
}
