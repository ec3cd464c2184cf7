/* References of pointwise choice by a mask. */
#include "reference/pointwise.h"

static bool check_masked_fill(reference_call *call) {
  const host_tensor *value = tensor_argument(call, "value");
  if (tensor_argument(call, "mask")->dtype != CLOPS_B8)
    return refuse_call(call, "the mask must be b8");
  if (value && value->shape.rank != 0)
    return refuse_call(call, "the value must have no dimensions");
  if (!value && !number_fits(number_argument(call, "value"), pointwise_dtype(call)))
    return refuse_call(call, "the value overflows the dtype");
  draw_positive(tensor_argument(call, "value")); /* Which every dtype can hold. */
  return true;
}

#define MASKED_FILL_REFERENCE(identifier, aten_name)                                               \
  POINTWISE_REFERENCE(identifier, aten_name, "self; mask value", b != 0 ? c : a, b ? c : a, EXACT, \
                      .setup = check_masked_fill)

MASKED_FILL_REFERENCE(masked_fill, "aten.masked_fill.Scalar")
MASKED_FILL_REFERENCE(masked_fill_tensor, "aten.masked_fill.Tensor")
MASKED_FILL_REFERENCE(masked_fill_, "aten.masked_fill_.Scalar")
