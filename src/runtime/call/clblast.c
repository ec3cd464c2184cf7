/* A batch of products as commands, one for each matrix. */
#include "runtime/call/clblast.h"

#include "runtime/device/clblast.h"
#include "runtime/queue/submit.h"

static clblast_product product_at(const clblast_batch *job, size_t index) {
  return (clblast_product){.a = job->a.buffer->memory,
                           .b = job->b.buffer->memory,
                           .out = job->out.buffer->memory,
                           .m = (size_t)job->out.shape[1],
                           .n = (size_t)job->out.shape[2],
                           .k = (size_t)job->a.shape[2],
                           .index = index,
                           .is_f64 = job->out.dtype == CLOPS_F64,
                           .a_transposed = job->a_transposed,
                           .b_transposed = job->b_transposed,
                           .alpha = job->alpha,
                           .beta = job->beta};
}

/* The pool gives CLBlast its workspace, since it ends the process if it cannot allocate one. */
static clops_status make_workspace(op_call *call, const clblast_batch *job, clops_tensor *space) {
  /* An offset makes it copy more, so the last matrix needs the most. */
  clblast_product last = product_at(job, (size_t)job->out.shape[0] - 1);
  size_t bytes = 0;
  TRY(clblast_workspace_bytes(&last, call->context->queues->cl, &bytes));
  return call_scratch(call, CLOPS_U8, (int64_t)bytes, space);
}

/* Only its last kernel writes the result, so it can start again. */
static clops_status enqueue(void *product, cl_command_queue queue, cl_event *event) {
  return clblast_enqueue(product, queue, event);
}

/* Its batched routine takes no workspace, and products that suit it fill a device one by one. */
clops_status launch_clblast(op_call *call, const clblast_batch *job) {
  if (call->mode != CALL_RUN)
    return CLOPS_OK;
  clops_tensor workspace;
  TRY(make_workspace(call, job, &workspace));
  atomic_store(&call->context->used_clblast, true);
  clops_buffer *buffers[] = {job->a.buffer, job->b.buffer, job->out.buffer, workspace.buffer};
  for (size_t i = 0; i < (size_t)job->out.shape[0]; i++) {
    clblast_product product = product_at(job, i);
    product.workspace = workspace.buffer->memory;
    TRY(submit_foreign(call->context, &(foreign_work){.op = call->name,
                                                      .name = "CLBlast",
                                                      .buffers = buffers,
                                                      .buffer_count = COUNT_OF(buffers),
                                                      .enqueue = enqueue,
                                                      .job = &product}));
  }
  return CLOPS_OK;
}
