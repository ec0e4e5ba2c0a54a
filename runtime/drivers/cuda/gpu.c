//===- gpu.c - CUDA's errors, and the dp_driver ---------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "cuda/gpu.h"

#include "cuda/work.h"
#include "device/gang.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void dp_gpu_require(const char *what, int status) {
  if (!status)
    return;
  dp_blame_kernels(status);
  dp_stop(dp_location(), "%s failed: %s (CUDA error %d)", what,
          dp_gpu.api->cudaGetErrorString(status), status);
}

void dp_gpu_check(const char *what, int status) {
  enum { RUNTIME_UNLOADING = 4 };
  static atomic_flag warned = ATOMIC_FLAG_INIT;
  if (status != RUNTIME_UNLOADING) {
    dp_gpu_require(what, status);
    return;
  }
  // A global's destructor must not turn a finished run into a crash. Relaxed:
  // the flag guards no data.
  if (!atomic_flag_test_and_set_explicit(&warned, memory_order_relaxed))
    dp_warn("%s: %s does nothing, since CUDA has shut down at exit",
            dp_location(), what);
}

int dp_gpu_memory_type(dp_address address) {
  // cudaPointerAttributes starts with the type.
  _Alignas(void *) int attributes[64] = {0};
  DP_CUDA(cudaPointerGetAttributes, attributes, (const void *)address);
  return attributes[0];
}

bool dp_gpu_reaches(const dp_device *device, dp_address address) {
  // A pointer may be just past its array.
  return !address || dp_heap_holds(address) || dp_heap_holds(address - 1) ||
         dp_card_of(device)->pageable || dp_gpu_allocation_at(address).bytes ||
         dp_gpu_memory_type(address) != DP_UNREGISTERED ||
         dp_gpu_allocation_at(address - 1).bytes;
}

typedef struct description {
  /// Room for any version's cudaDeviceProp, which starts with the name.
  _Alignas(16) char properties[4096];
  char driver[32];
} description;

static const char *describe(const dp_device *device,
                            acc_device_property_t property) {
  static dp_mutex lock;
  static description *known[DP_MOST_DEVICES];
  dp_mutex_lock(&lock);
  description *own = known[device->number];
  if (!own) {
    int version = 0;
    own = known[device->number] = dp_allocate(sizeof *own);
    DP_CUDA(cudaGetDeviceProperties, own->properties, device->number);
    DP_CUDA(cudaDriverGetVersion, &version);
    snprintf(own->driver, sizeof own->driver, "CUDA %d.%d", version / 1000,
             version % 1000 / 10);
  }
  dp_mutex_unlock(&lock);
  if (property == acc_property_name)
    return own->properties;
  if (property == acc_property_vendor)
    return "NVIDIA";
  return property == acc_property_driver ? own->driver : NULL;
}

//--- The driver ---------------------------------------------------------------

static dp_address allocate(const dp_device *device, size_t bytes) {
  dp_address memory = dp_gpu_allocate(dp_gpu.managed ? NULL : device, bytes);
  if (!memory) {
    // Work that nobody has waited for may keep memory from being freed.
    dp_finish_streams();
    memory = dp_gpu_allocate(dp_gpu.managed ? NULL : device, bytes);
  }
  if (memory && dp_gpu.managed)
    dp_prefetch(device, DP_TO_DEVICE, (dp_span){memory, bytes});
  return memory;
}

static size_t capacity(const dp_device *device) {
  return dp_card_of(device)->capacity;
}

static void fill(const dp_device *device, dp_address to, int byte,
                 size_t bytes) {
  DP_WITH_GPU(device);
  dp_stream *stream = dp_stream_take(device);
  DP_CUDA(cudaMemsetAsync, (void *)to, byte, bytes, stream->handle);
  dp_stream_finish(stream);
  dp_stream_close(stream);
}

/// Data that comes back unchanged may be in read-only memory.
static void copy_out(dp_stream *stream, void *to, dp_address from,
                     size_t bytes) {
  char small[256];
  if (bytes > sizeof small && dp_is_writable(to)) {
    dp_stream_fetch(stream, DP_COPY_OUT, to, from, bytes);
    return;
  }
  char *held = bytes <= sizeof small ? small : dp_reallocate(NULL, bytes);
  memcpy(held, to, bytes);
  dp_stream_fetch(stream, DP_COPY_OUT, held, from, bytes);
  if (memcmp(to, held, bytes) != 0)
    memcpy(to, held, bytes);
  if (held != small)
    free(held);
}

static void copy(const dp_device *device, dp_direction direction, dp_address to,
                 dp_address from, size_t bytes) {
  dp_stream *stream = dp_stream_take(device);
  if (direction == DP_TO_HOST) {
    copy_out(stream, (void *)to, from, bytes);
  } else {
    dp_stream_copy(stream, dp_copy_kind(direction), to, from, bytes);
    dp_stream_finish(stream);
  }
  dp_stream_close(stream);
}

/// A region that has no kernel.
static void run(const dp_kernel *kernel) {
  dp_finish_target_tasks(kernel->device);
  dp_finish_library_work(kernel->device);
  if (kernel->mirror)
    dp_run_mirrored(kernel);
  else
    dp_run_gangs(kernel);
}

static const dp_driver driver = {
    .allocate = allocate,
    .release = dp_gpu_release,
    .capacity = capacity,
    .fill = fill,
    .copy = copy,
    .run = run,
    .describe = describe,
    .is_linked = dp_gpu_is_linked,
    .start = dp_gpu_start,
    .reaches = dp_gpu_reaches,
    .count = dp_gpu_count,
    .native_choice = dp_gpu_current,
    .choose_natively = dp_gpu_choose,
    .is_queue_exported = dp_stream_is_exported,
    .finish_exported_queues = dp_finish_exported_streams,
    .note_exported_address = dp_note_exported_address,
    .finish_library_work = dp_finish_library_work};

dp_device dp_cuda_device = {.name = "cuda",
                            .noun = "GPU",
                            .type = acc_device_nvidia,
                            .driver = &driver};
