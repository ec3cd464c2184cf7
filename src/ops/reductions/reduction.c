/* What reductions share: their dimensions and their results. */
#include "ops/reductions/reduction.h"

#include <math.h>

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
  const clops_tensor *self = reduced_tensor(job);
  for (int dim = 0; dim < self->rank; dim++)
    if (!(job->dims >> dim & 1))
      shape[rank++] = self->shape[dim];
    else if (keepdim)
      shape[rank++] = 1;
  return call_result(call, slot, layout_contiguous(dtype, (clops_ints){shape, rank}));
}

clops_status reduce_into(op_call *call, reduce_job *job, bool keepdim, clops_tensor *slot) {
  TRY(settle_reduced(call, job, keepdim, job->term.dtype, slot));
  job->outputs[0] = slot;
  return reduce_run(call, job);
}

clops_status check_not_empty(const reduce_job *job) {
  REQUIRE(reduced_count(reduced_tensor(job), job->dims) > 0,
          "self has shape %s, and this reduction has no value over an empty dimension",
          SHAPE_TEXT(reduced_tensor(job)));
  return CLOPS_OK;
}

static void choose_norm(double order, reduce_job *job) {
  job->term.expression = order == 0 ? "a != 0" : order == 2 ? "a * a" : "fabs(a)";
  if (isinf(order)) {
    job->reducer = order > 0 ? REDUCE_MAX : REDUCE_MIN;
  } else if (order == 2) {
    job->finish.expression = "SQUARE_ROOT(total)";
  } else if (order != 0 && order != 1) {
    job->term.expression = "pow(fabs(a), b)";
    job->finish.expression = "pow(total, A)";
    job->term.inputs[1] = clops_float(order);
    job->finish.inputs[0] = clops_float(1 / order);
  }
}

clops_status describe_norm(const clops_tensor *self, double order, clops_ints dim,
                           clops_dtype dtype, reduce_job *job) {
  dtype = dtype ? dtype : self->dtype;
  REQUIRE(dtype_in(dtype, FLOATS) && dtype_promote(self->dtype, dtype) == dtype,
          "dtype is %s, but must be a floating-point dtype that holds %s", clops_dtype_name(dtype),
          clops_dtype_name(self->dtype));
  reduce_begin(job, REDUCE_SUM, self, dtype);
  choose_norm(order, job);
  TRY(parse_dims(self, dim, &job->dims));
  return order < 0 || isinf(order) ? check_not_empty(job) : CLOPS_OK;
}
