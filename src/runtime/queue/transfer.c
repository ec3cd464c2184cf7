/* Copies between the host and a buffer, in the current queue. They block, so they hold no lock. */
#include "runtime/queue/transfer.h"

#include "runtime/queue/backlog.h"
#include "runtime/queue/fault_slots.h"
#include "runtime/queue/queue.h"
#include "runtime/queue/recorder.h"
#include "runtime/queue/waiting.h"

static clops_status check_range(const clops_buffer *buffer, size_t offset, const void *data,
                                size_t size) {
  REQUIRE(buffer, "buffer is NULL");
  REQUIRE(data || size == 0, "data is NULL");
  REQUIRE(offset <= buffer->size && size <= buffer->size - offset,
          "%zu bytes at offset %zu do not fit a buffer of %zu", size, offset, buffer->size);
  return check_has_memory("buffer", buffer);
}

typedef struct transfer {
  const clops_queue *queue;
  uint64_t time;
} transfer;

static clops_status begin(clops_buffer *buffer, transfer *begun) {
  clops_context *context = buffer->context;
  os_lock(&context->lock);
  *begun = (transfer){queue_current(context), context->pool.order.now};
  clops_status status = queue_use_buffer(begun->queue, buffer);
  queue_drained(begun->queue);
  os_unlock(&context->lock);
  return status;
}

/* A blocking write may return before the queue has reached it, so it tells the pool nothing. */
clops_status clops_buffer_write(clops_buffer *buffer, size_t offset, const void *data,
                                size_t size) {
  TRY(check_range(buffer, offset, data, size));
  if (size == 0)
    return CLOPS_OK;
  if (recorder_of(buffer->context))
    return thread_recorder->add_upload(thread_recorder, buffer, offset, data, size);
  transfer upload;
  TRY(begin(buffer, &upload));
  attempt writing = {0};
  do
    writing.status = DRIVER(clEnqueueWriteBuffer, upload.queue->cl, buffer->memory, CL_TRUE, offset,
                            size, data, 0, NULL, NULL);
  while (attempt_again(buffer->context, &writing));
  return writing.status;
}

clops_status transfer_read(clops_buffer *buffer, size_t offset, void *data, size_t size) {
  TRY(check_may_read(buffer));
  transfer download;
  TRY(begin(buffer, &download));
  if (size == 0)
    return queue_finish(download.queue);
  TRY(DRIVER(clEnqueueReadBuffer, download.queue->cl, buffer->memory, CL_TRUE, offset, size, data,
             0, NULL, NULL));
  queue_has_finished(download.queue, download.time);
  return CLOPS_OK;
}

clops_status clops_buffer_read(clops_buffer *buffer, size_t offset, void *data, size_t size) {
  TRY(check_range(buffer, offset, data, size));
  TRY(transfer_read(buffer, offset, data, size));
  const clops_queue *queue = clops_context_current_queue(buffer->context);
  return fault_slots_report(buffer->context, ONLY_QUEUE(queue->index));
}
