/* References of softmax and its logarithm, with their gradients. A unit is a row. */
#include "reference/reference.h"

/* The variant of the logarithmic operators. */
static const bool logarithmic = true;

typedef struct row_shape {
  int64_t length, inner; /* Elements of a row lie `inner` positions apart. */
} row_shape;

static bool split_rows(reference_call *call, const host_tensor *tensor, clops_dtype dtype) {
  const extents *shape = &tensor->shape;
  int dim = extents_dim(shape, integer_argument(call, "dim"));
  if (dim < 0)
    return refuse_call(call, "dim is out of range");
  if (!holds_floats(dtype) || holds_complex(tensor->dtype))
    return refuse_call(call, "the tensors must hold floats");
  row_shape *rows = reference_state(call, sizeof *rows);
  *rows =
      (row_shape){shape->rank ? shape->size[dim] : 1, extents_product(shape, dim + 1, shape->rank)};
  declare_result(call, dtype, *shape);
  return split_into(call, EXTENTS(extents_product(shape, 0, dim), rows->inner), 2 * rows->length);
}

static int64_t position_in(const row_shape *rows, int64_t row, int64_t column) {
  return (row / rows->inner * rows->length + column) * rows->inner + row % rows->inner;
}

static clops_dtype cast_dtype(const reference_call *call) {
  return has_argument(call, "dtype") ? value_argument(call, "dtype").as.dtype
                                     : tensor_argument(call, "self")->dtype;
}

static bool plan_forward(reference_call *call) {
  const host_tensor *self = tensor_argument(call, "self");
  bool widens = flag_argument(call, "half_to_float");
  if (widens && self->dtype != CLOPS_F16)
    return refuse_call(call, "half_to_float needs f16");
  return split_rows(call, self, widens ? CLOPS_F32 : cast_dtype(call));
}

static void forward(reference_call *call, int64_t row) {
  const host_tensor *self = tensor_argument(call, "self");
  const row_shape *rows = reference_state(call, sizeof *rows);
  clops_dtype dtype = cast_dtype(call);
  bool is_masked = !has_argument(call, "half_to_float"); /* Which _safe_softmax alone lacks. */
  for (int64_t column = 0; column < rows->length && is_masked; column++)
    is_masked = rounded_to(dtype, real_at(self, position_in(rows, row, column))) == -INFINITY;
  double top = -INFINITY, sum = 0;
  for (int64_t column = 0; column < rows->length; column++)
    top = fmax(top, rounded_to(dtype, real_at(self, position_in(rows, row, column))));
  for (int64_t column = 0; column < rows->length; column++)
    sum += exp(rounded_to(dtype, real_at(self, position_in(rows, row, column))) - top);
  FOR_SAMPLED(column, call, rows->length) {
    int64_t position = position_in(rows, row, column);
    double power = rounded_to(dtype, real_at(self, position)) - top, share = exp(power) / sum;
    /* A relative error of the sum is an absolute one of its logarithm; exp does the reverse. */
    if (is_masked)
      expect_integer(call, 0, position, 0);
    else if (reference_variant(call))
      expect_real(call, 0, position, power - log(sum), 1 - power + log(sum), rows->length);
    else
      expect_real(call, 0, position, share, share * (1 - power), rows->length);
  }
}

static bool plan_backward(reference_call *call) {
  const host_tensor *gradient = tensor_argument(call, "grad_output");
  host_tensor *output = tensor_argument(call, "output");
  clops_dtype dtype = value_argument(call, "input_dtype").as.dtype;
  if (!extents_equal(&gradient->shape, &output->shape) || gradient->dtype != output->dtype)
    return refuse_call(call, "grad_output and output must be alike");
  if (dtype != output->dtype && (dtype != CLOPS_F16 || output->dtype != CLOPS_F32))
    return refuse_call(call, "input_dtype does not suit the output");
  if (reference_variant(call))
    draw_between(output, -8, 0);
  else
    draw_between(output, 0, 1);
  return split_rows(call, gradient, dtype);
}

static void backward(reference_call *call, int64_t row) {
  const host_tensor *gradient = tensor_argument(call, "grad_output");
  const host_tensor *output = tensor_argument(call, "output");
  const row_shape *rows = reference_state(call, sizeof *rows);
  bool is_log = reference_variant(call);
  sum_of_terms total = {0};
  for (int64_t column = 0; column < rows->length; column++) {
    int64_t position = position_in(rows, row, column);
    add_term(&total, real_at(gradient, position) * (is_log ? 1 : real_at(output, position)));
  }
  FOR_SAMPLED(column, call, rows->length) {
    int64_t position = position_in(rows, row, column);
    double g = real_at(gradient, position), y = real_at(output, position);
    sum_of_terms result = scaled_sum(total, is_log ? -exp(y) : -y);
    add_term(&result, is_log ? g : g * y);
    expect_sum(call, 0, position, result);
  }
}

REFERENCE(softmax, "aten._softmax.default", .plan = plan_forward, .unit = forward)
REFERENCE(safe_softmax, "aten._safe_softmax.default", .plan = plan_forward, .unit = forward)
REFERENCE(log_softmax, "aten._log_softmax.default", .plan = plan_forward, .unit = forward,
          .variant = &logarithmic)
REFERENCE(softmax_backward_data, "aten._softmax_backward_data.default", .plan = plan_backward,
          .unit = backward)
REFERENCE(log_softmax_backward_data, "aten._log_softmax_backward_data.default",
          .plan = plan_backward, .unit = backward, .variant = &logarithmic)
