//===- transfer.c - Copies, synchronous or queued -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "device/transfer.h"

#include "device/queue.h"

#include <stdlib.h>
#include <string.h>

/// Up to this size, handing a copy to another thread costs more than making it.
enum { SMALL_COPY = 65536 };

typedef struct queued_copy {
  dp_job job;
  const char *where;
  const dp_device *device;
  dp_direction direction;
  dp_address to, from; ///< With no `from`, the source is `value`.
  size_t bytes;
  dp_address value;
} queued_copy;

static void run_copy(dp_job *job) {
  const queued_copy *copy = (queued_copy *)job;
  dp_set_location(copy->where);
  copy->device->driver->copy(copy->device, copy->direction, copy->to,
                             copy->from ? copy->from : (dp_address)&copy->value,
                             copy->bytes);
}

static void send_copy(dp_job *job) {
  const queued_copy *copy = (queued_copy *)job;
  dp_set_location(copy->where);
  copy->device->caps.streams->copy(
      job->stream, copy->direction, copy->to,
      copy->from ? copy->from : (dp_address)&copy->value, copy->bytes);
}

static void start_transfer(const dp_offload *on, queued_copy copy) {
  copy.where = on->dp_where;
  copy.device = dp_device_of(on);
  const dp_stream_hooks *streams = copy.device->caps.streams;
  // A small source is read at once if nothing queued can change it.
  bool is_read_now = on->dp_queue != DP_SYNC &&
                     copy.direction == DP_TO_DEVICE &&
                     copy.bytes <= SMALL_COPY && dp_queue_is_idle(on->dp_queue);
  if (on->dp_queue == DP_SYNC || (is_read_now && !streams)) {
    run_copy(&copy.job);
    return;
  }
  size_t kept = is_read_now && copy.from ? copy.bytes : 0;
  queued_copy *queued = dp_reallocate(NULL, sizeof *queued + kept);
  *queued = copy;
  if (kept)
    queued->from = (dp_address)memcpy(queued + 1, (void *)copy.from, kept);
  if (streams &&
      (kept || !copy.from ||
       streams->can_copy(copy.device, copy.direction,
                         copy.direction == DP_TO_HOST ? copy.to : copy.from,
                         copy.bytes)))
    dp_queue_stream(on->dp_queue, &queued->job,
                    (dp_streamed){.device = copy.device, .run = send_copy});
  else
    dp_queue_submit(on->dp_queue, &queued->job, run_copy);
}

static const char *const direction_names[] = {"to the device", "to the host",
                                              "within the device"};

void dp_transfer(const dp_offload *on, dp_direction direction, void *to,
                 const void *from, size_t bytes) {
  if (bytes == 0 || to == from)
    return;
  if (!to || !from)
    dp_stop(on->dp_where, "cannot copy %s a null pointer", to ? "from" : "to");
  dp_trace(on, "copy %zu bytes %s", bytes, direction_names[direction]);
  start_transfer(on, (queued_copy){.direction = direction,
                                   .to = (dp_address)to,
                                   .from = (dp_address)from,
                                   .bytes = bytes});
}

typedef struct route {
  const dp_offload *on;
  dp_direction direction;
  dp_address shift;
  size_t bytes; ///< Copied so far.
} route;

static void copy_run(route *way, dp_address begin, dp_address end) {
  bool out = way->direction == DP_TO_HOST;
  while (begin < end) {
    const dp_attachment *gap = dp_attachment_in(way->on->dp_memory, begin, end);
    dp_address stop = gap ? gap->node.key : end;
    if (begin < stop) {
      start_transfer(way->on,
                     (queued_copy){.direction = way->direction,
                                   .to = out ? begin : begin + way->shift,
                                   .from = out ? begin + way->shift : begin,
                                   .bytes = stop - begin});
      way->bytes += stop - begin;
    }
    begin = gap ? stop + sizeof(void *) : end;
  }
}

static void copy_rectangle(route *way, dp_address origin,
                           const dp_dimension *shape, unsigned rank) {
  size_t element = shape->dp_element;
  dp_address at = origin + (dp_address)shape->dp_lower * element;
  if (rank == 1 && shape->dp_stride == 1) {
    copy_run(way, at, at + (size_t)shape->dp_length * element);
    return;
  }
  for (dp_index i = 0; i < shape->dp_length; i++) {
    if (rank == 1)
      copy_run(way, at, at + element);
    else
      copy_rectangle(way, at, shape + 1, rank - 1);
    at += (size_t)shape->dp_stride * element;
  }
}

void dp_transfer_piece(const dp_offload *on, dp_direction direction,
                       const dp_piece *piece) {
  DP_ASSERT(dp_entry_holds(piece->entry, piece->begin, piece->end));
  route way = {on, direction, piece->entry->shift, 0};
  if (piece->shape)
    copy_rectangle(&way, piece->base, piece->shape, piece->rank);
  else
    copy_run(&way, piece->begin, piece->end);
  dp_trace(on, "copy '%s' (%zu bytes) %s", piece->name, way.bytes,
           direction_names[direction]);
}

static void set_pointer(const dp_offload *on, const dp_entry *holder,
                        dp_address pointer, dp_address value) {
  DP_ASSERT(dp_entry_holds(holder, pointer, pointer + sizeof value));
  start_transfer(on, (queued_copy){.direction = DP_TO_DEVICE,
                                   .to = pointer + holder->shift,
                                   .bytes = sizeof value,
                                   .value = value});
}

static dp_attachment *attachment_of(const dp_device *device,
                                    const dp_piece *piece) {
  return DP_OWNER(dp_attachment, node,
                  dp_tree_at(&device->attachments, piece->pointer));
}

// OpenACC 3.3, section 2.7.2.
bool dp_attach(const dp_offload *on, const dp_piece *piece) {
  dp_device *device = on->dp_memory;
  const dp_entry *holder =
      dp_table_find(device, piece->pointer, sizeof(void *));
  if (!holder && piece->entry && dp_is_shared(device, piece->pointer))
    device->caps.shared_heap->attach(device, piece->pointer);
  if (!holder || !(piece->entry || piece->shared))
    return false;
  dp_attachment *attached = attachment_of(device, piece);
  if (!attached) {
    attached = dp_reallocate(NULL, sizeof *attached);
    *attached = (dp_attachment){0};
    dp_tree_insert(&device->attachments, &attached->node, piece->pointer);
  }
  dp_address target = piece->base + piece->shift;
  attached->anchor = piece->entry ? piece->entry->begin + piece->shift : 0;
  if (attached->count == 0 || attached->target != target) {
    attached->count = 0;
    attached->target = target;
    set_pointer(on, holder, piece->pointer, target);
  }
  attached->count++;
  return true;
}

void dp_detach(const dp_offload *on, const dp_piece *piece) {
  dp_device *device = on->dp_memory;
  dp_attachment *attached = attachment_of(device, piece);
  DP_ASSERT(!attached || attached->count > 0);
  if (!attached || (--attached->count > 0 && !(piece->kind & DP_FINALIZE)))
    return;
  dp_tree_remove(&device->attachments, &attached->node);
  free(attached);
  // The host's pointer may have changed since the region began.
  set_pointer(on, dp_table_find(device, piece->pointer, sizeof(void *)),
              piece->pointer, dp_read_pointer(piece->pointer));
}

static dp_address host_address(const dp_device *device, const dp_region *region,
                               const dp_piece *pointer, dp_address value) {
  if (pointer->is_held && pointer->base + pointer->shift == value)
    return pointer->base;
  // The base of a section may lie outside it.
  DP_EACH_PIECE(piece, region) {
    if (piece->has_shift && piece->base + piece->shift == value)
      return piece->base;
  }
  const dp_entry *own =
      pointer->attached ? dp_table_resolve(device, pointer->base, true) : NULL;
  dp_address offset = own ? value - own->shift - own->begin : 0;
  size_t bytes = own ? own->end - own->begin : 0;
  if (own && offset <= bytes)
    return value - own->shift;
  const dp_entry *entry = dp_table_at_device(device, value);
  // A pointer may be just past an array.
  if (!entry && value)
    entry = dp_table_at_device(device, value - 1);
  // Or it has left its own section, by at most the section's length.
  if (!entry && own && offset + bytes <= 3 * bytes)
    entry = own;
  return entry ? value - entry->shift : value;
}

void dp_follow_pointer(const dp_offload *on, const dp_region *region,
                       const dp_piece *piece) {
  dp_device *device = on->dp_memory;
  const dp_entry *holder =
      dp_table_find(device, piece->pointer, sizeof(void *));
  if (!holder)
    return;
  dp_address value;
  dp_set_location(on->dp_where);
  device->driver->copy(device, DP_TO_HOST, (dp_address)&value,
                       piece->pointer + holder->shift, sizeof value);
  value = host_address(device, region, piece, value);
  // A pointer that has not changed may be in read-only memory.
  if (value != dp_read_pointer(piece->pointer))
    dp_write_pointer(piece->pointer, value);
  // The pointer's own map is yet to copy it out.
  set_pointer(on, holder, piece->pointer, value);
}
