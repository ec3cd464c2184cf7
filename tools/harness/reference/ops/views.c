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

static bool plan_unsqueeze(reference_call *call) {
  const host_tensor *self = tensor_argument(call, "self");
  extents shape = {.rank = self->shape.rank + 1};
  int dim = shape.rank <= CLOPS_MAX_RANK ? extents_dim(&shape, integer_argument(call, "dim")) : -1;
  if (dim < 0)
    return refuse_call(call, "dim is out of range");
  for (int d = 0; d < shape.rank; d++)
    shape.size[d] = d == dim ? 1 : self->shape.size[d - (d > dim)];
  return split_by_element(call, declare_view(call, self, shape), 1);
}

REFERENCE(unsqueeze_, "aten.unsqueeze_.default", .plan = plan_unsqueeze, .unit = same_element)

static bool plan_as_strided(reference_call *call) {
  const host_tensor *self = tensor_argument(call, "self");
  clops_tensor *view = reference_state(call, sizeof *view);
  extents shape, strides;
  view->offset = has_argument(call, "storage_offset") ? integer_argument(call, "storage_offset")
                                                      : self->layout.offset;
  if (!extents_from(integers_argument(call, "size"), &shape) ||
      !extents_from(integers_argument(call, "stride"), &strides) || strides.rank != shape.rank ||
      view->offset < 0)
    return refuse_call(call, "the size, strides or offset are not valid");
  view->rank = shape.rank;
  for (int dim = 0; dim < shape.rank; dim++) {
    view->shape[dim] = shape.size[dim];
    view->stride[dim] = strides.size[dim];
  }
  int64_t count = extents_count(&shape);
  if (count > 0 && storage_place(view, count - 1) >= self->storage_count)
    return refuse_call(call, "the view passes the end of the storage");
  return split_by_element(call, declare_view(call, self, shape), 1);
}

static void strided_element(reference_call *call, int64_t position) {
  const clops_tensor *view = reference_state(call, sizeof *view);
  expect_exact(call, 0, position,
               number_in_storage(tensor_argument(call, "self"), storage_place(view, position)));
}

REFERENCE(as_strided_, "aten.as_strided_.default", .plan = plan_as_strided, .unit = strided_element)

/* Piece i holds the indices from begins[i] up to begins[i + 1] of `dim`. A unit is a piece. */
typedef struct pieces {
  int dim;
  int64_t count, *begins;
} pieces;

static int64_t piece_count(const reference_call *call, int64_t size) {
  if (has_argument(call, "split_sizes"))
    return (int64_t)integers_argument(call, "split_sizes").count;
  if (!has_argument(call, "split_size"))
    return size;
  int64_t length = integer_argument(call, "split_size");
  return length > 0 && size > 0 ? (size - 1) / length + 1 : 1;
}

static int64_t piece_length(const reference_call *call, int64_t piece, int64_t rest) {
  if (has_argument(call, "split_sizes"))
    return integers_argument(call, "split_sizes").data[piece];
  int64_t length = has_argument(call, "split_size") ? integer_argument(call, "split_size") : 1;
  return length < rest ? length : rest;
}

static bool plan_pieces(reference_call *call) {
  const host_tensor *self = tensor_argument(call, "self");
  pieces *cut = reference_state(call, sizeof *cut);
  cut->dim = extents_dim(&self->shape, integer_argument(call, "dim"));
  if (self->shape.rank == 0 || cut->dim < 0)
    return refuse_call(call, "dim is out of range");
  int64_t size = self->shape.size[cut->dim];
  cut->count = piece_count(call, size);
  cut->begins = reference_memory(call, (size_t)cut->count + 1, sizeof(int64_t));
  bool keeps_dim = has_argument(call, "split_size") || has_argument(call, "split_sizes");
  for (int64_t i = 0; i < cut->count; i++) {
    int64_t rest = size - cut->begins[i], length = piece_length(call, i, rest);
    if (length < 0 || length > rest)
      return refuse_call(call, "a piece's size is out of range");
    cut->begins[i + 1] = cut->begins[i] + length;
    extents shape = {0};
    for (int dim = 0; dim < self->shape.rank; dim++)
      if (dim != cut->dim || keeps_dim)
        shape.size[shape.rank++] = dim == cut->dim ? length : self->shape.size[dim];
    declare_view(call, self, shape);
  }
  if (cut->begins[cut->count] != size)
    return refuse_call(call, "the pieces do not cover the dimension");
  return split_into(call, EXTENTS(cut->count), cut->count ? self->count / cut->count + 1 : 1);
}

static void piece_elements(reference_call *call, int64_t piece) {
  const host_tensor *self = tensor_argument(call, "self");
  const pieces *cut = reference_state(call, sizeof *cut);
  int64_t inner = extents_product(&self->shape, cut->dim + 1, self->shape.rank);
  int64_t first = cut->begins[piece] * inner, run = cut->begins[piece + 1] * inner - first;
  int64_t row = self->shape.size[cut->dim] * inner;
  int64_t count = extents_count(result_extents(call, (int)piece));
  FOR_SAMPLED(i, call, count)
  expect_exact(call, (int)piece, i, number_at(self, i / run * row + first + i % run));
}

REFERENCE(split, "aten.split.Tensor", .plan = plan_pieces, .unit = piece_elements)
REFERENCE(split_with_sizes, "aten.split_with_sizes.default", .plan = plan_pieces,
          .unit = piece_elements)
REFERENCE(unbind, "aten.unbind.int", .plan = plan_pieces, .unit = piece_elements)
