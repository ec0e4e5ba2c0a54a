//===- build.h - Between a CUDA build's link and the runtime --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The runtime builds and loads with no toolkit. A program that is linked for
// CUDA has the objects in link/, which hand it libcudart's functions. Those
// are restated here, as CUDA 12 and 13 have them.

#ifndef DP_CUDA_BUILD_H
#define DP_CUDA_BUILD_H

#include "depragma/rt/base.h"

#include <stdbool.h>
#include <stddef.h>

/// Each gives a cudaError_t. Streams are `void *`, and enumerations `int`.
// clang-format off
#define DP_CUDA_FUNCTIONS(X)                                                   \
  X(cudaDeviceGetAttribute, (int *, int, int))                                 \
  X(cudaDeviceGetLimit, (size_t *, int))                                       \
  X(cudaDeviceSetLimit, (int, size_t))                                         \
  X(cudaDriverGetVersion, (int *))                                             \
  X(cudaFree, (void *))                                                        \
  X(cudaGetDeviceCount, (int *))                                               \
  X(cudaGetDeviceProperties, (void *, int))                                    \
  X(cudaGetLastError, (void))                                                  \
  X(cudaMalloc, (void **, size_t))                                             \
  X(cudaMallocManaged, (void **, size_t, unsigned))                            \
  X(cudaMemGetInfo, (size_t *, size_t *))                                      \
  X(cudaMemcpyAsync, (void *, const void *, size_t, int, void *))              \
  X(cudaMemcpyToSymbolAsync,                                                   \
    (const void *, const void *, size_t, size_t, int, void *))                 \
  X(cudaMemsetAsync, (void *, int, size_t, void *))                            \
  X(cudaPointerGetAttributes, (void *, const void *))                          \
  X(cudaRuntimeGetVersion, (int *))                                            \
  X(cudaStreamCreate, (void **))                                               \
  X(cudaStreamSynchronize, (void *))
#define DP_CUDA_STREAM_FUNCTIONS(X)                                            \
  X(cudaEventCreateWithFlags, (void **, unsigned))                             \
  X(cudaEventRecord, (void *, void *))                                         \
  X(cudaMallocHost, (void **, size_t))                                         \
  X(cudaStreamQuery, (void *))                                                 \
  X(cudaStreamWaitEvent, (void *, void *, unsigned))
// clang-format on

typedef struct dp_cuda_build {
#define DP_FIELD(name, parameters) int(*name) parameters;
  DP_CUDA_FUNCTIONS(DP_FIELD)
  const char *(*cudaGetErrorString)(int);
  /// Its parameters depend on the version.
  void (*cudaMemPrefetchAsync)(void);
  /// The `free` that knows the managed heap, or null for mapped memory.
  void (*heap_free)(void *);

  // A program that defines no dp_cuda_linked_bytes lacks the rest. It then uses
  // one GPU, and its clauses copy nothing that is in the managed heap.
  bool copies_heap;
  int (*cudaGetDevice)(int *);
  int (*cudaSetDevice)(int);

  // A program whose table ends here has no queues: `async` is synchronous.
  DP_CUDA_STREAM_FUNCTIONS(DP_FIELD)
#undef DP_FIELD
} dp_cuda_build;

/// The runtime looks for these names, so as to know before any constructor
/// runs.
extern DP_EXPORT const dp_cuda_build dp_cuda_linked;
extern DP_EXPORT const size_t dp_cuda_linked_bytes;
/// Tell the runtime directly, in case the link has hidden those.
DP_API void dp_cuda_announce(const dp_cuda_build *build);
DP_API void dp_cuda_announce_bytes(const dp_cuda_build *build, size_t bytes);

//--- The managed heap ---------------------------------------------------------

/// Says that `main` has begun, so CUDA may be called, and every global has
/// been initialised.
DP_API void dp_heap_open(void);
/// Gives null where the C library must serve instead. `alignment` is a power of
/// two.
DP_API void *dp_heap_allocate(size_t bytes, size_t alignment);
/// The same for the call whose return address is `caller`.
DP_API void *dp_heap_allocate_for(const void *caller, size_t bytes,
                                  size_t alignment);
#define DP_HEAP_ALLOCATE(bytes, alignment)                                     \
  dp_heap_allocate_for(__builtin_return_address(0), bytes, alignment)
/// The next two take any pointer. For one outside the heap they give 0, take no
/// lock and do nothing.
DP_API size_t dp_heap_size(const void *memory);
DP_API bool dp_heap_free(void *memory);
/// Says that the program starts a thread of its own.
DP_API void dp_heap_note_thread(void);

#endif
