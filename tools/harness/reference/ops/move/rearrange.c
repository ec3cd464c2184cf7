/* References of rolls, flips, repeats and triangles. */
#include "reference/reference.h"

static bool declare_like_self(reference_call *call) {
  const host_tensor *self = tensor_argument(call, "self");
  return split_by_element(call, declare_result(call, self->dtype, self->shape), 1);
}

static void expect_self_at(reference_call *call, int64_t position, const int64_t *index) {
  const host_tensor *self = tensor_argument(call, "self");
  expect_exact(call, 0, position, number_at(self, extents_position(&self->shape, index)));
}

static bool plan_roll(reference_call *call) {
  const host_tensor *self = tensor_argument(call, "self");
  clops_ints dims = integers_argument(call, "dims");
  if (integers_argument(call, "shifts").count != (dims.count ? dims.count : 1))
    return refuse_call(call, "shifts and dims differ in length");
  for (size_t i = 0; i < dims.count && self->count > 0; i++)
    if (self->shape.rank == 0 || extents_dim(&self->shape, dims.data[i]) < 0)
      return refuse_call(call, "a dimension is out of range");
  return declare_like_self(call);
}

static int64_t rolled_back(int64_t at, int64_t shift, int64_t size) {
  return (at - shift % size + size) % size;
}

static void roll(reference_call *call, int64_t position) {
  const host_tensor *self = tensor_argument(call, "self");
  clops_ints shifts = integers_argument(call, "shifts"), dims = integers_argument(call, "dims");
  int64_t index[CLOPS_MAX_RANK];
  extents_index(&self->shape,
                dims.count ? position : rolled_back(position, shifts.data[0], self->count), index);
  for (size_t i = 0; i < dims.count; i++) {
    int dim = extents_dim(&self->shape, dims.data[i]);
    index[dim] = rolled_back(index[dim], shifts.data[i], self->shape.size[dim]);
  }
  expect_self_at(call, position, index);
}

REFERENCE(roll, "aten.roll.default", .plan = plan_roll, .unit = roll)

static bool plan_flip(reference_call *call) {
  clops_ints dims = integers_argument(call, "dims");
  bool *is_flipped = reference_state(call, CLOPS_MAX_RANK * sizeof(bool));
  for (size_t i = 0; i < dims.count; i++) {
    int dim = extents_dim(&tensor_argument(call, "self")->shape, dims.data[i]);
    if (dim < 0 || is_flipped[dim])
      return refuse_call(call, "a dimension is out of range, or named twice");
    is_flipped[dim] = true;
  }
  return declare_like_self(call);
}

static void flip(reference_call *call, int64_t position) {
  const bool *is_flipped = reference_state(call, CLOPS_MAX_RANK * sizeof(bool));
  const extents *shape = result_extents(call, 0);
  int64_t index[CLOPS_MAX_RANK];
  extents_index(shape, position, index);
  for (int dim = 0; dim < shape->rank; dim++)
    if (is_flipped[dim])
      index[dim] = shape->size[dim] - 1 - index[dim];
  expect_self_at(call, position, index);
}

REFERENCE(flip, "aten.flip.default", .plan = plan_flip, .unit = flip)

static bool plan_repeat(reference_call *call) {
  const host_tensor *self = tensor_argument(call, "self");
  extents shape;
  if (!extents_from(integers_argument(call, "repeats"), &shape) || shape.rank < self->shape.rank)
    return refuse_call(call, "repeats has a negative number, or too few");
  for (int dim = 0; dim < self->shape.rank; dim++)
    shape.size[shape.rank - self->shape.rank + dim] *= self->shape.size[dim];
  return split_by_element(call, declare_result(call, self->dtype, shape), 1);
}

static void repeat(reference_call *call, int64_t position) {
  const extents *own = &tensor_argument(call, "self")->shape, *shape = result_extents(call, 0);
  int64_t index[CLOPS_MAX_RANK], *own_index = index + shape->rank - own->rank;
  extents_index(shape, position, index);
  for (int dim = 0; dim < own->rank; dim++)
    own_index[dim] %= own->size[dim];
  expect_self_at(call, position, own_index);
}

REFERENCE(repeat, "aten.repeat.default", .plan = plan_repeat, .unit = repeat)

static bool plan_triangle(reference_call *call) {
  if (tensor_argument(call, "self")->shape.rank < 2)
    return refuse_call(call, "self must have at least 2 dimensions");
  return declare_like_self(call);
}

static void triangle(reference_call *call, int64_t position, bool is_lower) {
  const host_tensor *self = tensor_argument(call, "self");
  int64_t index[CLOPS_MAX_RANK], limit = integer_argument(call, "diagonal");
  extents_index(&self->shape, position, index);
  int64_t diagonal = index[self->shape.rank - 1] - index[self->shape.rank - 2];
  bool is_kept = is_lower ? diagonal <= limit : diagonal >= limit;
  expect_exact(call, 0, position, is_kept ? number_at(self, position) : integer_number(0));
}

static void tril(reference_call *call, int64_t position) {
  triangle(call, position, true);
}

static void triu(reference_call *call, int64_t position) {
  triangle(call, position, false);
}

REFERENCE(tril, "aten.tril.default", .plan = plan_triangle, .unit = tril)
REFERENCE(triu, "aten.triu.default", .plan = plan_triangle, .unit = triu)
