/* References of weight norm and its gradients. A unit is a slice of `v`. */
#include "reference/reference.h"

typedef struct weight {
  const host_tensor *v, *g;
  int64_t slices, length;
  bool is_by_first;
} weight;

static int64_t position_in(const weight *it, int64_t slice, int64_t i) {
  return it->is_by_first ? slice * it->length + i : i * it->slices + slice;
}

static bool is_row(const host_tensor *tensor, int64_t count, clops_dtype dtype) {
  int long_sides = 0;
  for (int i = 0; i < tensor->shape.rank; i++)
    long_sides += tensor->shape.size[i] != 1;
  return long_sides <= 1 && tensor->count == count && tensor->dtype == dtype;
}

/* Declares the first result. */
static bool plan_weight(reference_call *call, const char *v, const char *g) {
  weight *it = reference_state(call, sizeof *it);
  int64_t dim = integer_argument(call, "dim");
  *it = (weight){tensor_argument(call, v), tensor_argument(call, g), .is_by_first = dim == 0};
  int rank = it->v->shape.rank;
  if (!holds_floats(it->v->dtype) || rank == 0 || (dim != 0 && dim != rank - 1))
    return refuse_call(call, "dim must be the first or the last of a tensor of floats");
  it->slices = it->v->shape.size[dim];
  it->length = it->slices ? it->v->count / it->slices : 0;
  if (!is_row(it->g, it->slices, it->v->dtype))
    return refuse_call(call, "g must be a row of one number for each slice");
  declare_result(call, it->v->dtype, it->v->shape);
  return split_into(call, EXTENTS(it->slices), it->length + 1);
}

static sum_of_terms dot_with_v(const weight *it, const host_tensor *other, int64_t slice) {
  sum_of_terms sum = {0};
  for (int64_t i = 0; i < it->length; i++) {
    int64_t at = position_in(it, slice, i);
    add_term(&sum, real_at(other, at) * real_at(it->v, at));
  }
  return sum;
}

static bool plan_forward(reference_call *call) {
  if (!plan_weight(call, "v", "g"))
    return false;
  const host_tensor *g = tensor_argument(call, "g");
  declare_result(call, computing_dtype(g->dtype), g->shape);
  return true;
}

static void forward_slice(reference_call *call, int64_t slice) {
  const weight *it = reference_state(call, sizeof *it);
  double norm = sqrt(dot_with_v(it, it->v, slice).value);
  expect_real(call, 1, slice, norm, norm, it->length);
  FOR_SAMPLED(i, call, it->length) {
    int64_t at = position_in(it, slice, i);
    double value = real_at(it->v, at) * real_at(it->g, slice) / norm;
    expect_real(call, 0, at, value, fabs(value), it->length);
  }
}

REFERENCE(weight_norm_interface, "aten._weight_norm_interface.default", .plan = plan_forward,
          .unit = forward_slice)

static bool plan_backward(reference_call *call) {
  if (!plan_weight(call, "saved_v", "saved_g"))
    return false;
  const weight *it = reference_state(call, sizeof *it);
  const host_tensor *grad_w = tensor_argument(call, "grad_w");
  host_tensor *norms = tensor_argument(call, "saved_norms");
  if (grad_w->dtype != it->v->dtype || !extents_equal(&grad_w->shape, &it->v->shape) ||
      !is_row(norms, it->slices, computing_dtype(it->v->dtype)))
    return refuse_call(call, "grad_w and saved_norms must be like the forward call's results");
  draw_positive(norms);
  declare_result(call, it->g->dtype, it->g->shape);
  return true;
}

static void backward_slice(reference_call *call, int64_t slice) {
  const weight *it = reference_state(call, sizeof *it);
  const host_tensor *grad_w = tensor_argument(call, "grad_w");
  double norm = real_at(tensor_argument(call, "saved_norms"), slice), g = real_at(it->g, slice);
  sum_of_terms dot = dot_with_v(it, grad_w, slice);
  expect_sum(call, 1, slice, scaled_sum(dot, 1 / norm));
  FOR_SAMPLED(i, call, it->length) {
    int64_t at = position_in(it, slice, i);
    sum_of_terms sum = scaled_sum(dot, -g * real_at(it->v, at) / pow(norm, 3));
    add_term(&sum, g * real_at(grad_w, at) / norm);
    expect_sum(call, 0, at, sum);
  }
}

REFERENCE(weight_norm_interface_backward, "aten._weight_norm_interface_backward.default",
          .plan = plan_backward, .unit = backward_slice)
