/* Operators that return views. */
#include "dispatch/operator.h"
#include "engines/map/copy.h"

/* The body of an operator that is one of the helpers in view.h. */
#define RETURN_VIEW(helper, ...)                                                                   \
  clops_tensor view;                                                                               \
  TRY(helper(self, __VA_ARGS__, &view));                                                           \
  return call_view_result(call, out, &view)

OPERATOR(view, "aten.view.default", STORED_DTYPES, (TENSOR, self), (INTS, size), (VIEW, out)) {
  RETURN_VIEW(clops_view_reshape, size);
}

OPERATOR(unsafe_view, "aten._unsafe_view.default", STORED_DTYPES, (TENSOR, self), (INTS, size),
         (VIEW, out)) {
  RETURN_VIEW(clops_view_reshape, size);
}

OPERATOR(reshape, "aten.reshape.default", STORED_DTYPES, (TENSOR, self), (INTS, shape),
         (VIEW, out)) {
  clops_tensor view, copy = layout_contiguous(self->dtype, shape_of(self));
  if (clops_view_reshape(self, shape, &view) == CLOPS_OK)
    return call_view_result(call, out, &view);
  TRY(clops_view_reshape(&copy, shape, &view));
  REQUIRE(out && out->dtype == CLOPS_NO_DTYPE,
          "the result may be a view, so it needs an empty slot");
  TRY(call_result(call, out, view));
  copy.buffer = out->buffer;
  return copy_tensor(call, self, &copy);
}

OPERATOR(t, "aten.t.default", STORED_DTYPES, (TENSOR, self), (VIEW, out)) {
  REQUIRE(self->rank <= 2, "self has the shape %s, but may have at most 2 dimensions",
          SHAPE_TEXT(self));
  RETURN_VIEW(clops_view_transpose, 0, -1);
}

OPERATOR(transpose, "aten.transpose.int", STORED_DTYPES, (TENSOR, self), (INT, dim0), (INT, dim1),
         (VIEW, out)) {
  RETURN_VIEW(clops_view_transpose, dim0, dim1);
}

OPERATOR(permute, "aten.permute.default", STORED_DTYPES, (TENSOR, self), (INTS, dims),
         (VIEW, out)) {
  RETURN_VIEW(clops_view_permute, dims);
}

OPERATOR(slice, "aten.slice.Tensor", STORED_DTYPES, (TENSOR, self), (INT, dim, INT(0)),
         (INT_OR_NONE, start, NONE), (INT_OR_NONE, end, NONE), (INT, step, INT(1)), (VIEW, out)) {
  RETURN_VIEW(clops_view_slice, dim, start.as.integer,
              end.kind == CLOPS_KIND_NONE ? INT64_MAX : end.as.integer, step);
}

OPERATOR(select, "aten.select.int", STORED_DTYPES, (TENSOR, self), (INT, dim), (INT, index),
         (VIEW, out)) {
  RETURN_VIEW(clops_view_select, dim, index);
}

OPERATOR(expand, "aten.expand.default", STORED_DTYPES, (TENSOR, self), (INTS, size),
         (IGNORED, implicit, NONE), (VIEW, out)) {
  RETURN_VIEW(clops_view_expand, size);
}

OPERATOR(unsqueeze, "aten.unsqueeze.default", STORED_DTYPES, (TENSOR, self), (INT, dim),
         (VIEW, out)) {
  RETURN_VIEW(clops_view_unsqueeze, dim);
}

/* Drops those dimensions of a set whose size is 1. */
static clops_status squeeze(op_call *call, const clops_tensor *self, unsigned dims,
                            clops_tensor *out) {
  clops_tensor view = *self;
  for (int dim = self->rank - 1; dim >= 0; dim--)
    if (dims >> dim & 1 && self->shape[dim] == 1)
      TRY(clops_view_select(&view, dim, 0, &view));
  return call_view_result(call, out, &view);
}

static clops_status squeeze_listed(op_call *call, const clops_tensor *self, clops_ints dims,
                                   clops_tensor *out) {
  unsigned set = 0;
  for (size_t i = 0; i < dims.count; i++) {
    int dim = 0;
    TRY(wrap_dimension("dim", dims.data[i], self->rank, &dim));
    REQUIRE(!(set >> dim & 1), "dim names dimension %d twice", dim);
    set |= 1U << dim;
  }
  return squeeze(call, self, set, out);
}

OPERATOR(squeeze, "aten.squeeze.default", STORED_DTYPES, (TENSOR, self), (VIEW, out)) {
  return squeeze(call, self, ~0U, out);
}

OPERATOR(squeeze_dim, "aten.squeeze.dim", STORED_DTYPES, (TENSOR, self), (INT, dim), (VIEW, out)) {
  return squeeze_listed(call, self, CLOPS_INTS(dim), out);
}

OPERATOR(squeeze_dims, "aten.squeeze.dims", STORED_DTYPES, (TENSOR, self), (INTS, dim),
         (VIEW, out)) {
  return squeeze_listed(call, self, dim, out);
}

OPERATOR(as_strided_, "aten.as_strided_.default", STORED_DTYPES, (TENSOR, self), (INTS, size),
         (INTS, stride), (INT_OR_NONE, storage_offset, NONE), (VIEW, out)) {
  clops_tensor view;
  TRY(layout_from_strides(self->dtype, size, stride, &view));
  view.buffer = self->buffer;
  view.offset = storage_offset.kind == CLOPS_KIND_NONE ? self->offset : storage_offset.as.integer;
  return call_view_result(call, out, &view);
}

OPERATOR(unsqueeze_, "aten.unsqueeze_.default", STORED_DTYPES, (TENSOR, self), (INT, dim),
         (VIEW, out)) {
  RETURN_VIEW(clops_view_unsqueeze, dim);
}

static clops_status dimension_to_cut(const clops_tensor *self, int64_t dim, int *along) {
  REQUIRE(self->rank > 0, "a tensor of rank 0 has no dimension to cut");
  return wrap_dimension("dim", dim, self->rank, along);
}

static clops_status claim_slots(clops_results *list, int64_t count, clops_tensor **slots) {
  TRY(call_result_list(list, (size_t)count, slots));
  for (int64_t i = 0; i < count; i++)
    REQUIRE((*slots)[i].dtype == CLOPS_NO_DTYPE, "the results are views, so they need empty slots");
  return CLOPS_OK;
}

/* Cuts up to `length` off the front of `rest`. */
static clops_status cut_piece(op_call *call, clops_tensor *rest, int dim, int64_t length,
                              clops_tensor *slot) {
  clops_tensor piece = *rest;
  piece.shape[dim] = smaller(length, rest->shape[dim]);
  rest->shape[dim] -= piece.shape[dim];
  rest->offset += piece.shape[dim] * rest->stride[dim];
  return call_view_result(call, slot, &piece);
}

OPERATOR(split, "aten.split.Tensor", STORED_DTYPES, (TENSOR, self), (INT, split_size),
         (INT, dim, INT(0)), (VIEWS, out)) {
  int along = 0;
  TRY(dimension_to_cut(self, dim, &along));
  int64_t size = self->shape[along];
  REQUIRE(split_size > 0 || (split_size == 0 && size == 0),
          "split_size is %" PRId64 ", but must be positive", split_size);
  int64_t count = size > 0 ? divide_up(size, split_size) : 1;
  clops_tensor rest = *self, *slots = NULL;
  TRY(claim_slots(out, count, &slots));
  for (int64_t i = 0; i < count; i++)
    TRY(cut_piece(call, &rest, along, split_size, &slots[i]));
  return CLOPS_OK;
}

static bool adds_up_to(clops_ints sizes, int64_t total) {
  for (size_t i = 0; i < sizes.count; total -= sizes.data[i++])
    if (sizes.data[i] < 0 || sizes.data[i] > total)
      return false;
  return total == 0;
}

OPERATOR(split_with_sizes, "aten.split_with_sizes.default", STORED_DTYPES, (TENSOR, self),
         (INTS, split_sizes), (INT, dim, INT(0)), (VIEWS, out)) {
  int along = 0;
  TRY(dimension_to_cut(self, dim, &along));
  REQUIRE(adds_up_to(split_sizes, self->shape[along]),
          "split_sizes is %s, but must be sizes that add up to %" PRId64,
          INTS_TEXT(split_sizes.data, split_sizes.count), self->shape[along]);
  clops_tensor rest = *self, *slots = NULL;
  TRY(claim_slots(out, (int64_t)split_sizes.count, &slots));
  for (size_t i = 0; i < split_sizes.count; i++)
    TRY(cut_piece(call, &rest, along, split_sizes.data[i], &slots[i]));
  return CLOPS_OK;
}

OPERATOR(unbind, "aten.unbind.int", STORED_DTYPES, (TENSOR, self), (INT, dim, INT(0)),
         (VIEWS, out)) {
  int along = 0;
  clops_tensor view, *slots = NULL;
  TRY(dimension_to_cut(self, dim, &along));
  TRY(claim_slots(out, self->shape[along], &slots));
  for (int64_t i = 0; i < self->shape[along]; i++) {
    TRY(clops_view_select(self, along, i, &view));
    TRY(call_view_result(call, &slots[i], &view));
  }
  return CLOPS_OK;
}
