/* The calls into CLBlast. */
#include "runtime/clblast.h"

#include "runtime/context.h"

#if HAS_CLBLAST

#include <clblast_c.h>

/* Before CLBlast 1.6.1, concurrent first calls race. */
static pthread_mutex_t clblast_lock = PTHREAD_MUTEX_INITIALIZER;

static CLBlastStatusCode enqueue(cl_command_queue queue, const clblast_product *job,
                                 cl_event *event) {
  size_t batch = (size_t)job->out.shape[0], m = (size_t)job->out.shape[1];
  size_t n = (size_t)job->out.shape[2], k = (size_t)job->a.shape[2];
  size_t a_line = job->a_transposed ? m : k, b_line = job->b_transposed ? k : n;
  cl_mem a = job->a.buffer->memory, b = job->b.buffer->memory, out = job->out.buffer->memory;
#define SHAPE                                                                                      \
  CLBlastLayoutRowMajor, job->a_transposed ? CLBlastTransposeYes : CLBlastTransposeNo,             \
      job->b_transposed ? CLBlastTransposeYes : CLBlastTransposeNo, m, n, k
#define MULTIPLY(gemm, real)                                                                       \
  (batch == 1                                                                                      \
       ? gemm(SHAPE, (real)job->alpha, a, 0, a_line, b, 0, b_line, (real)job->beta, out, 0, n,     \
              &queue, event)                                                                       \
       : gemm##StridedBatched(SHAPE, (real)job->alpha, a, 0, a_line, m * k, b, 0, b_line, k * n,   \
                              (real)job->beta, out, 0, n, m * n, batch, &queue, event))
  return job->out.dtype == CLOPS_F64 ? MULTIPLY(CLBlastDgemm, double)
                                     : MULTIPLY(CLBlastSgemm, float);
}

clops_status clblast_multiply(op_call *call, const clblast_product *job) {
  if (call->mode != CALL_RUN)
    return CLOPS_OK;
  clops_context *context = call->context;
  cl_event event = NULL;
  attempt product = {0};
  do { /* Only its last kernel writes the result, so it can start again. */
    pthread_mutex_lock(&clblast_lock);
    product.status = driver_status(enqueue(context->queue, job, &event), "CLBlast");
    pthread_mutex_unlock(&clblast_lock);
  } while (context_retries(context, &product));

  pthread_mutex_lock(&context->lock);
  context->used_clblast = true;
  profiled_launch *profiled = NULL;
  clops_status status = product.status == CLOPS_OK ? context_keep_pace(context) : product.status;
  if (status == CLOPS_OK)
    status = profile_reserve(context, &profiled);
  if (profiled) {
    *profiled = (profiled_launch){call->name, "CLBlast", event};
    context->profile.count++;
  } else if (event) {
    clReleaseEvent(event);
  }
  context->statistics.launches += status == CLOPS_OK;
  pthread_mutex_unlock(&context->lock);
  return status;
}

void clblast_let_go(void) {
  pthread_mutex_lock(&clblast_lock);
  CLBlastClearCache();
  pthread_mutex_unlock(&clblast_lock);
}

#else

clops_status clblast_multiply(op_call *call, const clblast_product *job) {
  (void)call;
  (void)job;
  return FAILURE(CLOPS_ERROR_UNSUPPORTED, "this libclops was built without CLBlast");
}

void clblast_let_go(void) {}

#endif
