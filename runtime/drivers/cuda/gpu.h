//===- gpu.h - The CUDA device --------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//   call.c       a launcher's run: addresses and staging
//   work.c       what a launcher submits, from its launches to its end
//   plain.h      parallel loops that name no device
//   globals.c    the kernels' pointers to declared variables and locks
//   mirror.c     regions that run on the CPU with the device's mapped memory
//   heap.c       the managed heap, which link/ sends malloc and new to
//   shared.c     data clauses on that heap
//   memory.c     allocations, kept for use again
//   stream.c     streams, the runtime's and those that the program holds
//   start.c      which GPUs can be used, and which is current
//   simulator.c  what the simulator is told, if it is there
//   gpu.c        checks, and the dp_driver

#ifndef DP_CUDA_GPU_H
#define DP_CUDA_GPU_H

#include "cuda/build.h"
#include "depragma/rt/cuda.h"
#include "device/piece.h"

typedef struct dp_span {
  dp_address begin;
  size_t bytes;
} dp_span;

static inline bool dp_span_holds(dp_span span, dp_address address) {
  return address - span.begin < span.bytes;
}

//--- start.c ------------------------------------------------------------------

/// What holds for the whole process. Constant once a GPU has started. The facts
/// that kernels are compiled with are in <depragma/cuda/hardware.cuh>.
typedef struct dp_gpu_facts {
  const dp_cuda_build *api;
  int version;     ///< Of libcudart, such as 13000.
  size_t capacity; ///< Of the first GPU that started.
  /// The present table's copies are managed memory.
  bool managed;
  /// The host may touch managed memory while a kernel runs.
  bool concurrent;
} dp_gpu_facts;

extern dp_gpu_facts dp_gpu;

/// What CUDA reports of one GPU. Constant once that has started.
typedef struct dp_card {
  int multiprocessors;
  size_t capacity;
  bool pageable; ///< Kernels can reach all of the host's memory.
} dp_card;

const dp_card *dp_card_of(const dp_device *device);

/// The hooks `is_linked`, `start`, `count`, `native_choice`, `choose_natively`.
bool dp_gpu_is_linked(void);
const char *dp_gpu_start(dp_device *device);
int dp_gpu_count(void);
int dp_gpu_current(void);
void dp_gpu_choose(const dp_device *device);

/// Makes a GPU the thread's current one, and gives the value for dp_gpu_leave.
int dp_gpu_enter(const dp_device *device);
void dp_gpu_leave(const int *before);
/// Makes a GPU current for the rest of the block.
#define DP_WITH_GPU(device)                                                    \
  __attribute__((cleanup(dp_gpu_leave), unused)) const int gpu_before =        \
      dp_gpu_enter(device)

/// All that the program's companions need of a GPU, such as DP_CUDA_HEAP.
unsigned dp_gpu_needs(void);
/// Loads the companions that came after a GPU had started. Gives whether it can
/// run them. For one thread at a time.
bool dp_gpu_has_late_kernels(const dp_device *device);

//--- gpu.c --------------------------------------------------------------------

/// GPU 0.
extern dp_device dp_cuda_device;

static inline bool dp_is_gpu(const dp_device *device) {
  return device && device->driver == dp_cuda_device.driver;
}

/// Stops the program at dp_location() unless `status` is cudaSuccess.
void dp_gpu_require(const char *what, int status);
/// The same for a call that gives the host no result. That one may also find
/// CUDA shut down at exit.
void dp_gpu_check(const char *what, int status);
#define DP_CUDA(name, ...) dp_gpu_check(#name, dp_gpu.api->name(__VA_ARGS__))

/// Values of cudaMemcpyKind.
enum { DP_COPY_IN = 1, DP_COPY_OUT, DP_COPY_WITHIN, DP_COPY_ANY };

static inline int dp_copy_kind(dp_direction direction) {
  return direction == DP_TO_DEVICE ? DP_COPY_IN
         : direction == DP_TO_HOST ? DP_COPY_OUT
                                   : DP_COPY_WITHIN;
}

/// CUDA takes up to this much from pageable memory without waiting for the GPU.
enum { DP_QUICK_UPLOAD = 64 << 10 };

/// cudaMemoryType, for any address.
enum { DP_UNREGISTERED, DP_PINNED, DP_DEVICE_MEMORY, DP_MANAGED_MEMORY };
int dp_gpu_memory_type(dp_address address);
/// The hook `reaches`.
bool dp_gpu_reaches(const dp_device *device, dp_address address);

//--- stream.c -----------------------------------------------------------------

/// A CUDA stream, with the memory that its work uses in turn.
typedef struct dp_stream {
  void *handle;
  const dp_device *device;
  struct dp_stream *next_idle;
  // Each of these is made when it is first needed.
  void *event;
  dp_address scratch;
  char *pinned;
  size_t pinned_bytes; ///< What dp_stream_pinned has given out.
} dp_stream;

extern const dp_stream_hooks dp_cuda_stream_hooks;

/// A stream for the caller alone, whose work comes after that of libraries.
dp_stream *dp_stream_open(const dp_device *device);
void dp_stream_close(dp_stream *stream);
/// dp_stream_open for a synchronous copy or kernel.
dp_stream *dp_stream_take(const dp_device *device);
void dp_stream_finish(dp_stream *stream);
/// Starts a copy. `kind` is a cudaMemcpyKind.
void dp_stream_copy(dp_stream *stream, int kind, dp_address to, dp_address from,
                    size_t bytes);
/// Copies to the host, and waits for the stream.
void dp_stream_fetch(dp_stream *stream, int kind, void *to, dp_address from,
                     size_t bytes);

/// Host memory that kernels can use, until the stream is closed. It is aligned
/// to DP_OWN_LINES. Gives 0 if the stream has too little left.
dp_address dp_stream_pinned(dp_stream *stream, size_t bytes);
enum { DP_STREAM_SCRATCH = 256 << 10 };
/// That many bytes of the GPU's memory, or 0. At first, they begin with a word
/// that is 0.
dp_address dp_stream_scratch(dp_stream *stream);

/// Whether the program has a queue's stream, and may put work there itself.
bool dp_stream_is_exported(dp_index queue);
/// Waits for the work in the streams that the program holds.
void dp_finish_exported_streams(void);

//--- memory.c -----------------------------------------------------------------

/// Memory of one GPU, or managed memory if that is null. Aligned to 256. Gives
/// 0 if there is no room.
dp_address dp_gpu_allocate(const dp_device *device, size_t bytes);
void dp_gpu_release(dp_address memory);
/// The allocation that holds an address. It is empty if there is none.
dp_span dp_gpu_allocation_at(dp_address address);

//--- heap.c -------------------------------------------------------------------

/// Whether malloc gives managed memory now. Starts the GPU if it may.
bool dp_heap_is_open(void);
bool dp_heap_holds(dp_address address);
/// The block that holds an address, in use or not. It is empty if none does.
dp_span dp_heap_block(dp_address address);
/// A block of up to this size borders only on others of its size.
enum { DP_SMALL_BLOCK = 4096 };
/// Marks the large object that holds an address as prefetched to the GPU. Gives
/// the object, or an empty span if there is none or it was marked already.
dp_span dp_heap_mark_prefetched(dp_address address);
/// Clears that mark, once the object has been prefetched to the host.
void dp_heap_unmark_prefetched(dp_address address);
/// Whether the thread computes as it did when `main` began.
bool dp_has_first_float_mode(void);
/// Whether the program has threads other than the runtime's.
bool dp_heap_has_threads(void);

//--- shared.c -----------------------------------------------------------------

/// Starts to migrate managed memory, if the range is worth a CUDA call.
void dp_prefetch(const dp_device *device, dp_direction direction,
                 dp_span range);
/// Prefetches the object that a kernel's pointer leads to, unless that has been
/// done.
void dp_prefetch_object(const dp_device *device, dp_address address);
extern const dp_shared_heap_hooks dp_managed_heap_hooks;

/// The hooks `note_exported_address` and `finish_library_work`.
void dp_note_exported_address(void);
void dp_finish_library_work(const dp_device *device);

//--- simulator.c --------------------------------------------------------------

/// The simulator reports a kernel that goes to the host's side of such data.
void dp_simulator_note_copy(dp_address begin, size_t bytes, bool has_copy);
/// It adds the text to a report that this thread's kernel reaches host memory.
void dp_simulator_set_hint(const char *text);

//--- globals.c ----------------------------------------------------------------

/// The values that the kernels' pointers to globals need for one launch.
typedef struct dp_bindings dp_bindings;
/// Null if the program has no such pointers.
dp_bindings *dp_bindings_make(const dp_offload *on);
/// Sets the pointers, and frees the values.
void dp_bindings_apply(dp_bindings *bindings, void *stream);

//--- mirror.c -----------------------------------------------------------------

extern const dp_mirror_hooks dp_cuda_mirror_hooks;
/// Drops the mirror that this thread has begun, when a kernel runs after all.
void dp_mirror_discard(void);
void dp_run_mirrored(const dp_kernel *kernel);

#endif
