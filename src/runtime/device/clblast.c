/* The calls into CLBlast. */
#include "runtime/device/clblast.h"

#if HAS_CLBLAST

#include "os/thread.h"

#include <clblast_c.h>

/* Before CLBlast 1.6.1, concurrent first calls race. */
static os_mutex clblast_lock = OS_MUTEX_INITIALIZER;

/* The arguments for `p` that its functions share. A matrix has an offset and a line's length. */
#define ORDER(transposed) ((transposed) ? CLBlastTransposeYes : CLBlastTransposeNo)
#define SHAPE                                                                                      \
  CLBlastLayoutRowMajor, ORDER(p->a_transposed), ORDER(p->b_transposed), p->m, p->n, p->k
#define PLACE_OF_A (p->index * p->m * p->k), p->a_transposed ? p->m : p->k
#define PLACE_OF_B (p->index * p->k * p->n), p->b_transposed ? p->k : p->n
#define PLACE_OF_OUT (p->index * p->m * p->n), p->n

clops_status clblast_workspace_bytes(const clblast_product *p, cl_command_queue queue,
                                     size_t *bytes) {
  os_lock(&clblast_lock);
  CLBlastStatusCode code = (p->is_f64 ? CLBlastDGemmTempBufferSize : CLBlastSGemmTempBufferSize)(
      SHAPE, PLACE_OF_A, PLACE_OF_B, PLACE_OF_OUT, &queue, bytes);
  os_unlock(&clblast_lock);
  return driver_status(code, "CLBlast");
}

clops_status clblast_enqueue(const clblast_product *p, cl_command_queue queue, cl_event *event) {
#define MULTIPLY(gemm, real)                                                                       \
  gemm(SHAPE, (real)p->alpha, p->a, PLACE_OF_A, p->b, PLACE_OF_B, (real)p->beta, p->out,           \
       PLACE_OF_OUT, &queue, event, p->workspace)
  os_lock(&clblast_lock);
  CLBlastStatusCode code = p->is_f64 ? MULTIPLY(CLBlastDgemmWithTempBuffer, double)
                                     : MULTIPLY(CLBlastSgemmWithTempBuffer, float);
  os_unlock(&clblast_lock);
  return driver_status(code, "CLBlast");
}

void clblast_let_go(void) {
  os_lock(&clblast_lock);
  CLBlastClearCache();
  os_unlock(&clblast_lock);
}

#else

#define WITHOUT_CLBLAST FAILURE(CLOPS_ERROR_UNSUPPORTED, "this libclops was built without CLBlast")

clops_status clblast_workspace_bytes(const clblast_product *p, cl_command_queue queue,
                                     size_t *bytes) {
  (void)p, (void)queue, (void)bytes;
  return WITHOUT_CLBLAST;
}

clops_status clblast_enqueue(const clblast_product *p, cl_command_queue queue, cl_event *event) {
  (void)p, (void)queue, (void)event;
  return WITHOUT_CLBLAST;
}

void clblast_let_go(void) {}

#endif
