/* Waiting for queues: for their results, or for the memory that their work holds. */
#include "runtime/queue/waiting.h"

#include "runtime/queue/backlog.h"
#include "runtime/queue/fault_slots.h"

#include <stdio.h>

void queue_has_finished(const clops_queue *queue, uint64_t time) {
  clops_context *context = queue->context;
  os_lock(&context->lock);
  timeline_advance(&context->pool.order.finished[queue->index], time);
  os_unlock(&context->lock);
}

clops_status queue_finish(const clops_queue *queue) {
  os_lock(&queue->context->lock);
  uint64_t time = queue->context->pool.order.now;
  cl_command_queue handle = queue_drained(queue);
  os_unlock(&queue->context->lock);
  TRY(DRIVER(clFinish, handle));
  queue_has_finished(queue, time);
  return CLOPS_OK;
}

clops_status clops_queue_synchronize(clops_queue *queue) {
  REQUIRE_POINTER(queue);
  TRY(queue_finish(queue));
  return fault_slots_report(queue->context, ONLY_QUEUE(queue->index));
}

clops_status clops_synchronize(clops_context *context) {
  REQUIRE_POINTER(context);
  os_lock(&context->lock);
  int count = context->queue_count;
  os_unlock(&context->lock);
  for (int i = 0; i < count; i++)
    TRY(queue_finish(&context->queues[i]));
  return fault_slots_report(context, ALL_QUEUES);
}

clops_status queues_make_room(clops_context *context, uint64_t released_before) {
  pool_trim(&context->pool, released_before);
  for (int i = 0; i < context->queue_count; i++) /* Queued work holds on to what was freed. */
    TRY(DRIVER(clFinish, context->queues[i].cl));
  return CLOPS_OK;
}

static void add_usage_to_error(const clops_context *context) {
  char usage[96];
  snprintf(usage, sizeof usage, "the context uses %" PRIu64 " of the device's %" PRIu64 " MiB",
           context->pool.figures.bytes_in_use >> 20, context->device.info.global_memory >> 20);
  error_add_context(usage);
}

bool attempt_after_making_room(clops_context *context, attempt *last) {
  if (!last->holds_lock)
    os_lock(&context->lock);
  if (last->is_second) {
    add_usage_to_error(context);
  } else {
    backlog_drain(context, ALL_QUEUES);
    last->status = queues_make_room(context, context->pool.order.now);
  }
  if (!last->holds_lock)
    os_unlock(&context->lock);
  last->is_second = true;
  return last->status == CLOPS_OK;
}
