/* Waiting for the queue: for its results, for a bad index, or because it has grown long. */
#include "runtime/context.h"

#include "runtime/queue/fault.h"

/* Far more than a device needs queued to stay busy. */
enum { LAUNCHES_PER_MILESTONE = 4096 };

static clops_status take_fault(clops_context *context) {
  fault_report report, none = {0};
  TRY(DRIVER(clEnqueueReadBuffer, context->queue, context->fault, CL_TRUE, 0, sizeof report,
             &report, 0, NULL, NULL));
  if (report.raised)
    TRY(DRIVER(clEnqueueWriteBuffer, context->queue, context->fault, CL_TRUE, 0, sizeof none, &none,
               0, NULL, NULL));
  context->may_have_faulted = false;
  return report.raised ? fault_failure(&report) : CLOPS_OK;
}

clops_status context_collect_fault(clops_context *context) {
  os_lock(&context->lock);
  clops_status status = context->may_have_faulted ? take_fault(context) : CLOPS_OK;
  os_unlock(&context->lock);
  return status;
}

clops_status clops_synchronize(clops_context *context) {
  REQUIRE_POINTER(context);
  TRY(DRIVER(clFinish, context->queue));
  return context_collect_fault(context);
}

bool context_retries(clops_context *context, attempt *last) {
  if (last->status == CLOPS_OK)
    return false;
  os_lock(&context->lock);
  bool retries = pool_retries(context, last);
  os_unlock(&context->lock);
  return retries;
}

/* CPU runtimes queue as much as they are given, at some host memory for each launch. */
clops_status context_keep_pace(clops_context *context) {
  if (context->statistics.launches - context->launches_at_milestone < LAUNCHES_PER_MILESTONE)
    return CLOPS_OK;
  cl_event previous = context->milestone, next = NULL;
  TRY(DRIVER(clEnqueueMarkerWithWaitList, context->queue, 0, NULL, &next));
  context->milestone = next;
  context->launches_at_milestone = context->statistics.launches;
  if (!previous)
    return CLOPS_OK;
  os_unlock(&context->lock);
  clops_status status = DRIVER(clWaitForEvents, 1, &previous);
  clReleaseEvent(previous);
  os_lock(&context->lock);
  return status;
}
