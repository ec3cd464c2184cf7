/* Pointwise choice: by order, or by a mask. */
#include "ops/pointwise.h"

BINARY_OPERATOR(maximum, "aten.maximum.default", REALS, "maximum(a, b)", PLAIN, OPERAND)
BINARY_OPERATOR(minimum, "aten.minimum.default", REALS, "minimum(a, b)", PLAIN, OPERAND)

enum { CLAMPS = CHECKED_NUMBERS | NO_BOOLS };

POINTWISE_OPERATOR(clamp_min, "aten.clamp_min.default", REALS, "maximum(a, b)",
                   CLAMPS | LOWER_BOUND, (TENSOR, self), (SCALAR, min))
POINTWISE_OPERATOR(clamp_max, "aten.clamp_max.default", REALS, "minimum(a, b)",
                   CLAMPS | UPPER_BOUND, (TENSOR, self), (SCALAR, max))
POINTWISE_OPERATOR(clamp_min_tensor, "aten.clamp_min.Tensor", REALS, "maximum(a, b)", PLAIN,
                   (TENSOR, self), (OPERAND, min))
POINTWISE_OPERATOR(clamp_max_tensor, "aten.clamp_max.Tensor", REALS, "minimum(a, b)", PLAIN,
                   (TENSOR, self), (OPERAND, max))

/* In PyTorch a NaN bound gives NaN, except here when it is the only bound. */
OPERATOR(clamp, "aten.clamp.default", REALS, (TENSOR, self), (SCALAR_OR_NONE, min, NONE),
         (SCALAR_OR_NONE, max, NONE), (RESULT, out)) {
  REQUIRE(min.kind != CLOPS_KIND_NONE || max.kind != CLOPS_KIND_NONE, "min and max are both None");
  if (max.kind == CLOPS_KIND_NONE)
    return POINTWISE(call, "a < b ? b : a", CLAMPS | LOWER_BOUND, out, NAMED(self), NAMED(min));
  if (min.kind == CLOPS_KIND_NONE)
    return POINTWISE(call, "a > b ? b : a", CLAMPS | UPPER_BOUND, out, NAMED(self), NAMED(max));
  return POINTWISE(call, "clamped(a, b, c)", CLAMPS | LOWER_BOUND | UPPER_BOUND, out, NAMED(self),
                   NAMED(min), NAMED(max));
}

OPERATOR(clamp_tensor, "aten.clamp.Tensor", REALS, (TENSOR, self), (TENSOR_OR_NONE, min, NONE),
         (TENSOR_OR_NONE, max, NONE), (RESULT, out)) {
  REQUIRE(min || max, "min and max are both None");
  if (!max)
    return POINTWISE(call, maximum_expression, PLAIN, out, NAMED(self), NAMED(min));
  if (!min)
    return POINTWISE(call, minimum_expression, PLAIN, out, NAMED(self), NAMED(max));
  return POINTWISE(call, "clamped(a, b, c)", NO_BOOLS, out, NAMED(self), NAMED(min), NAMED(max));
}

OPERATOR(where, "aten.where.self", REALS, (TENSOR, condition), (TENSOR, self), (TENSOR, other),
         (RESULT, out)) {
  if (condition->dtype != CLOPS_U8) /* Which PyTorch deprecates, but still takes. */
    TRY(check_dtype("condition", condition, CLOPS_B8));
  map job = {.expression = "a ? b : c",
             .inputs = {clops_tensor_value(condition), clops_tensor_value(self),
                        clops_tensor_value(other)},
             .unconverted = INPUT_A};
  job.dtype = dtype_of_result(job.inputs + 1, 2);
  return map_into_result(call, &job, job.dtype, out);
}

/* Unlike other pointwise results, PyTorch makes this one row-major. */
static clops_status fill_masked(op_call *call, const clops_tensor *self, const clops_tensor *mask,
                                clops_value value, bool in_place, clops_tensor *slot) {
  if (value.kind == CLOPS_KIND_TENSOR)
    TRY(check_shape("value", value.as.tensor, CLOPS_NO_INTS));
  else
    TRY(scalar_check_fits("value", value, self->dtype));
  map job = {.expression = "b ? c : a",
             .dtype = self->dtype,
             .inputs = {clops_tensor_value(self), clops_tensor_value(mask),
                        value.kind == CLOPS_KIND_TENSOR ? value : scalar_cast(value, self->dtype)},
             .unconverted = INPUT_B};
  if (in_place)
    return map_run(call, &job, self);
  clops_tensor common = *self;
  TRY(broadcast_shapes(&common, mask));
  TRY(call_pointwise_result(call, slot, layout_contiguous(self->dtype, shape_of(&common))));
  return map_run(call, &job, slot);
}

OPERATOR(masked_fill, "aten.masked_fill.Scalar", REALS, (TENSOR, self), (MASK, mask),
         (SCALAR, value), (RESULT, out)) {
  return fill_masked(call, self, mask, value, false, out);
}

OPERATOR(masked_fill_tensor, "aten.masked_fill.Tensor", REALS, (TENSOR, self), (MASK, mask),
         (OPERAND, value), (RESULT, out)) {
  return fill_masked(call, self, mask, value, false, out);
}

OPERATOR(masked_fill_, "aten.masked_fill_.Scalar", REALS, (SELF, self), (MASK, mask),
         (SCALAR, value)) {
  return fill_masked(call, self, mask, value, true, NULL);
}
