/* Softmax and its logarithm, with their gradients. */
#include "engines/rows/softmax.h"
#include "dispatch/operator.h"
#include "engines/map/copy.h"

/* Without `output` it runs forwards. */
static clops_status run(op_call *call, enum softmax_form form, const clops_tensor *input,
                        const clops_tensor *output, int64_t dim, clops_dtype dtype,
                        clops_tensor *slot) {
  int along = 0;
  TRY(wrap_dimension("dim", dim, input->rank, &along));
  TRY(call_result(call, slot, layout_contiguous(dtype, shape_of(input))));
  return softmax_run(call, form, input, output, along, slot);
}

static clops_status forward(op_call *call, enum softmax_form form, const clops_tensor *self,
                            int64_t dim, bool half_to_float, clops_tensor *out) {
  REQUIRE(!half_to_float || self->dtype == CLOPS_F16, "half_to_float needs f16, but self is %s",
          clops_dtype_name(self->dtype));
  return run(call, form, self, NULL, dim, half_to_float ? CLOPS_F32 : self->dtype, out);
}

static clops_status backward(op_call *call, enum softmax_form form, const clops_tensor *grad_output,
                             const clops_tensor *output, int64_t dim, clops_dtype input_dtype,
                             clops_tensor *grad_input) {
  TRY(check_shape("output", output, shape_of(grad_output)));
  TRY(check_dtype("output", output, grad_output->dtype));
  REQUIRE(input_dtype == output->dtype || (input_dtype == CLOPS_F16 && output->dtype == CLOPS_F32),
          "input_dtype is %s, which cannot have given an output of %s",
          clops_dtype_name(input_dtype), clops_dtype_name(output->dtype));
  return run(call, form, grad_output, output, dim, input_dtype, grad_input);
}

OPERATOR(softmax, "aten._softmax.default", FLOATS, (TENSOR, self), (INT, dim),
         (BOOL, half_to_float), (RESULT, out)) {
  return forward(call, SHARES, self, dim, half_to_float, out);
}

OPERATOR(safe_softmax, "aten._safe_softmax.default", REALS, (TENSOR, self), (INT, dim),
         (DTYPE_OR_NONE, dtype, NONE), (RESULT, out)) {
  clops_tensor input = *self;
  dtype = dtype ? dtype : self->dtype;
  REQUIRE(dtype_in(dtype, FLOATS), "a softmax needs a floating-point dtype, not %s",
          clops_dtype_name(dtype));
  int along = 0;
  TRY(wrap_dimension("dim", dim, self->rank, &along));
  TRY(call_result(call, out, layout_contiguous(dtype, shape_of(self))));
  if (self->dtype != CLOPS_F16 || dtype != CLOPS_F32) /* The kernel makes that cast itself. */
    TRY(input_as(call, self, dtype, &input));
  return run(call, SAFE, &input, NULL, dim, dtype, out);
}

OPERATOR(log_softmax, "aten._log_softmax.default", FLOATS, (TENSOR, self), (INT, dim),
         (BOOL, half_to_float), (RESULT, out)) {
  return forward(call, LOGARITHM, self, dim, half_to_float, out);
}

OPERATOR(softmax_backward_data, "aten._softmax_backward_data.default", FLOATS,
         (TENSOR, grad_output), (TENSOR, output), (INT, dim), (DTYPE, input_dtype),
         (RESULT, grad_input)) {
  return backward(call, SHARES, grad_output, output, dim, input_dtype, grad_input);
}

OPERATOR(log_softmax_backward_data, "aten._log_softmax_backward_data.default", FLOATS,
         (TENSOR, grad_output), (TENSOR, output), (INT, dim), (DTYPE, input_dtype),
         (RESULT, grad_input)) {
  return backward(call, LOGARITHM, grad_output, output, dim, input_dtype, grad_input);
}
