/* References of pads, and of the gradients of slices. */
#include "reference/reference.h"

/* What is added before (side 0) or after (side 1) a dimension. */
static int64_t pad_of(clops_ints pads, int rank, int dim, int side) {
  size_t at = 2 * (size_t)(rank - 1 - dim) + (size_t)side;
  return at < pads.count ? pads.data[at] : 0;
}

static bool plan_constant_pad(reference_call *call) {
  const host_tensor *self = tensor_argument(call, "self");
  clops_ints pads = integers_argument(call, "pad");
  extents shape = self->shape;
  if (pads.count % 2 != 0 || pads.count > 2 * (size_t)shape.rank)
    return refuse_call(call, "pad has the wrong length");
  for (int dim = 0; dim < shape.rank; dim++) {
    int64_t before = pad_of(pads, shape.rank, dim, 0), after = pad_of(pads, shape.rank, dim, 1);
    if (shape.size[dim] + (before < 0 ? before : 0) + (after < 0 ? after : 0) < 0)
      return refuse_call(call, "pad cuts too much");
    if ((before > 0 || after > 0) &&
        !number_fits(number_argument(call, "value"), part_dtype(self->dtype)))
      return refuse_call(call, "the value overflows the dtype");
    shape.size[dim] += before + after;
  }
  return split_by_element(call, declare_result(call, self->dtype, shape), 1);
}

static void constant_pad(reference_call *call, int64_t position) {
  const host_tensor *self = tensor_argument(call, "self");
  clops_ints pads = integers_argument(call, "pad");
  int64_t index[CLOPS_MAX_RANK];
  extents_index(result_extents(call, 0), position, index);
  bool is_inside = true;
  for (int dim = 0; dim < self->shape.rank; dim++) {
    index[dim] -= pad_of(pads, self->shape.rank, dim, 0);
    is_inside = is_inside && index[dim] >= 0 && index[dim] < self->shape.size[dim];
  }
  expect_exact(call, 0, position,
               is_inside ? number_at(self, extents_position(&self->shape, index))
                         : number_argument(call, "value"));
}

REFERENCE(constant_pad_nd, "aten.constant_pad_nd.default", .plan = plan_constant_pad,
          .unit = constant_pad)

static bool reflected_shape(reference_call *call, extents *shape) {
  const host_tensor *self = tensor_argument(call, "self");
  clops_ints pads = integers_argument(call, "padding");
  int rank = self->shape.rank;
  *shape = self->shape;
  if (pads.count != 4 || rank < 3 || rank > 4 || extents_product(shape, rank - 3, rank) == 0)
    return refuse_call(call, "it takes 4 pads, and planes that are not empty");
  for (int dim = rank - 2; dim < rank; dim++) {
    int64_t before = pad_of(pads, rank, dim, 0), after = pad_of(pads, rank, dim, 1);
    if (before >= shape->size[dim] || after >= shape->size[dim])
      return refuse_call(call, "a pad is not less than its size");
    shape->size[dim] += before + after;
    if (shape->size[dim] < 0)
      return refuse_call(call, "the pads cut too much");
  }
  return shape->size[rank - 2] > 0 || shape->size[rank - 1] > 0 ||
         refuse_call(call, "nothing is left");
}

/* The index of `self` along `dim` that the padded tensor shows at `at`. */
static int64_t mirrored(clops_ints pads, const extents *self, int dim, int64_t at) {
  int64_t last = self->size[dim] - 1;
  at -= pad_of(pads, self->rank, dim, 0);
  return at < 0 ? -at : at > last ? 2 * last - at : at;
}

static bool plan_reflection(reference_call *call) {
  clops_dtype dtype = tensor_argument(call, "self")->dtype;
  extents shape;
  if (dtype == CLOPS_B8)
    return refuse_call(call, "b8 is not supported");
  return reflected_shape(call, &shape) &&
         split_by_element(call, declare_result(call, dtype, shape), 1);
}

static void reflection(reference_call *call, int64_t position) {
  const host_tensor *self = tensor_argument(call, "self");
  int64_t index[CLOPS_MAX_RANK];
  extents_index(result_extents(call, 0), position, index);
  for (int dim = 0; dim < self->shape.rank; dim++)
    index[dim] = mirrored(integers_argument(call, "padding"), &self->shape, dim, index[dim]);
  expect_exact(call, 0, position, number_at(self, extents_position(&self->shape, index)));
}

REFERENCE(reflection_pad2d, "aten.reflection_pad2d.default", .plan = plan_reflection,
          .unit = reflection)

static bool plan_reflection_backward(reference_call *call) {
  const host_tensor *self = tensor_argument(call, "self");
  const host_tensor *gradient = tensor_argument(call, "grad_output");
  extents shape;
  if (!reflected_shape(call, &shape))
    return false;
  if (!holds_floats(self->dtype) || gradient->dtype != self->dtype ||
      !extents_equal(&gradient->shape, &shape))
    return refuse_call(call, "grad_output does not suit self");
  return split_by_element(call, declare_result(call, self->dtype, self->shape),
                          shape.size[shape.rank - 1] / 8 + 1);
}

static void reflection_backward(reference_call *call, int64_t position) {
  const host_tensor *gradient = tensor_argument(call, "grad_output");
  const extents *self = result_extents(call, 0);
  clops_ints pads = integers_argument(call, "padding");
  int y = self->rank - 2, x = self->rank - 1;
  int64_t index[CLOPS_MAX_RANK];
  extents_index(self, position, index);
  int64_t row = index[y], column = index[x];
  sum_of_terms sum = {0};
  for (index[y] = 0; index[y] < gradient->shape.size[y]; index[y]++) {
    if (mirrored(pads, self, y, index[y]) != row)
      continue;
    for (index[x] = 0; index[x] < gradient->shape.size[x]; index[x]++)
      if (mirrored(pads, self, x, index[x]) == column)
        add_term(&sum, real_at_index(gradient, index));
  }
  expect_sum(call, 0, position, sum);
}

REFERENCE(reflection_pad2d_backward, "aten.reflection_pad2d_backward.default",
          .plan = plan_reflection_backward, .unit = reflection_backward)

/* The indices start, start + step and so on of `dim`. A selection lacks `dim` in `shape`. */
typedef struct slice {
  int dim;
  int64_t start, step, length;
  extents shape;
} slice;

static int64_t slice_bound(int64_t bound, int64_t size) {
  bound += bound < 0 ? size : 0;
  return bound < 0 ? 0 : bound > size ? size : bound;
}

static bool cut_slice(reference_call *call, slice *cut) {
  int64_t size = cut->shape.size[cut->dim], end = slice_bound(integer_argument(call, "end"), size);
  cut->start = slice_bound(integer_argument(call, "start"), size);
  cut->step = integer_argument(call, "step");
  if (cut->step <= 0)
    return refuse_call(call, "the step must be positive");
  cut->length = end > cut->start ? (end - cut->start - 1) / cut->step + 1 : 0;
  cut->shape.size[cut->dim] = cut->length;
  return true;
}

static bool cut_selection(reference_call *call, slice *cut) {
  int64_t size = cut->shape.size[cut->dim], index = integer_argument(call, "index");
  if (index < -size || index >= size)
    return refuse_call(call, "the index is out of range");
  cut->start = index < 0 ? index + size : index;
  cut->step = cut->length = 1;
  cut->shape.rank--;
  for (int dim = cut->dim; dim < cut->shape.rank; dim++)
    cut->shape.size[dim] = cut->shape.size[dim + 1];
  return true;
}

static bool plan_embedding(reference_call *call) {
  const host_tensor *gradient = tensor_argument(call, "grad_output");
  slice *cut = reference_state(call, sizeof *cut);
  extents shape;
  if (!extents_from(integers_argument(call, "input_sizes"), &shape))
    return refuse_call(call, "the sizes are not valid");
  *cut = (slice){.dim = extents_dim(&shape, integer_argument(call, "dim")), .shape = shape};
  if (shape.rank == 0 || cut->dim < 0)
    return refuse_call(call, "dim is out of range");
  if (!(has_argument(call, "index") ? cut_selection(call, cut) : cut_slice(call, cut)))
    return false;
  extents common = cut->shape;
  if (!extents_broadcast(&common, &gradient->shape) || !extents_equal(&common, &cut->shape))
    return refuse_call(call, "grad_output does not broadcast to the slice");
  return split_by_element(call, declare_result(call, gradient->dtype, shape), 1);
}

static void embedded(reference_call *call, int64_t position) {
  const host_tensor *gradient = tensor_argument(call, "grad_output");
  const slice *cut = reference_state(call, sizeof *cut);
  const extents *shape = result_extents(call, 0);
  int64_t inner = extents_product(shape, cut->dim + 1, shape->rank), size = shape->size[cut->dim];
  int64_t outer = position / inner / size, at = position / inner % size - cut->start;
  if (at < 0 || at % cut->step != 0 || at / cut->step >= cut->length) {
    expect_integer(call, 0, position, 0);
    return;
  }
  int64_t in_slice = (outer * cut->length + at / cut->step) * inner + position % inner;
  expect_exact(
      call, 0, position,
      number_at(gradient, extents_narrow_position(&gradient->shape, &cut->shape, in_slice)));
}

REFERENCE(slice_backward, "aten.slice_backward.default", .plan = plan_embedding, .unit = embedded)
REFERENCE(select_backward, "aten.select_backward.default", .plan = plan_embedding, .unit = embedded)
