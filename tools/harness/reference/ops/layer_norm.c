/* References of layer norm, RMS norm and their gradients, with the input seen as a matrix. */
#include "reference/reference.h"

#include <float.h>

typedef struct matrix {
  int64_t rows, length;
  extents normalized, statistics;
  const host_tensor *input, *weight, *bias, *grad_out, *mean, *rstd; /* RMS norm has no mean. */
} matrix;

static bool suits(const host_tensor *tensor, const extents *shape, clops_dtype dtype) {
  return !tensor || (extents_equal(&tensor->shape, shape) && tensor->dtype == dtype);
}

static bool find_matrix(reference_call *call, matrix *m, bool mixes_dtypes) {
  m->input = tensor_argument(call, "input");
  m->weight = tensor_argument(call, "weight");
  m->bias = tensor_argument(call, "bias");
  m->statistics = m->input->shape;
  if (!holds_floats(m->input->dtype))
    return refuse_call(call, "the input must hold floats");
  if (!extents_from(integers_argument(call, "normalized_shape"), &m->normalized) ||
      m->normalized.rank == 0 || m->normalized.rank > m->statistics.rank)
    return refuse_call(call, "normalized_shape has no dimensions, or too many");
  for (int i = 0, dim = m->statistics.rank - m->normalized.rank; i < m->normalized.rank; i++) {
    if (m->statistics.size[dim + i] != m->normalized.size[i])
      return refuse_call(call, "the input must end in normalized_shape");
    m->statistics.size[dim + i] = 1;
  }
  clops_dtype weight_dtype = mixes_dtypes && m->weight ? m->weight->dtype : m->input->dtype;
  if (!suits(m->weight, &m->normalized, weight_dtype) ||
      !suits(m->bias, &m->normalized, m->input->dtype))
    return refuse_call(call, "weight and bias must have normalized_shape and the input's dtype");
  m->rows = extents_count(&m->statistics);
  m->length = extents_count(&m->normalized);
  return true;
}

static double weight_at(const matrix *m, int64_t column) {
  return m->weight ? real_at(m->weight, column) : 1;
}

static bool plan_forward(reference_call *call) {
  matrix *m = reference_state(call, sizeof *m);
  if (!find_matrix(call, m, false))
    return false;
  declare_result(call, m->input->dtype, m->input->shape);
  declare_result(call, computing_dtype(m->input->dtype), m->statistics);
  declare_result(call, computing_dtype(m->input->dtype), m->statistics);
  return split_by_element(call, 1, 2 * m->length);
}

static void forward(reference_call *call, int64_t row) {
  const matrix *m = reference_state(call, sizeof *m);
  int64_t start = row * m->length;
  sum_of_terms mean = {0};
  double squares = 0;
  for (int64_t column = 0; column < m->length; column++)
    add_term(&mean, real_at(m->input, start + column));
  if (m->length > 0) {
    mean.value /= (double)m->length;
    mean.magnitude /= (double)m->length;
  }
  for (int64_t column = 0; column < m->length; column++)
    squares += pow(real_at(m->input, start + column) - mean.value, 2);
  double rstd = 1 / sqrt(squares / (double)m->length + real_argument(call, "eps"));
  expect_sum(call, 1, row, mean);
  expect_real(call, 2, row, rstd, rstd, m->length);
  FOR_SAMPLED(column, call, m->length) {
    sum_of_terms result = scaled_sum(mean, -1);
    add_term(&result, real_at(m->input, start + column));
    result = scaled_sum(result, rstd * weight_at(m, column));
    add_term(&result, m->bias ? real_at(m->bias, column) : 0);
    expect_sum(call, 0, start + column, result);
  }
}

static const bool keeps_rstd = true;

static bool plan_rms(reference_call *call) {
  matrix *m = reference_state(call, sizeof *m);
  if (!find_matrix(call, m, !reference_variant(call)))
    return false;
  declare_result(call, m->input->dtype, m->input->shape);
  if (reference_variant(call))
    declare_result(call, computing_dtype(m->input->dtype), m->statistics);
  return split_into(call, m->statistics, 2 * m->length);
}

static void rms(reference_call *call, int64_t row) {
  const matrix *m = reference_state(call, sizeof *m);
  int64_t start = row * m->length;
  double squares = 0, eps = m->input->dtype == CLOPS_F64 ? DBL_EPSILON : FLT_EPSILON;
  if (has_argument(call, "eps"))
    eps = real_argument(call, "eps");
  for (int64_t column = 0; column < m->length; column++)
    squares += pow(real_at(m->input, start + column), 2);
  double rstd = 1 / sqrt(squares / (double)m->length + eps);
  if (reference_variant(call))
    expect_real(call, 1, row, rstd, rstd, m->length);
  FOR_SAMPLED(column, call, m->length) {
    double value = real_at(m->input, start + column) * rstd * weight_at(m, column);
    expect_real(call, 0, start + column, value, fabs(value), m->length);
  }
}

static bool is_statistic(const matrix *m, const host_tensor *tensor) {
  return tensor->count == m->rows && tensor->dtype == computing_dtype(m->input->dtype);
}

static bool plan_backward(reference_call *call) {
  matrix *m = reference_state(call, sizeof *m);
  if (!find_matrix(call, m, false))
    return false;
  draw_positive(tensor_argument(call, "rstd"));
  m->grad_out = tensor_argument(call, "grad_out");
  m->mean = tensor_argument(call, "mean");
  m->rstd = tensor_argument(call, "rstd");
  if (!suits(m->grad_out, &m->input->shape, m->input->dtype))
    return refuse_call(call, "grad_out must be like the input");
  if ((m->mean && !is_statistic(m, m->mean)) || !is_statistic(m, m->rstd))
    return refuse_call(call, "mean and rstd must be like the results of the forward call");
  clops_ints mask = integers_argument(call, "output_mask");
  if (mask.count != (m->mean ? 3 : 2))
    return refuse_call(call, "output_mask must have a flag for each gradient");
  const host_tensor *sources[] = {m->input, m->weight, m->bias};
  for (size_t i = 0; i < mask.count; i++) {
    if (!mask.data[i])
      declare_absent(call);
    else if (sources[i])
      declare_result(call, sources[i]->dtype, sources[i]->shape);
    else
      return refuse_call(call, "None has no gradient");
  }
  int64_t longer = m->rows > m->length ? m->rows : m->length;
  return split_into(call, EXTENTS(longer), 3 * (m->rows + m->length));
}

static double normalized_at(const matrix *m, int64_t row, int64_t column) {
  double mean = m->mean ? real_at(m->mean, row) : 0;
  return (real_at(m->input, row * m->length + column) - mean) * real_at(m->rstd, row);
}

static void input_gradient(reference_call *call, const matrix *m, int64_t row) {
  int64_t start = row * m->length;
  sum_of_terms plain = {0}, projected = {0};
  for (int64_t column = 0; column < m->length; column++) {
    double share = real_at(m->grad_out, start + column) * weight_at(m, column) / (double)m->length;
    add_term(&plain, m->mean ? share : 0);
    add_term(&projected, share * normalized_at(m, row, column));
  }
  FOR_SAMPLED(column, call, m->length) {
    sum_of_terms result = scaled_sum(projected, -normalized_at(m, row, column));
    result.value -= plain.value;
    result.magnitude += plain.magnitude;
    add_term(&result, real_at(m->grad_out, start + column) * weight_at(m, column));
    expect_sum(call, 0, start + column, scaled_sum(result, real_at(m->rstd, row)));
  }
}

static void parameter_gradients(reference_call *call, const matrix *m, int64_t column) {
  sum_of_terms weight = {0}, bias = {0};
  for (int64_t row = 0; row < m->rows; row++) {
    double gradient = real_at(m->grad_out, row * m->length + column);
    add_term(&weight, gradient * normalized_at(m, row, column));
    add_term(&bias, gradient);
  }
  expect_sum(call, 1, column, weight);
  if (m->mean)
    expect_sum(call, 2, column, bias);
}

/* A unit is a row and a column, so that any sample has both. The fewer of the two repeat. */
static void backward(reference_call *call, int64_t unit) {
  const matrix *m = reference_state(call, sizeof *m);
  if (m->rows > 0)
    input_gradient(call, m, unit % m->rows);
  if (m->length > 0)
    parameter_gradients(call, m, unit % m->length);
}

REFERENCE(native_layer_norm, "aten.native_layer_norm.default", .plan = plan_forward,
          .unit = forward)
REFERENCE(native_layer_norm_backward, "aten.native_layer_norm_backward.default",
          .plan = plan_backward, .unit = backward)
REFERENCE(fused_rms_norm, "aten._fused_rms_norm.default", .plan = plan_rms, .unit = rms,
          .variant = &keeps_rstd)
REFERENCE(fused_rms_norm_backward, "aten._fused_rms_norm_backward.default", .plan = plan_backward,
          .unit = backward)
REFERENCE(rms_norm, "aten.rms_norm.default", .plan = plan_rms, .unit = rms)
