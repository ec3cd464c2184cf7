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

static reduce_job norm_of_order(double order) {
  if (isinf(order))
    return (reduce_job){.reducer = order > 0 ? REDUCE_MAX : REDUCE_MIN, .term = "fabs(a)"};
  if (order == 0)
    return (reduce_job){.reducer = REDUCE_SUM, .term = "a != 0"};
  if (order == 1)
    return (reduce_job){.reducer = REDUCE_SUM, .term = "fabs(a)"};
  if (order == 2)
    return (reduce_job){.reducer = REDUCE_SUM, .term = "a * a", .finish = "SQUARE_ROOT(total)"};
  return (reduce_job){.reducer = REDUCE_SUM,
                      .term = "pow(fabs(a), p)",
                      .finish = "pow(total, 1 / p)",
                      .p = clops_float(order)};
}

clops_status describe_norm(const clops_tensor *self, double order, clops_ints dim,
                           clops_dtype dtype, reduce_job *job) {
  *job = norm_of_order(order);
  job->a = self;
  job->dtype = dtype ? dtype : self->dtype;
  REQUIRE(dtype_in(job->dtype, FLOATS) && dtype_promote(self->dtype, job->dtype) == job->dtype,
          "dtype is %s, but must be a floating-point dtype that holds %s",
          clops_dtype_name(job->dtype), clops_dtype_name(self->dtype));
  TRY(parse_dims(self, dim, &job->dims));
  return order < 0 || isinf(order) ? check_not_empty(job) : CLOPS_OK;
}
