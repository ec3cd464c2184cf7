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
REFERENCE(view, "aten.view.default", .plan = plan_view, .unit = same_element)

static bool plan_reshape(reference_call *call) {
  const host_tensor *self = tensor_argument(call, "self");
  extents shape;
  if (!infer_shape(integers_argument(call, "shape"), self->count, &shape))
    return refuse_call(call, "the shape does not fit the number of elements");
  return split_by_element(
      call, (is_viewable_as(self, &shape) ? declare_view : declare_copy)(call, self, shape), 1);
}

REFERENCE(reshape, "aten.reshape.default", .plan = plan_reshape, .unit = same_element)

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
REFERENCE(unsqueeze, "aten.unsqueeze.default", .plan = plan_unsqueeze, .unit = same_element)

static bool plan_without(reference_call *call, const bool *may_go) {
  const host_tensor *self = tensor_argument(call, "self");
  extents shape = {0};
  for (int dim = 0; dim < self->shape.rank; dim++)
    if ((may_go && !may_go[dim]) || self->shape.size[dim] != 1)
      shape.size[shape.rank++] = self->shape.size[dim];
  return split_by_element(call, declare_view(call, self, shape), 1);
}

static bool plan_squeeze(reference_call *call) {
  return plan_without(call, NULL);
}

static bool plan_squeeze_listed(reference_call *call) {
  bool is_listed[CLOPS_MAX_RANK] = {false};
  clops_ints dims = integers_argument(call, "dim");
  for (size_t i = 0; i < dims.count; i++) {
    int dim = extents_dim(&tensor_argument(call, "self")->shape, dims.data[i]);
    if (dim < 0 || is_listed[dim])
      return refuse_call(call, "a dimension is out of range, or is named twice");
    is_listed[dim] = true;
  }
  return plan_without(call, is_listed);
}

REFERENCE(squeeze, "aten.squeeze.default", .plan = plan_squeeze, .unit = same_element)
REFERENCE(squeeze_dim, "aten.squeeze.dim", .plan = plan_squeeze_listed, .unit = same_element)
REFERENCE(squeeze_dims, "aten.squeeze.dims", .plan = plan_squeeze_listed, .unit = same_element)

/* The next views are stated as a walk through the row-major positions of `self`. */
static clops_tensor *new_walk(reference_call *call) {
  return reference_state(call, sizeof(clops_tensor));
}

static int64_t pitch_of(const extents *shape, int dim) {
  return extents_product(shape, dim + 1, shape->rank);
}

static void add_axis(clops_tensor *walk, int64_t size, int64_t pitch) {
  walk->shape[walk->rank] = size;
  walk->stride[walk->rank++] = pitch;
}

static bool plan_walk(reference_call *call, const clops_tensor *walk) {
  return split_by_element(call, declare_view(call, tensor_argument(call, "self"), extents_of(walk)),
                          1);
}

static void walked_element(reference_call *call, int64_t position) {
  int64_t source = storage_place(reference_state(call, sizeof(clops_tensor)), position);
  expect_exact(call, 0, position, number_at(tensor_argument(call, "self"), source));
}

static bool plan_swap(reference_call *call, int64_t dim0, int64_t dim1) {
  const extents *shape = &tensor_argument(call, "self")->shape;
  int a = extents_dim(shape, dim0), b = extents_dim(shape, dim1);
  if (a < 0 || b < 0)
    return refuse_call(call, "a dimension is out of range");
  clops_tensor *walk = new_walk(call);
  for (int dim = 0; dim < shape->rank; dim++) {
    int source = dim == a ? b : dim == b ? a : dim;
    add_axis(walk, shape->size[source], pitch_of(shape, source));
  }
  return plan_walk(call, walk);
}

static bool plan_t(reference_call *call) {
  if (tensor_argument(call, "self")->shape.rank > 2)
    return refuse_call(call, "self has more than 2 dimensions");
  return plan_swap(call, 0, -1);
}

static bool plan_transpose(reference_call *call) {
  return plan_swap(call, integer_argument(call, "dim0"), integer_argument(call, "dim1"));
}

static bool plan_permute(reference_call *call) {
  const extents *shape = &tensor_argument(call, "self")->shape;
  clops_ints dims = integers_argument(call, "dims");
  if (dims.count != (size_t)shape->rank)
    return refuse_call(call, "dims must name every dimension");
  clops_tensor *walk = new_walk(call);
  bool is_taken[CLOPS_MAX_RANK] = {false};
  for (size_t i = 0; i < dims.count; i++) {
    int dim = extents_dim(shape, dims.data[i]);
    if (dim < 0 || is_taken[dim])
      return refuse_call(call, "dims is no permutation");
    is_taken[dim] = true;
    add_axis(walk, shape->size[dim], pitch_of(shape, dim));
  }
  return plan_walk(call, walk);
}

static int64_t slice_end(reference_call *call, const char *name, int64_t size, int64_t otherwise) {
  int64_t end = has_argument(call, name) ? integer_argument(call, name) : otherwise;
  return end < -size ? 0 : end < 0 ? end + size : end < size ? end : size;
}

static bool plan_slice(reference_call *call) {
  const extents *shape = &tensor_argument(call, "self")->shape;
  int along = extents_dim(shape, integer_argument(call, "dim"));
  int64_t step = integer_argument(call, "step");
  if (shape->rank == 0 || along < 0 || step <= 0)
    return refuse_call(call, "dim is out of range, or step is not positive");
  int64_t size = shape->size[along], start = slice_end(call, "start", size, 0);
  int64_t end = slice_end(call, "end", size, size),
          count = end > start ? (end - start - 1) / step + 1 : 0;
  clops_tensor *walk = new_walk(call);
  walk->offset = start * pitch_of(shape, along);
  for (int dim = 0; dim < shape->rank; dim++)
    add_axis(walk, dim == along ? count : shape->size[dim],
             pitch_of(shape, dim) * (dim == along && count > 1 ? step : 1));
  return plan_walk(call, walk);
}

static bool plan_select(reference_call *call) {
  const extents *shape = &tensor_argument(call, "self")->shape;
  int along = extents_dim(shape, integer_argument(call, "dim"));
  int64_t index = integer_argument(call, "index");
  if (shape->rank == 0 || along < 0 || index < -shape->size[along] || index >= shape->size[along])
    return refuse_call(call, "dim or index is out of range");
  clops_tensor *walk = new_walk(call);
  walk->offset = (index < 0 ? index + shape->size[along] : index) * pitch_of(shape, along);
  for (int dim = 0; dim < shape->rank; dim++)
    if (dim != along)
      add_axis(walk, shape->size[dim], pitch_of(shape, dim));
  return plan_walk(call, walk);
}

static bool plan_expand(reference_call *call) {
  const extents *shape = &tensor_argument(call, "self")->shape;
  clops_ints sizes = integers_argument(call, "size");
  if (sizes.count < (size_t)shape->rank || sizes.count > CLOPS_MAX_RANK)
    return refuse_call(call, "size has too few or too many dimensions");
  clops_tensor *walk = new_walk(call);
  for (int i = 0, dim = shape->rank - (int)sizes.count; dim < shape->rank; i++, dim++)
    if (dim >= 0 && (sizes.data[i] == -1 || sizes.data[i] == shape->size[dim]))
      add_axis(walk, shape->size[dim], pitch_of(shape, dim));
    else if (sizes.data[i] >= 0 && (dim < 0 || shape->size[dim] == 1))
      add_axis(walk, sizes.data[i], 0);
    else
      return refuse_call(call, "self does not broadcast to size");
  return plan_walk(call, walk);
}

REFERENCE(t, "aten.t.default", .plan = plan_t, .unit = walked_element)
REFERENCE(transpose, "aten.transpose.int", .plan = plan_transpose, .unit = walked_element)
REFERENCE(permute, "aten.permute.default", .plan = plan_permute, .unit = walked_element)
REFERENCE(slice, "aten.slice.Tensor", .plan = plan_slice, .unit = walked_element)
REFERENCE(select, "aten.select.int", .plan = plan_select, .unit = walked_element)
REFERENCE(expand, "aten.expand.default", .plan = plan_expand, .unit = walked_element)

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
