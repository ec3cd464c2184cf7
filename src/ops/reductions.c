/* Reductions over all dimensions, or over some. */
#include "dispatch/operator.h"
#include "engines/map.h"
#include "engines/reduce.h"

#include <math.h>

enum { ALL_DIMS = (1 << CLOPS_MAX_RANK) - 1 };
enum { LOSS_NONE, LOSS_MEAN, LOSS_SUM };

/* An empty list stands for all dimensions. */
static clops_status parse_dims(const clops_tensor *self, clops_ints list, unsigned *dims) {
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

static clops_status settle_reduced(op_call *call, const reduce_job *job, bool keepdim,
                                   clops_dtype dtype, clops_tensor *slot) {
  int64_t shape[CLOPS_MAX_RANK];
  size_t rank = 0;
  for (int dim = 0; dim < job->a->rank; dim++)
    if (!(job->dims >> dim & 1))
      shape[rank++] = job->a->shape[dim];
    else if (keepdim)
      shape[rank++] = 1;
  return call_result(call, slot, layout_contiguous(dtype, (clops_ints){shape, rank}));
}

static clops_status reduce_into(op_call *call, reduce_job *job, bool keepdim, clops_tensor *slot) {
  TRY(settle_reduced(call, job, keepdim, job->dtype, slot));
  job->out = slot;
  return reduce_run(call, job);
}

/* Sums and means differ in a factor alone, so that they share their programs. */
static clops_status add_up(op_call *call, reduce_job *job, bool average, bool keepdim,
                           clops_tensor *out) {
  job->reducer = REDUCE_SUM;
  job->finish = "total * p";
  job->p = average ? clops_float(1.0 / (double)reduced_count(job->a, job->dims)) : clops_int(1);
  job->if_empty = clops_float(average ? NAN : 0);
  return reduce_into(call, job, keepdim, out);
}

static clops_status sum(op_call *call, const clops_tensor *self, clops_ints dim, bool keepdim,
                        clops_dtype dtype, clops_tensor *out) {
  clops_dtype usual = dtype_in(self->dtype, FLOATS) ? self->dtype : CLOPS_I64;
  reduce_job job = {.a = self, .dtype = dtype ? dtype : usual};
  REQUIRE(dtype_in(job.dtype, REALS), "dtype is %s, but must be real", clops_dtype_name(dtype));
  TRY(parse_dims(self, dim, &job.dims));
  return add_up(call, &job, false, keepdim, out);
}

OPERATOR(sum, "aten.sum.default", REALS, (TENSOR, self), (DTYPE_OR_NONE, dtype, NONE),
         (RESULT, out)) {
  return sum(call, self, CLOPS_NO_INTS, false, dtype, out);
}

OPERATOR(sum_dim, "aten.sum.dim_IntList", REALS, (TENSOR, self), (INTS_OR_NONE, dim),
         (BOOL, keepdim, BOOL(false)), (DTYPE_OR_NONE, dtype, NONE), (RESULT, out)) {
  return sum(call, self, dim, keepdim, dtype, out);
}

BY_NAME_OPERATOR(sum_symint, "aten.sum.SymInt", REALS, (TENSOR, self), (INTS_OR_NONE, dim),
                 (BOOL, keepdim, BOOL(false)), (DTYPE_OR_NONE, dtype, NONE), (RESULT, out)) {
  return sum(call, self, dim, keepdim, dtype, out);
}

static clops_status mean(op_call *call, const clops_tensor *self, clops_ints dim, bool keepdim,
                         clops_dtype dtype, clops_tensor *out) {
  reduce_job job = {.a = self, .dtype = dtype ? dtype : self->dtype};
  REQUIRE(dtype_in(job.dtype, FLOATS), "%s is %s, but a mean needs a floating-point dtype",
          dtype ? "dtype" : "self", clops_dtype_name(job.dtype));
  TRY(parse_dims(self, dim, &job.dims));
  return add_up(call, &job, true, keepdim, out);
}

OPERATOR(mean, "aten.mean.default", REALS, (TENSOR, self), (DTYPE_OR_NONE, dtype, NONE),
         (RESULT, out)) {
  return mean(call, self, CLOPS_NO_INTS, false, dtype, out);
}

OPERATOR(mean_dim, "aten.mean.dim", REALS, (TENSOR, self), (INTS_OR_NONE, dim),
         (BOOL, keepdim, BOOL(false)), (DTYPE_OR_NONE, dtype, NONE), (RESULT, out)) {
  return mean(call, self, dim, keepdim, dtype, out);
}

static clops_status check_not_empty(const reduce_job *job) {
  REQUIRE(reduced_count(job->a, job->dims) > 0,
          "self has shape %s, and this reduction has no value over an empty dimension",
          SHAPE_TEXT(job->a));
  return CLOPS_OK;
}

static clops_status extreme(op_call *call, enum reducer reducer, const clops_tensor *self,
                            clops_tensor *out) {
  reduce_job job = {.reducer = reducer, .a = self, .dims = ALL_DIMS, .dtype = self->dtype};
  TRY(check_not_empty(&job));
  return reduce_into(call, &job, false, out);
}

OPERATOR(max, "aten.max.default", REALS, (TENSOR, self), (RESULT, out)) {
  return extreme(call, REDUCE_MAX, self, out);
}

OPERATOR(min, "aten.min.default", REALS, (TENSOR, self), (RESULT, out)) {
  return extreme(call, REDUCE_MIN, self, out);
}

OPERATOR(max_dim, "aten.max.dim", REALS, (TENSOR, self), (INT, dim), (BOOL, keepdim, BOOL(false)),
         (RESULT, values), (RESULT, indices)) {
  reduce_job job = {.reducer = REDUCE_MAX, .a = self, .dtype = self->dtype, .second = indices};
  TRY(parse_dims(self, CLOPS_INTS(dim), &job.dims));
  TRY(check_not_empty(&job));
  TRY(settle_reduced(call, &job, keepdim, CLOPS_I64, indices));
  return reduce_into(call, &job, keepdim, values);
}

OPERATOR(any, "aten.any.default", REALS, (TENSOR, self), (RESULT, out)) {
  reduce_job job = {
      .reducer = REDUCE_MAX, .a = self, .dims = ALL_DIMS, .dtype = CLOPS_B8, .out = out};
  TRY(settle_reduced(call, &job, false, self->dtype == CLOPS_U8 ? CLOPS_U8 : CLOPS_B8, out));
  return reduce_run(call, &job);
}

static clops_status describe_variance(const clops_tensor *self, clops_ints dim,
                                      clops_scalar correction, reduce_job *job) {
  *job = (reduce_job){.reducer = REDUCE_MOMENTS,
                      .a = self,
                      .dtype = self->dtype,
                      .finish = "total / p",
                      .if_empty = clops_float(NAN)};
  TRY(parse_dims(self, dim, &job->dims));
  double lost = correction.kind == CLOPS_KIND_NONE ? 1 : scalar_real(correction);
  job->p = clops_float(fmax((double)reduced_count(self, job->dims) - lost, 0));
  return CLOPS_OK;
}

OPERATOR(std, "aten.std.correction", FLOATS, (TENSOR, self), (INTS_OR_NONE, dim, NONE),
         (SCALAR_OR_NONE, correction, NONE), (BOOL, keepdim, BOOL(false)), (RESULT, out)) {
  reduce_job job;
  TRY(describe_variance(self, dim, correction, &job));
  job.finish = "sqrt(total / p)";
  return reduce_into(call, &job, keepdim, out);
}

OPERATOR(var_mean, "aten.var_mean.correction", FLOATS, (TENSOR, self), (INTS_OR_NONE, dim, NONE),
         (SCALAR_OR_NONE, correction, NONE), (BOOL, keepdim, BOOL(false)), (RESULT, variance),
         (RESULT, mean)) {
  reduce_job job;
  TRY(describe_variance(self, dim, correction, &job));
  TRY(settle_reduced(call, &job, keepdim, self->dtype, mean));
  job.second = mean;
  return reduce_into(call, &job, keepdim, variance);
}

static reduce_job norm_of_order(double order) {
  if (isinf(order))
    return (reduce_job){.reducer = order > 0 ? REDUCE_MAX : REDUCE_MIN, .term = "fabs(a)"};
  if (order == 0)
    return (reduce_job){.reducer = REDUCE_SUM, .term = "a != 0"};
  if (order == 1)
    return (reduce_job){.reducer = REDUCE_SUM, .term = "fabs(a)"};
  if (order == 2)
    return (reduce_job){.reducer = REDUCE_SUM, .term = "a * a", .finish = "sqrt(total)"};
  return (reduce_job){.reducer = REDUCE_SUM,
                      .term = "pow(fabs(a), p)",
                      .finish = "pow(total, 1 / p)",
                      .p = clops_float(order)};
}

OPERATOR(norm, "aten.norm.ScalarOpt_dim", FLOATS, (TENSOR, self), (SCALAR_OR_NONE, p), (INTS, dim),
         (BOOL, keepdim, BOOL(false)), (RESULT, out)) {
  double order = p.kind == CLOPS_KIND_NONE ? 2 : scalar_real(p);
  reduce_job job = norm_of_order(order);
  job.a = self;
  job.dtype = self->dtype;
  TRY(parse_dims(self, dim, &job.dims));
  if (order < 0 || isinf(order))
    TRY(check_not_empty(&job));
  return reduce_into(call, &job, keepdim, out);
}

static clops_status reduce_errors(op_call *call, const map *errors, bool average,
                                  clops_tensor *out) {
  clops_tensor common;
  TRY(map_result_layout(errors, errors->dtype, &common));
  TRY(layout_check("the broadcast of self and target", &common));
  clops_tensor a = view_broadcast(errors->inputs[0].as.tensor, shape_of(&common));
  clops_tensor b = view_broadcast(errors->inputs[1].as.tensor, shape_of(&common));
  reduce_job job = {
      .a = &a, .b = &b, .dims = ALL_DIMS, .dtype = errors->dtype, .term = errors->expression};
  return add_up(call, &job, average, false, out);
}

OPERATOR(mse_loss, "aten.mse_loss.default", REALS, (TENSOR, self), (TENSOR, target),
         (INT, reduction, INT(LOSS_MEAN)), (RESULT, out)) {
  REQUIRE(dtype_in(target->dtype, REALS), "target is %s, but must be real",
          clops_dtype_name(target->dtype));
  map errors = {.expression = "(a - b) * (a - b)",
                .inputs = {clops_tensor_value(self), clops_tensor_value(target)}};
  errors.dtype = dtype_of_result(errors.inputs, 2);
  REQUIRE(dtype_in(errors.dtype, FLOATS),
          "self is %s and target %s, but one must be floating-point", clops_dtype_name(self->dtype),
          clops_dtype_name(target->dtype));
  REQUIRE(reduction >= LOSS_NONE && reduction <= LOSS_SUM,
          "reduction is %" PRId64 ", but must be 0 (none), 1 (mean) or 2 (sum)", reduction);
  if (reduction == LOSS_NONE)
    return map_into_result(call, &errors, errors.dtype, out);
  return reduce_errors(call, &errors, reduction == LOSS_MEAN, out);
}
