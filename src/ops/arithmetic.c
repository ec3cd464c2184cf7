/* Pointwise arithmetic. */
#include "dispatch/operator.h"
#include "engines/map.h"

static clops_status multiply(op_call *call, const clops_tensor *self, clops_value other,
                             clops_tensor *out) {
  map job = {.expression = "a * b", .inputs = {clops_tensor_value(self), other}};
  job.dtype = dtype_of_result(job.inputs, 2);
  return map_into_result(call, &job, job.dtype, out);
}

OPERATOR(mul, "aten.mul.Tensor", REALS, (TENSOR, self), (OPERAND, other), (RESULT, out)) {
  return multiply(call, self, other, out);
}

OPERATOR(mul_scalar, "aten.mul.Scalar", REALS, (TENSOR, self), (SCALAR, other), (RESULT, out)) {
  return multiply(call, self, other, out);
}
