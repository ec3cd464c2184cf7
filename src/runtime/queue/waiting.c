/* Waiting for queues: for their results, or for the memory that their work holds. */
#include "runtime/queue/waiting.h"

#include "runtime/queue/backlog.h"
#include "runtime/queue/fault_slots.h"
#include "runtime/queue/queue.h"

#include <stdio.h>

/* Far more than a device needs queued to stay busy. */
enum { COMMANDS_PER_MILESTONE = 4096 };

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

static clops_status place(const clops_queue *queue, struct mark *mark) {
  cl_event event = NULL;
  TRY(queue_mark(queue, &event));
  *mark = (struct mark){event, queue->context->pool.order.now};
  return CLOPS_OK;
}

/*
 * CPU runtimes queue as much as they are given, at some host memory for each command. So each
 * milestone waits for the one before it.
 */
clops_status queue_keep_pace(clops_queue *queue) {
  if (queue->commands_since_milestone < COMMANDS_PER_MILESTONE)
    return CLOPS_OK;
  struct mark previous = queue->milestone;
  TRY(place(queue, &queue->milestone));
  queue->commands_since_milestone = 0;
  if (!previous.event)
    return CLOPS_OK;
  os_unlock(&queue->context->lock);
  clops_status status = DRIVER(clWaitForEvents, 1, &previous.event);
  clReleaseEvent(previous.event);
  if (status == CLOPS_OK)
    queue_has_finished(queue, previous.time);
  os_lock(&queue->context->lock);
  return status;
}

clops_status queue_poll(clops_queue *queue) {
  timeline *order = &queue->context->pool.order;
  uint64_t *finished = &order->finished[queue->index];
  struct mark *probe = &queue->probe;
  bool is_done = true;
  if (probe->event)
    TRY(driver_event_is_done(probe->event, &is_done));
  if (probe->event && is_done) {
    timeline_advance(finished, probe->time);
    clReleaseEvent(probe->event);
    probe->event = NULL;
  }
  return is_done && *finished < order->now ? place(queue, probe) : CLOPS_OK;
}

clops_status clops_queue_query(clops_queue *queue, bool *is_done) {
  REQUIRE_POINTER(queue);
  REQUIRE_POINTER(is_done);
  os_lock(&queue->context->lock);
  clops_status status = queue_poll(queue);
  *is_done = queue->context->pool.order.finished[queue->index] >= queue->last_work;
  os_unlock(&queue->context->lock);
  return status;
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
