/* Events: a marker in a queue, and the time at which it was put there. */
#include "runtime/queue/fault_slots.h"
#include "runtime/queue/queue.h"
#include "runtime/queue/waiting.h"

#include <stdlib.h>

struct clops_event {
  const clops_queue *queue; /* The event holds a reference to its context. */
  cl_event marker;
  uint64_t time;
};

static clops_status record(clops_event *event) {
  event->time = event->queue->context->pool.order.now;
  TRY(queue_mark(event->queue, &event->marker));
  clops_status status = fault_slots_seal(event->queue, event->marker);
  if (status != CLOPS_OK)
    clReleaseEvent(event->marker);
  return status;
}

clops_status clops_queue_record(clops_queue *queue, clops_event **event) {
  REQUIRE_POINTER(queue);
  REQUIRE_POINTER(event);
  clops_event *made = malloc(sizeof *made);
  if (!made)
    return OUT_OF_HOST_MEMORY();
  made->queue = queue;
  os_lock(&queue->context->lock);
  clops_status status = record(made);
  os_unlock(&queue->context->lock);
  if (status != CLOPS_OK) {
    free(made);
    return status;
  }
  atomic_fetch_add(&queue->context->references, 1);
  *event = made;
  return CLOPS_OK;
}

clops_status clops_queue_wait(clops_queue *queue, const clops_event *event) {
  REQUIRE_POINTER(queue);
  REQUIRE_POINTER(event);
  REQUIRE(event->queue->context == queue->context, "the event belongs to another context");
  os_lock(&queue->context->lock);
  clops_status status = queue_follow(queue, event->queue, event->marker, event->time);
  os_unlock(&queue->context->lock);
  return status;
}

clops_status clops_event_synchronize(const clops_event *event) {
  REQUIRE_POINTER(event);
  TRY(DRIVER(clWaitForEvents, 1, &event->marker));
  queue_has_finished(event->queue, event->time);
  return fault_slots_report(event->queue->context, 0);
}

clops_status clops_event_query(const clops_event *event, bool *is_done) {
  REQUIRE_POINTER(event);
  REQUIRE_POINTER(is_done);
  TRY(driver_event_is_done(event->marker, is_done));
  if (*is_done)
    queue_has_finished(event->queue, event->time);
  return CLOPS_OK;
}

void clops_event_release(clops_event *event) {
  if (!event)
    return;
  clReleaseEvent(event->marker);
  clops_context_release(event->queue->context);
  free(event);
}
