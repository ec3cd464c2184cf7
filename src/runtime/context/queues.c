/* The queues that users open and release. Each holds a reference to its context. */
#include "runtime/queue/backlog.h"
#include "runtime/queue/queue.h"
#include "runtime/queue/waiting.h"

static clops_status find_closed_queue(clops_context *context, clops_queue **queue) {
  for (int i = 1; i < context->queue_count; i++)
    if (!context->queues[i].is_open) {
      *queue = &context->queues[i];
      return CLOPS_OK;
    }
  if (context->queue_count == MOST_QUEUES)
    return FAILURE(CLOPS_ERROR_UNSUPPORTED, "a context can have only %d queues", MOST_QUEUES);
  cl_int code = CL_SUCCESS;
  cl_command_queue handle = clCreateCommandQueue(
      context->cl, context->cl_device, context->can_profile ? CL_QUEUE_PROFILING_ENABLE : 0, &code);
  TRY(driver_status(code, "clCreateCommandQueue"));
  if (context->queue_count == 1 && !os_thread_key_create(&context->current_ticket)) {
    clReleaseCommandQueue(handle);
    return OUT_OF_HOST_MEMORY();
  }
  *queue = queue_add(context, handle);
  return CLOPS_OK;
}

clops_status clops_queue_create(clops_context *context, clops_queue **queue) {
  REQUIRE_POINTER(context);
  REQUIRE_POINTER(queue);
  os_lock(&context->lock);
  clops_status status = find_closed_queue(context, queue);
  if (status == CLOPS_OK) {
    (*queue)->is_open = true;
    atomic_fetch_add(&context->references, 1);
  }
  os_unlock(&context->lock);
  return status;
}

void clops_queue_release(clops_queue *queue) {
  if (!queue || queue->index == 0)
    return;
  clops_context *context = queue->context;
  clops_event *end = NULL; /* Behind an event, a bad index shows at a wait for any queue. */
  if (clops_queue_record(queue, &end) == CLOPS_OK)
    clops_event_release(end);
  queue_finish(queue);
  os_lock(&context->lock);
  backlog_share(queue, false);
  queue->is_open = false;
  queue->ticket += MOST_QUEUES;
  os_unlock(&context->lock);
  clops_context_release(context);
}
