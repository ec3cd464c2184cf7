/* References of operators that return views. */
#include "reference/reference.h"

/* Sizes of which one may be -1, and stands for whatever makes `count` elements. */
static bool infer_shape(clops_ints sizes, int64_t count, extents *shape) {
  if (sizes.count > CLOPS_MAX_RANK)
    return false;
  int unknown = -1;
  *shape = (extents){.rank = (int)sizes.count};
  for (int dim = 0; dim < shape->rank; dim++) {
    if (sizes.data[dim] == -1 && unknown < 0)
      unknown = dim;
    else if (sizes.data[dim] < 0)
      return false;
    shape->size[dim] = dim == unknown ? 1 : sizes.data[dim];
  }
  if (unknown >= 0 && extents_count(shape) == 0)
    return false;
  if (unknown >= 0)
    shape->size[unknown] = count / extents_count(shape);
  return extents_count(shape) == count;
}

/* Where the elements stop being evenly spaced, a dimension of the new shape must begin. */
static bool is_viewable_as(const host_tensor *self, const extents *shape) {
  int64_t next_stride = -1;
  for (int dim = self->shape.rank - 1; dim >= 0 && self->count > 0; dim--) {
    if (self->shape.size[dim] == 1)
      continue;
    int64_t run = extents_product(&self->shape, dim + 1, self->shape.rank);
    bool is_allowed = next_stride < 0 || self->layout.stride[dim] == next_stride;
    for (int first = 0; first < shape->rank; first++)
      is_allowed = is_allowed || extents_product(shape, first, shape->rank) == run;
    if (!is_allowed)
      return false;
    next_stride = self->layout.stride[dim] * self->shape.size[dim];
  }
  return true;
}

static bool plan_view(reference_call *call) {
  const host_tensor *self = tensor_argument(call, "self");
  extents shape;
  if (!infer_shape(integers_argument(call, "size"), self->count, &shape))
    return refuse_call(call, "the size does not fit the number of elements");
  if (!is_viewable_as(self, &shape))
    return refuse_call(call, "the strides would need a copy");
  return split_by_element(call, declare_view(call, self, shape), 1);
}

static void same_element(reference_call *call, int64_t position) {
  expect_exact(call, 0, position, number_at(tensor_argument(call, "self"), position));
}

REFERENCE(unsafe_view, "aten._unsafe_view.default", .plan = plan_view, .unit = same_element)
