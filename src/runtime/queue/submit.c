/* All that surrounds a launch. */
#include "runtime/queue/submit.h"

#include "runtime/queue/fault_slots.h"
#include "runtime/queue/profile.h"
#include "runtime/queue/queue.h"
#include "runtime/queue/waiting.h"

/* Far more than a device needs queued to stay busy. */
enum { LAUNCHES_PER_MILESTONE = 4096 };

/*
 * CPU runtimes queue as much as they are given, at some host memory for each launch. So each
 * milestone waits for the one before it, without the lock.
 */
static clops_status keep_pace(clops_context *context, clops_queue *queue) {
  if (queue->milestone.launches_since < LAUNCHES_PER_MILESTONE)
    return CLOPS_OK;
  struct milestone previous = queue->milestone, next = {.time = context->pool.order.now};
  TRY(queue_mark(queue, &next.event));
  queue->milestone = next;
  if (!previous.event)
    return CLOPS_OK;
  os_unlock(&context->lock);
  clops_status status = DRIVER(clWaitForEvents, 1, &previous.event);
  clReleaseEvent(previous.event);
  if (status == CLOPS_OK)
    queue_has_finished(queue, previous.time);
  os_lock(&context->lock);
  return status;
}

static clops_status try_once(clops_context *context, const clops_queue *queue, const command *work,
                             cl_event *event) {
  for (int i = 0; context->queue_count > 1 && i < work->buffer_count; i++)
    TRY(queue_use_buffer(queue, work->buffers[i]));
  cl_mem fault = NULL;
  if (work->may_fault)
    TRY(fault_slots_arm(queue, &fault));
  if (work->may_build)
    os_unlock(&context->lock);
  clops_status status = work->enqueue(work->job, queue->cl, fault, event);
  if (work->may_build)
    os_lock(&context->lock);
  return status;
}

static clops_status submit_locked(clops_context *context, const command *work) {
  clops_queue *queue = queue_current(context);
  TRY(keep_pace(context, queue));
  cl_event event = NULL;
  attempt queueing = {.holds_lock = true};
  do
    queueing.status = try_once(context, queue, work, context->profile.recording ? &event : NULL);
  while (attempt_again(context, &queueing));
  TRY(queueing.status);
  queue->milestone.launches_since++;
  context->launches++;
  return event ? profile_add(&context->profile, (profiled_launch){work->op, work->kernel, event})
               : CLOPS_OK;
}

clops_status submit(clops_context *context, const command *work) {
  os_lock(&context->lock);
  clops_status status = submit_locked(context, work);
  os_unlock(&context->lock);
  return status;
}
