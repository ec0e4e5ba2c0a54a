//===- stream.c - The pool of streams, and exported streams ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A queue has a stream from the pool for as long as it has work, and so has
// each synchronous operation. All are blocking streams, and so come after
// whatever a library has put in the default one.
//
// A stream is exported when the program asks for it. The program adds work to
// that stream directly, so the runtime cannot defer the queue's work.
// Directives on such a queue are synchronous, and come after that stream's
// work.

#include "cuda/gpu.h"

#include "device/queue.h"

#include <stdlib.h>
#include <string.h>

/// The start of a stream's pinned memory is for dp_stream_fetch.
enum { FETCHED_BYTES = 4 << 10, PINNED_BYTES = 32 << 10 };

typedef struct exported_stream {
  dp_node queue;
  void *handle;
} exported_stream;

static dp_mutex idle_lock;
static dp_stream *idle[DP_MOST_DEVICES];

static dp_mutex exported_lock;
static dp_tree exported;
/// Saves taking the lock. Relaxed: the lock guards the tree.
static atomic_bool any_exported;

static bool is_any_exported(void) {
  return atomic_load_explicit(&any_exported, memory_order_relaxed);
}

void dp_finish_exported_streams(void) {
  if (!is_any_exported() || dp_is_shut_down(&dp_cuda_device))
    return;
  dp_mutex_lock(&exported_lock);
  for (dp_node *node = dp_tree_at_or_above(&exported, 0); node;
       node = dp_tree_at_or_above(&exported, node->key + 1))
    DP_CUDA(cudaStreamSynchronize,
            DP_OWNER(exported_stream, queue, node)->handle);
  dp_mutex_unlock(&exported_lock);
}

//--- The pool -----------------------------------------------------------------

static dp_stream *take_idle(const dp_device *device) {
  dp_mutex_lock(&idle_lock);
  dp_stream *stream = idle[device->number];
  if (stream)
    idle[device->number] = stream->next_idle;
  dp_mutex_unlock(&idle_lock);
  if (!stream) {
    DP_WITH_GPU(device);
    stream = dp_allocate(sizeof *stream);
    stream->device = device;
    DP_CUDA(cudaStreamCreate, &stream->handle);
  }
  stream->pinned_bytes = 0;
  return stream;
}

dp_stream *dp_stream_open(const dp_device *device) {
  dp_finish_exported_streams();
  return take_idle(device);
}

dp_stream *dp_stream_take(const dp_device *device) {
  // Those tasks may be yet to fill or use a copy that is already present.
  dp_finish_target_tasks(device);
  return dp_stream_open(device);
}

void dp_stream_close(dp_stream *stream) {
  dp_mutex_lock(&idle_lock);
  stream->next_idle = idle[stream->device->number];
  idle[stream->device->number] = stream;
  dp_mutex_unlock(&idle_lock);
}

//--- A stream's memory --------------------------------------------------------

static char *pinned_of(dp_stream *stream) {
  if (dp_is_shut_down(stream->device) || !dp_gpu.api->cudaMallocHost)
    return NULL;
  if (!stream->pinned) {
    DP_WITH_GPU(stream->device);
    void *memory;
    if (dp_gpu.api->cudaMallocHost(&memory, PINNED_BYTES) == 0)
      stream->pinned = memory;
    else
      dp_gpu.api->cudaGetLastError();
  }
  return stream->pinned;
}

dp_address dp_stream_pinned(dp_stream *stream, size_t bytes) {
  size_t start = FETCHED_BYTES + stream->pinned_bytes;
  char *pinned = bytes <= PINNED_BYTES - start ? pinned_of(stream) : NULL;
  if (!pinned)
    return 0;
  stream->pinned_bytes += bytes + -bytes % DP_OWN_LINES;
  return (dp_address)pinned + start;
}

dp_address dp_stream_scratch(dp_stream *stream) {
  if (stream->scratch)
    return stream->scratch;
  stream->scratch = dp_gpu_allocate(stream->device, DP_STREAM_SCRATCH);
  if (stream->scratch)
    DP_CUDA(cudaMemsetAsync, (void *)stream->scratch, 0, sizeof(unsigned),
            stream->handle);
  return stream->scratch;
}

//--- Work in a stream ---------------------------------------------------------

void dp_stream_finish(dp_stream *stream) {
  DP_WITH_GPU(stream->device);
  DP_CUDA(cudaStreamSynchronize, stream->handle);
}

static bool is_finished(dp_stream *stream) {
  enum { NOT_READY = 600 };
  DP_WITH_GPU(stream->device);
  int status = dp_gpu.api->cudaStreamQuery(stream->handle);
  if (status != NOT_READY)
    dp_gpu_check("cudaStreamQuery", status);
  return status != NOT_READY;
}

/// The queues' lock guards the event. A wait is for its latest recording, so
/// one event serves for all.
static void follow(dp_stream *stream, dp_stream *awaited) {
  enum { DISABLE_TIMING = 2 };
  DP_WITH_GPU(stream->device);
  if (!awaited->event)
    DP_CUDA(cudaEventCreateWithFlags, &awaited->event, DISABLE_TIMING);
  DP_CUDA(cudaEventRecord, awaited->event, awaited->handle);
  DP_CUDA(cudaStreamWaitEvent, stream->handle, awaited->event, 0);
}

void dp_stream_copy(dp_stream *stream, int kind, dp_address to, dp_address from,
                    size_t bytes) {
  DP_WITH_GPU(stream->device);
  int status = dp_gpu.api->cudaMemcpyAsync((void *)to, (const void *)from,
                                           bytes, kind, stream->handle);
  (kind == DP_COPY_IN ? dp_gpu_check : dp_gpu_require)("cudaMemcpyAsync",
                                                       status);
}

// A copy to pageable memory waits for the GPU too, and is slower.
void dp_stream_fetch(dp_stream *stream, int kind, void *to, dp_address from,
                     size_t bytes) {
  char *pinned = bytes <= FETCHED_BYTES ? pinned_of(stream) : NULL;
  dp_stream_copy(stream, kind, (dp_address)(pinned ? pinned : to), from, bytes);
  dp_stream_finish(stream);
  if (pinned)
    memcpy(to, pinned, bytes);
}

/// CUDA may read and write pageable memory during the call, and wait for the
/// stream to do so. That will do for a small source that no kernel can write.
static bool can_copy(const dp_device *device, dp_direction direction,
                     dp_address host, size_t bytes) {
  return direction == DP_WITHIN_DEVICE || dp_heap_holds(host) ||
         (direction == DP_TO_DEVICE && bytes <= DP_QUICK_UPLOAD &&
          !dp_card_of(device)->pageable) ||
         dp_gpu_memory_type(host) != DP_UNREGISTERED;
}

static void copy(dp_stream *stream, dp_direction direction, dp_address to,
                 dp_address from, size_t bytes) {
  dp_finish_exported_streams();
  dp_stream_copy(stream, dp_copy_kind(direction), to, from, bytes);
}

const dp_stream_hooks dp_cuda_stream_hooks = {.open = take_idle,
                                              .close = dp_stream_close,
                                              .finish = dp_stream_finish,
                                              .is_finished = is_finished,
                                              .follow = follow,
                                              .can_copy = can_copy,
                                              .copy = copy};

//--- Exported streams ---------------------------------------------------------

bool dp_stream_is_exported(dp_index queue) {
  if (!is_any_exported())
    return false;
  dp_mutex_lock(&exported_lock);
  bool found = dp_tree_at(&exported, (uint64_t)queue);
  dp_mutex_unlock(&exported_lock);
  return found;
}

static bool is_on_gpu(void) {
  return dp_is_gpu(dp_acc_device_of(acc_device_current));
}

/// Gives a queue's stream, after setting it to `*chosen` if that is given.
static void *export_stream(const char *where, int argument,
                           void *const *chosen) {
  if (!is_on_gpu())
    return NULL;
  dp_index queue = dp_acc_queue(where, argument);
  if (queue == DP_SYNC)
    return NULL;
  dp_set_location(where);
  DP_WITH_GPU(dp_acc_device_of(acc_device_current));
  if (chosen || !dp_stream_is_exported(queue))
    dp_acc_wait_for(DP_SYNC, queue);
  dp_mutex_lock(&exported_lock);
  exported_stream *stream =
      DP_OWNER(exported_stream, queue, dp_tree_at(&exported, (uint64_t)queue));
  if (!stream) {
    stream = dp_allocate(sizeof *stream);
    dp_tree_insert(&exported, &stream->queue, (uint64_t)queue);
    if (!chosen)
      DP_CUDA(cudaStreamCreate, &stream->handle);
  }
  if (chosen)
    stream->handle = *chosen;
  void *handle = stream->handle;
  atomic_store_explicit(&any_exported, true, memory_order_relaxed);
  dp_mutex_unlock(&exported_lock);
  return handle;
}

void *acc_get_cuda_stream(int queue) {
  return export_stream(__func__, queue, NULL);
}

int acc_set_cuda_stream(int queue, void *stream) {
  export_stream(__func__, queue, &stream);
  return is_on_gpu() && dp_acc_queue(__func__, queue) != DP_SYNC;
}
