//===- work.c - What a launcher submits, from its launches to its end -----===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Work puts its copies and kernels in a stream, and waits for nothing. So once
// its stream's memory exists, a kernel costs one CUDA call, and a synchronous
// one a second for the wait.

#include "cuda/work.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct upload {
  struct upload *next;
  dp_address to, from;
  size_t bytes;
  char kept[];
} upload;

/// Scratch memory that does not fit the stream's.
typedef struct scratch {
  struct scratch *next;
  dp_address memory;
} scratch;

/// The stream's scratch memory starts with the count of dp_cuda_arrivals.
enum { SCRATCH_ALIGNMENT = 256 };

struct dp_gpu_work {
  dp_job job;
  dp_node started; ///< Among `unfinished`, in the order of starting.
  dp_work_order order;
  const dp_device *device;
  dp_stream *stream;
  const char *where;
  void (*start)(dp_cuda_stream *, void *);
  unsigned needs;
  bool may_block;
  dp_bindings *bindings;
  upload *uploads;
  scratch *scratches;
  size_t scratch_bytes; ///< What it has taken of the stream's.
  _Alignas(64) char data[];
};

static dp_gpu_work *work_of(dp_cuda_stream *stream) {
  return (dp_gpu_work *)((char *)stream - offsetof(dp_gpu_work, order.sizes));
}

//--- Faults -------------------------------------------------------------------

static dp_mutex unfinished_lock;
static dp_tree unfinished;
static uint64_t starts;

static dp_gpu_work *unfinished_from(uint64_t key) {
  return DP_OWNER(dp_gpu_work, started, dp_tree_at_or_above(&unfinished, key));
}

enum { ILLEGAL_ADDRESS = 700 };

/// Whether the status is one of those that a kernel leaves for good.
static bool is_fault(int status) {
  enum { TIMEOUT = 702, ASSERTION = 710, BAD_STACK = 714, FAILURE = 719 };
  return status == ILLEGAL_ADDRESS || status == TIMEOUT ||
         status == ASSERTION || (BAD_STACK <= status && status <= FAILURE);
}

void dp_blame_kernels(int status) {
  if (!is_fault(status))
    return;
  dp_mutex_lock(&unfinished_lock);
  const dp_gpu_work *first = unfinished_from(0);
  if (!first) {
    dp_mutex_unlock(&unfinished_lock);
    return;
  }
  const char *named[8] = {first->where};
  size_t count = 1;
  char others[1024] = "";
  for (const dp_gpu_work *it = first; it && count <= DP_LENGTH(named);
       it = unfinished_from(it->started.key + 1)) {
    size_t at = 0, length = strlen(others);
    while (at < count && strcmp(named[at], it->where) != 0)
      at++;
    if (at < count)
      continue;
    bool fits = count++ < DP_LENGTH(named);
    if (fits)
      named[at] = it->where;
    snprintf(others + length, sizeof others - length, " or %s",
             fits ? it->where : "a later one");
  }
  const char *text = dp_gpu.api->cudaGetErrorString(status);
  if (count > 1)
    dp_stop(first->where,
            "a kernel of this directive%s failed: %s (CUDA error %d); "
            "CUDA_LAUNCH_BLOCKING=1 shows which",
            others, text, status);
  if (*first->order.strays.text && status == ILLEGAL_ADDRESS)
    dp_stop(first->where, "a kernel has used an illegal address; %s",
            first->order.strays.text);
  dp_stop(first->where, "a kernel failed: %s (CUDA error %d)", text, status);
}

//--- What the launcher's code calls -------------------------------------------

static bool is_snapshot(const dp_read_places *reads, dp_address address) {
  for (unsigned i = 0; i < reads->count; i++)
    if (reads->snapshots[i] == address)
      return true;
  return false;
}

void dp_cuda_read(dp_cuda_stream *stream, void *to, dp_address from,
                  dp_size bytes) {
  dp_gpu_work *work = work_of(stream);
  if (is_snapshot(&work->order.reads, from) ||
      (!dp_gpu_allocation_at(from).bytes &&
       dp_gpu_memory_type(from) == DP_UNREGISTERED)) {
    // Only a queued kernel with pageable access could be yet to write it.
    if (work->job.run && dp_card_of(work->device)->pageable &&
        !is_snapshot(&work->order.reads, from))
      dp_stream_finish(work->stream);
    memcpy(to, (const void *)from, bytes);
  } else {
    dp_stream_fetch(work->stream, DP_COPY_ANY, to, from, bytes);
  }
}

static dp_address checked(const dp_gpu_work *work, dp_address memory,
                          size_t bytes) {
  if (!memory)
    dp_stop(work->where, "the device has no room for %zu bytes of private data",
            bytes);
  return memory;
}

unsigned *dp_cuda_arrivals(dp_cuda_stream *stream) {
  dp_gpu_work *work = work_of(stream);
  return (unsigned *)checked(work, dp_stream_scratch(work->stream),
                             DP_STREAM_SCRATCH);
}

void *dp_cuda_scratch(dp_cuda_stream *stream, dp_size bytes) {
  dp_gpu_work *work = work_of(stream);
  size_t start = SCRATCH_ALIGNMENT + work->scratch_bytes;
  if (bytes <= DP_STREAM_SCRATCH - start) {
    work->scratch_bytes += bytes + -bytes % SCRATCH_ALIGNMENT;
    return (char *)dp_cuda_arrivals(stream) + start;
  }
  scratch *made = dp_reallocate(NULL, sizeof *made);
  *made = (scratch){work->scratches,
                    checked(work, dp_gpu_allocate(work->device, bytes), bytes)};
  work->scratches = made;
  return (void *)made->memory;
}

void dp_cuda_check(dp_cuda_stream *stream, int status) {
  dp_set_location(work_of(stream)->where);
  dp_gpu_require("a kernel's launch", status);
}

void dp_cuda_launched(dp_cuda_stream *stream) {
  dp_cuda_check(stream, dp_gpu.api->cudaGetLastError());
}

//--- Limits -------------------------------------------------------------------

/// Raises one of CUDA's limits, unless the program has set a higher one. CUDA
/// refuses if one of the program's own kernels has used that memory already.
static void raise_limit(int limit, size_t wanted) {
  size_t now = 0;
  DP_CUDA(cudaDeviceGetLimit, &now, limit);
  if (now < wanted && dp_gpu.api->cudaDeviceSetLimit(limit, wanted) != 0)
    dp_gpu.api->cudaGetLastError();
}

static void meet_needs(const dp_device *device, unsigned needs) {
  enum { STACK_LIMIT, OUTPUT_LIMIT, HEAP_LIMIT };
  enum { STACK_BYTES = 8192, OUTPUT_BYTES = 128 << 20, HEAP_PART = 16 };
  static dp_mutex lock;
  static unsigned all_met[DP_MOST_DEVICES];
  if (needs & DP_CUDA_IMPORTS && needs & DP_CUDA_RECURSIVE_EXPORT)
    needs |= DP_CUDA_STACK;
  needs &= DP_CUDA_HEAP | DP_CUDA_STACK | DP_CUDA_OUTPUT;
  if (!needs)
    return;
  dp_mutex_lock(&lock);
  unsigned unmet = needs & ~all_met[device->number];
  if (unmet & DP_CUDA_HEAP)
    raise_limit(HEAP_LIMIT, dp_card_of(device)->capacity / HEAP_PART);
  if (unmet & DP_CUDA_STACK)
    raise_limit(STACK_LIMIT, STACK_BYTES);
  // What a launch prints beyond this buffer overwrites its earlier output.
  if (unmet & DP_CUDA_OUTPUT)
    raise_limit(OUTPUT_LIMIT, OUTPUT_BYTES);
  all_met[device->number] |= needs;
  dp_mutex_unlock(&lock);
}

//--- The life of the work -----------------------------------------------------

dp_gpu_work *dp_work_make(const dp_offload *on, const dp_work_order *order,
                          void (*start)(dp_cuda_stream *, void *),
                          const void *data, size_t bytes, unsigned needs) {
  dp_gpu_work *made = dp_allocate(sizeof *made + bytes);
  made->order = *order;
  made->device = on->dp_memory;
  made->where = on->dp_where;
  made->start = start;
  made->needs = needs;
  made->may_block = order->reads.has_others;
  made->bindings = dp_bindings_make(on);
  if (bytes)
    memcpy(made->data, data, bytes);
  return made;
}

void dp_work_upload(dp_gpu_work *work, dp_address to, dp_address from,
                    size_t bytes, bool is_kept) {
  upload *made = dp_reallocate(NULL, sizeof *made + (is_kept ? bytes : 0));
  if (is_kept)
    from = (dp_address)memcpy(made->kept, (const void *)from, bytes);
  made->next = work->uploads;
  made->to = to, made->from = from, made->bytes = bytes;
  work->uploads = made;
  work->may_block |= bytes > DP_QUICK_UPLOAD;
}

void dp_work_start(dp_gpu_work *work, dp_stream *stream) {
  dp_set_location(work->where);
  DP_WITH_GPU(work->device);
  meet_needs(work->device, work->needs | dp_gpu_needs());
  work->stream = stream;
  work->order.sizes.dp_handle = stream->handle;
  dp_bindings_apply(work->bindings, stream->handle);
  for (const upload *it = work->uploads; it; it = it->next)
    dp_stream_copy(stream, DP_COPY_IN, it->to, it->from, it->bytes);
  // An error that the program has left behind is not this directive's.
  if (!(work->needs & DP_CUDA_CHECKS_STATUS))
    dp_gpu.api->cudaGetLastError();
  dp_mutex_lock(&unfinished_lock);
  dp_tree_insert(&unfinished, &work->started, starts++);
  dp_mutex_unlock(&unfinished_lock);
  const char *strays = work->order.strays.text;
  dp_simulator_set_hint(*strays ? strays : NULL);
  work->start(&work->order.sizes, work->data);
  dp_simulator_set_hint(NULL);
}

static void end_work(dp_job *job) {
  dp_gpu_work *work = (dp_gpu_work *)job;
  dp_mutex_lock(&unfinished_lock);
  dp_tree_remove(&unfinished, &work->started);
  dp_mutex_unlock(&unfinished_lock);
  for (scratch *it = work->scratches, *next; it; it = next) {
    next = it->next;
    dp_gpu_release(it->memory);
    free(it);
  }
  for (upload *it = work->uploads, *next; it; it = next) {
    next = it->next;
    free(it);
  }
}

void dp_work_finish(dp_gpu_work *work) {
  dp_stream_finish(work->stream);
  end_work(&work->job);
  free(work);
}

static void start_queued(dp_job *job) {
  dp_finish_exported_streams();
  dp_work_start((dp_gpu_work *)job, job->stream);
}

static bool launches_block;

static void read_environment(void) {
  const char *value = getenv("CUDA_LAUNCH_BLOCKING");
  launches_block = value && strcmp(value, "1") == 0;
}

void dp_work_queue(dp_gpu_work *work, dp_index queue) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, read_environment);
  dp_queue_await_room();
  dp_queue_stream(queue, &work->job,
                  (dp_streamed){.device = work->device,
                                .run = start_queued,
                                .end = end_work,
                                .may_block = work->may_block});
  if (launches_block)
    dp_queue_wait(DP_SYNC, queue);
}
