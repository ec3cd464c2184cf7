/* Products through CLBlast. It refuses zero strides and counts in int, so it gets dense tensors. */
#include "runtime/call/clblast.h"
#include "engines/gemm/kernels.h"
#include "engines/map/copy.h"

static bool is_plain(const clops_tensor *tensor) {
  return tensor->offset == 0 && is_contiguous(tensor);
}

static clops_status plain_factor(op_call *call, const clops_tensor *factor, clops_tensor *plain,
                                 bool *transposed) {
  clops_tensor turned = view_in_order(factor, (const int[]){1, 2, 0});
  *plain = *factor;
  *transposed = !is_plain(factor) && is_plain(&turned);
  if (is_plain(factor) || *transposed)
    return CLOPS_OK;
  TRY(call_temporary(call, layout_contiguous(factor->dtype, shape_of(factor)), plain));
  return copy_tensor(call, factor, plain);
}

bool gemm_suits_clblast(const op_call *call, const gemm *job) {
  /* CLBlast prints its errors, so it must not meet any. */
  bool has_dtype =
      job->out.dtype == CLOPS_F32 ||
      (job->out.dtype == CLOPS_F64 && call->device->info.features & CLOPS_FEATURE_FP64);
  int64_t most =
      larger(element_count(&job->out), larger(element_count(&job->a), element_count(&job->b)));
  return has_dtype && most <= INT32_MAX / 2; /* It pads its own copies. */
}

clops_status gemm_run_on_clblast(op_call *call, const gemm *job) {
  clblast_batch plain = {
      .out = job->out, .alpha = job->alpha, .beta = job->bias.dtype ? job->beta : 0};
  TRY(plain_factor(call, &job->a, &plain.a, &plain.a_transposed));
  TRY(plain_factor(call, &job->b, &plain.b, &plain.b_transposed));
  if (!is_plain(&job->out))
    TRY(call_temporary(call, layout_contiguous(job->out.dtype, shape_of(&job->out)), &plain.out));
  if (job->bias.dtype)
    TRY(copy_tensor(call, &job->bias, &plain.out));
  TRY(launch_clblast(call, &plain));
  return is_plain(&job->out) ? CLOPS_OK : copy_tensor(call, &plain.out, &job->out);
}
