/* The calls into CLBlast. */
#include "runtime/device/clblast.h"

#include "runtime/context.h"

#if HAS_CLBLAST

#include <clblast_c.h>

/* Before CLBlast 1.6.1, concurrent first calls race. */
static os_mutex clblast_lock = OS_MUTEX_INITIALIZER;

/* One matrix of a batch, in CLBlast's terms. */
typedef struct product {
  CLBlastTranspose a_order, b_order;
  size_t m, n, k, a_offset, a_line, b_offset, b_line, out_offset;
} product;

static product product_at(const clblast_product *job, size_t i) {
  size_t m = (size_t)job->out.shape[1], n = (size_t)job->out.shape[2], k = (size_t)job->a.shape[2];
  return (product){.a_order = job->a_transposed ? CLBlastTransposeYes : CLBlastTransposeNo,
                   .b_order = job->b_transposed ? CLBlastTransposeYes : CLBlastTransposeNo,
                   .m = m,
                   .n = n,
                   .k = k,
                   .a_offset = i * m * k,
                   .a_line = job->a_transposed ? m : k,
                   .b_offset = i * k * n,
                   .b_line = job->b_transposed ? k : n,
                   .out_offset = i * m * n};
}

/* The pool gives CLBlast its workspace, since it ends the process if it cannot allocate one. */
static clops_status make_workspace(op_call *call, const clblast_product *job, clops_tensor *space) {
  /* An offset makes it copy more, so the last matrix needs the most. */
  product p = product_at(job, (size_t)job->out.shape[0] - 1);
  size_t bytes = 0;
  os_lock(&clblast_lock);
  CLBlastStatusCode code =
      (job->out.dtype == CLOPS_F64 ? CLBlastDGemmTempBufferSize : CLBlastSGemmTempBufferSize)(
          CLBlastLayoutRowMajor, p.a_order, p.b_order, p.m, p.n, p.k, p.a_offset, p.a_line,
          p.b_offset, p.b_line, p.out_offset, p.n, &call->context->queue, &bytes);
  os_unlock(&clblast_lock);
  TRY(driver_status(code, "CLBlast"));
  return call_scratch(call, CLOPS_U8, (int64_t)bytes, space);
}

static clops_status enqueue(clops_context *context, const clblast_product *job, product p,
                            cl_mem workspace, cl_event *event) {
#define MULTIPLY(gemm, real)                                                                       \
  gemm(CLBlastLayoutRowMajor, p.a_order, p.b_order, p.m, p.n, p.k, (real)job->alpha,               \
       job->a.buffer->memory, p.a_offset, p.a_line, job->b.buffer->memory, p.b_offset, p.b_line,   \
       (real)job->beta, job->out.buffer->memory, p.out_offset, p.n, &context->queue, event,        \
       workspace)
  os_lock(&clblast_lock);
  CLBlastStatusCode code = job->out.dtype == CLOPS_F64
                               ? MULTIPLY(CLBlastDgemmWithTempBuffer, double)
                               : MULTIPLY(CLBlastSgemmWithTempBuffer, float);
  os_unlock(&clblast_lock);
  return driver_status(code, "CLBlast");
}

static clops_status multiply(op_call *call, const clblast_product *job, product p,
                             cl_mem workspace) {
  clops_context *context = call->context;
  cl_event event = NULL;
  attempt queueing = {0};
  do /* Only its last kernel writes the result, so it can start again. */
    queueing.status = enqueue(context, job, p, workspace, &event);
  while (context_retries(context, &queueing));

  os_lock(&context->lock);
  context->used_clblast = true;
  profiled_launch *profiled = NULL;
  clops_status status = queueing.status == CLOPS_OK ? context_keep_pace(context) : queueing.status;
  if (status == CLOPS_OK)
    status = profile_reserve(context, &profiled);
  if (profiled) {
    *profiled = (profiled_launch){call->name, "CLBlast", event};
    context->profile.count++;
  } else if (event) {
    clReleaseEvent(event);
  }
  context->statistics.launches += status == CLOPS_OK;
  os_unlock(&context->lock);
  return status;
}

/* Its batched routine takes no workspace, and products that suit it fill a device one by one. */
clops_status clblast_multiply(op_call *call, const clblast_product *job) {
  if (call->mode != CALL_RUN)
    return CLOPS_OK;
  clops_tensor workspace;
  TRY(make_workspace(call, job, &workspace));
  for (size_t i = 0; i < (size_t)job->out.shape[0]; i++)
    TRY(multiply(call, job, product_at(job, i), workspace.buffer->memory));
  return CLOPS_OK;
}

void clblast_let_go(void) {
  os_lock(&clblast_lock);
  CLBlastClearCache();
  os_unlock(&clblast_lock);
}

#else

clops_status clblast_multiply(op_call *call, const clblast_product *job) {
  (void)call;
  (void)job;
  return FAILURE(CLOPS_ERROR_UNSUPPORTED, "this libclops was built without CLBlast");
}

void clblast_let_go(void) {}

#endif
