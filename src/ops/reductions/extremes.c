/* The greatest and least elements and their places; `any` and `all` are those of booleans. */
#include "engines/map/copy.h"
#include "ops/reductions/reduction.h"

static clops_status extreme(op_call *call, enum reducer reducer, const clops_tensor *self,
                            clops_ints dim, bool keepdim, clops_tensor *out) {
  reduce_job job;
  reduce_begin(&job, reducer, self, self->dtype);
  TRY(parse_dims(self, dim, &job.dims));
  TRY(check_not_empty(&job));
  return reduce_into(call, &job, keepdim, out);
}

OPERATOR(max, "aten.max.default", REALS, (TENSOR, self), (RESULT, out)) {
  return extreme(call, REDUCE_MAX, self, CLOPS_NO_INTS, false, out);
}

OPERATOR(min, "aten.min.default", REALS, (TENSOR, self), (RESULT, out)) {
  return extreme(call, REDUCE_MIN, self, CLOPS_NO_INTS, false, out);
}

OPERATOR(amax, "aten.amax.default", REALS, (TENSOR, self), (INTS, dim, NO_INTS),
         (BOOL, keepdim, BOOL(false)), (RESULT, out)) {
  return extreme(call, REDUCE_MAX, self, dim, keepdim, out);
}

OPERATOR(amin, "aten.amin.default", REALS, (TENSOR, self), (INTS, dim, NO_INTS),
         (BOOL, keepdim, BOOL(false)), (RESULT, out)) {
  return extreme(call, REDUCE_MIN, self, dim, keepdim, out);
}

static clops_status extreme_and_place(op_call *call, enum reducer reducer, const clops_tensor *self,
                                      int64_t dim, bool keepdim, clops_tensor *values,
                                      clops_tensor *indices) {
  reduce_job job;
  reduce_begin(&job, reducer, self, self->dtype);
  job.finds_index = true;
  job.finish.expressions[1] = "index";
  job.outputs[1] = indices;
  TRY(parse_dims(self, CLOPS_INTS(dim), &job.dims));
  TRY(check_not_empty(&job));
  TRY(settle_reduced(call, &job, keepdim, CLOPS_I64, indices));
  return reduce_into(call, &job, keepdim, values);
}

OPERATOR(max_dim, "aten.max.dim", REALS, (TENSOR, self), (INT, dim), (BOOL, keepdim, BOOL(false)),
         (RESULT, values), (RESULT, indices)) {
  return extreme_and_place(call, REDUCE_MAX, self, dim, keepdim, values, indices);
}

OPERATOR(min_dim, "aten.min.dim", REALS, (TENSOR, self), (INT, dim), (BOOL, keepdim, BOOL(false)),
         (RESULT, values), (RESULT, indices)) {
  return extreme_and_place(call, REDUCE_MIN, self, dim, keepdim, values, indices);
}

static clops_status place(op_call *call, enum reducer reducer, const clops_tensor *self,
                          clops_scalar dim, bool keepdim, clops_tensor *out) {
  bool flattens = dim.kind == CLOPS_KIND_NONE;
  clops_tensor flat;
  reduce_job job;
  reduce_begin(&job, reducer, self, self->dtype);
  job.finds_index = true;
  job.finish.expression = "index";
  job.outputs[0] = out;
  TRY(parse_dims(self, (clops_ints){&dim.as.integer, !flattens}, &job.dims));
  TRY(check_not_empty(&job));
  TRY(settle_reduced(call, &job, keepdim, CLOPS_I64, out));
  if (flattens) {
    TRY(contiguous_input(call, self, &flat));
    merge_dimensions(&flat, 1);
    job.term.inputs[0] = clops_tensor_value(&flat);
  }
  return reduce_run(call, &job);
}

OPERATOR(argmax, "aten.argmax.default", NUMBERS, (TENSOR, self), (INT_OR_NONE, dim, NONE),
         (BOOL, keepdim, BOOL(false)), (RESULT, out)) {
  return place(call, REDUCE_MAX, self, dim, keepdim, out);
}

OPERATOR(argmin, "aten.argmin.default", NUMBERS, (TENSOR, self), (INT_OR_NONE, dim, NONE),
         (BOOL, keepdim, BOOL(false)), (RESULT, out)) {
  return place(call, REDUCE_MIN, self, dim, keepdim, out);
}

static clops_status truth(op_call *call, enum reducer reducer, const clops_tensor *self,
                          clops_value dim, bool keepdim, clops_tensor *out) {
  /* Of bools the extreme byte tells, so only that need be made 0 or 1. */
  clops_tensor terms = self->dtype == CLOPS_B8 ? view_as_bits(self) : *self;
  reduce_job job;
  reduce_begin(&job, reducer, &terms, terms.dtype == CLOPS_U8 ? CLOPS_U8 : CLOPS_B8);
  job.finish.expression = "total > 0";
  job.outputs[0] = out;
  clops_ints list = dim.kind == CLOPS_KIND_INT ? (clops_ints){&dim.as.integer, 1} : dim.as.ints;
  if (list.count || dim.kind == CLOPS_KIND_NONE) /* Here an empty list reduces nothing. */
    TRY(parse_dims(self, list, &job.dims));
  TRY(settle_reduced(call, &job, keepdim, self->dtype == CLOPS_U8 ? CLOPS_U8 : CLOPS_B8, out));
  return reduce_run(call, &job);
}

OPERATOR(any, "aten.any.default", REALS, (TENSOR, self), (RESULT, out)) {
  return truth(call, REDUCE_MAX, self, clops_none(), false, out);
}

OPERATOR(any_dim, "aten.any.dim", REALS, (TENSOR, self), (INT, dim), (BOOL, keepdim, BOOL(false)),
         (RESULT, out)) {
  return truth(call, REDUCE_MAX, self, clops_int(dim), keepdim, out);
}

OPERATOR(any_dims, "aten.any.dims", REALS, (TENSOR, self), (INTS_UNLESS_NONE, dim, NONE),
         (BOOL, keepdim, BOOL(false)), (RESULT, out)) {
  return truth(call, REDUCE_MAX, self, dim, keepdim, out);
}

OPERATOR(all, "aten.all.default", REALS, (TENSOR, self), (RESULT, out)) {
  return truth(call, REDUCE_MIN, self, clops_none(), false, out);
}

OPERATOR(all_dim, "aten.all.dim", REALS, (TENSOR, self), (INT, dim), (BOOL, keepdim, BOOL(false)),
         (RESULT, out)) {
  return truth(call, REDUCE_MIN, self, clops_int(dim), keepdim, out);
}

OPERATOR(all_dims, "aten.all.dims", REALS, (TENSOR, self), (INTS_UNLESS_NONE, dim, NONE),
         (BOOL, keepdim, BOOL(false)), (RESULT, out)) {
  return truth(call, REDUCE_MIN, self, dim, keepdim, out);
}
