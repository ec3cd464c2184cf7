/* Pointwise choice by a mask. */
#include "dispatch/operator.h"
#include "engines/map.h"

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
