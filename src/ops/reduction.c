/* What reductions share: their dimensions and their results. */
#include "ops/reduction.h"

clops_status parse_dims(const clops_tensor *self, clops_ints list, unsigned *dims) {
  *dims = list.count ? 0 : ALL_DIMS;
  for (size_t i = 0; i < list.count; i++) {
    int dim;
    TRY(wrap_dimension("dim", list.data[i], self->rank, &dim));
    REQUIRE(!(*dims >> dim & 1), "dim names dimension %d twice: %s", dim,
            INTS_TEXT(list.data, list.count));
    *dims |= 1U << dim;
  }
  return CLOPS_OK;
}

clops_status settle_reduced(op_call *call, const reduce_job *job, bool keepdim, clops_dtype dtype,
                            clops_tensor *slot) {
  int64_t shape[CLOPS_MAX_RANK];
  size_t rank = 0;
  for (int dim = 0; dim < job->a->rank; dim++)
    if (!(job->dims >> dim & 1))
      shape[rank++] = job->a->shape[dim];
    else if (keepdim)
      shape[rank++] = 1;
  return call_result(call, slot, layout_contiguous(dtype, (clops_ints){shape, rank}));
}

clops_status reduce_into(op_call *call, reduce_job *job, bool keepdim, clops_tensor *slot) {
  TRY(settle_reduced(call, job, keepdim, job->dtype, slot));
  job->out = slot;
  return reduce_run(call, job);
}

clops_status check_not_empty(const reduce_job *job) {
  REQUIRE(reduced_count(job->a, job->dims) > 0,
          "self has shape %s, and this reduction has no value over an empty dimension",
          SHAPE_TEXT(job->a));
  return CLOPS_OK;
}
