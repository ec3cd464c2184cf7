/* Running sums, and selections of elements by their values. */
#include "dispatch/operator.h"
#include "engines/map/copy.h"
#include "engines/scan/scan.h"
#include "engines/topk/topk.h"

static clops_status accumulate(op_call *call, enum reducer reducer, const clops_tensor *self,
                               int64_t dim, clops_dtype dtype, clops_tensor *out) {
  int along;
  TRY(wrap_dimension("dim", dim, self->rank, &along));
  if (!dtype)
    dtype = dtype_in(self->dtype, FLOATS) ? self->dtype : CLOPS_I64;
  REQUIRE(dtype_in(dtype, NUMBERS), "dtype is %s, but must be an integer or floating-point dtype",
          clops_dtype_name(dtype));
  TRY(call_result(call, out, layout_contiguous(dtype, shape_of(self))));
  return scan_run(call, reducer, self, along, dtype, out);
}

OPERATOR(cumsum, "aten.cumsum.default", REALS, (TENSOR, self), (INT, dim),
         (DTYPE_OR_NONE, dtype, NONE), (RESULT, out)) {
  return accumulate(call, REDUCE_SUM, self, dim, dtype, out);
}

OPERATOR(cumprod, "aten.cumprod.default", REALS, (TENSOR, self), (INT, dim),
         (DTYPE_OR_NONE, dtype, NONE), (RESULT, out)) {
  return accumulate(call, REDUCE_PRODUCT, self, dim, dtype, out);
}

OPERATOR(topk, "aten.topk.default", NUMBERS, (TENSOR, self), (INT, k), (INT, dim, INT(-1)),
         (BOOL, largest, BOOL(true)), (BOOL, sorted, BOOL(true)), (RESULT, values),
         (RESULT, indices)) {
  (void)sorted; /* Any order will do without it. */
  int along;
  TRY(wrap_dimension("dim", dim, self->rank, &along));
  int64_t length = self->rank > 0 ? self->shape[along] : 1;
  REQUIRE(k >= 0 && k <= length, "k is %" PRId64 ", but must be from 0 to %" PRId64, k, length);
  clops_tensor top = *self;
  top.shape[along] = k;
  TRY(call_result(call, values, layout_contiguous(self->dtype, shape_of(&top))));
  TRY(call_result(call, indices, layout_contiguous(CLOPS_I64, shape_of(&top))));
  return topk_run(call, self, along, largest, values, indices);
}

OPERATOR(nonzero, "aten.nonzero.default", REALS, (TENSOR, self), (RESULT, out)) {
  if (call->mode == CALL_SHAPES)
    return FAILURE(CLOPS_ERROR_UNSUPPORTED, "the result's shape depends on the contents of self");
  clops_tensor counts;
  int64_t found = element_count(self);
  TRY(scan_nonzero_counts(call, self, &counts));
  /* A call that is only prepared has no count to read, and any will build the same kernel. */
  if (call->mode == CALL_RUN && found > 0)
    TRY(scan_read_last(&counts, &found));
  else if (out && out->rank == 2 && found > 0)
    found = out->shape[0];
  TRY(call_result(call, out,
                  layout_ordered(CLOPS_I64, CLOPS_INTS(found, self->rank), (const int[]){0, 1})));
  return scan_coordinates(call, self, &counts, out);
}

OPERATOR(sort, "aten.sort.stable", REALS, (TENSOR, self), (IGNORED, stable, NONE),
         (INT, dim, INT(-1)), (BOOL, descending, BOOL(false)), (RESULT, values),
         (RESULT, indices)) {
  int along;
  TRY(wrap_dimension("dim", dim, self->rank, &along));
  TRY(call_result(call, values, layout_like(self->dtype, self)));
  TRY(call_result(call, indices, layout_like(CLOPS_I64, self)));
  clops_tensor keys = *self;
  if (self->dtype == CLOPS_B8) /* Sorting goes by the bits, and all bytes but 0 must tie. */
    TRY(input_as(call, self, CLOPS_U8, &keys));
  return topk_run(call, &keys, along, descending, values, indices);
}

OPERATOR(isin, "aten.isin.Tensor_Tensor", NUMBERS, (TENSOR, elements), (TENSOR, test_elements),
         (BOOL, assume_unique, BOOL(false)), (BOOL, invert, BOOL(false)), (RESULT, out)) {
  (void)assume_unique;
  REQUIRE(dtype_in(test_elements->dtype, NUMBERS),
          "test_elements is %s, but must hold real numbers",
          clops_dtype_name(test_elements->dtype));
  TRY(call_result(call, out, layout_contiguous(CLOPS_B8, shape_of(elements))));
  return search_run(call, elements, test_elements, invert, out);
}
