/* Copies, casts, fills and new tensors. */
#include "dispatch/operator.h"
#include "engines/map/copy.h"

static clops_dtype dtype_or_own(clops_dtype dtype, const clops_tensor *self) {
  return dtype == CLOPS_NO_DTYPE ? self->dtype : dtype;
}

static clops_status copy_to_result(op_call *call, const clops_tensor *self, clops_dtype dtype,
                                   clops_memory_format format, clops_tensor *out) {
  int rank = format == CLOPS_CHANNELS_LAST ? 4 : format == CLOPS_CHANNELS_LAST_3D ? 5 : self->rank;
  REQUIRE(self->rank == rank, "memory_format needs %d dimensions, but self has shape %s", rank,
          SHAPE_TEXT(self));
  TRY(call_pointwise_result(call, out,
                            format == CLOPS_PRESERVE_FORMAT
                                ? layout_like(dtype, self)
                                : layout_in_format(dtype, shape_of(self), format)));
  return copy_tensor(call, self, out);
}

OPERATOR(to_copy, "aten._to_copy.default", STORED_DTYPES, (TENSOR, self),
         (DTYPE_OR_NONE, dtype, NONE), (LAYOUT, layout, NONE), (IGNORED, device, NONE),
         (IGNORED, pin_memory, NONE), (IGNORED, non_blocking, BOOL(false)),
         (MEMORY_FORMAT, memory_format, NONE), (RESULT, out)) {
  return copy_to_result(call, self, dtype_or_own(dtype, self), memory_format, out);
}

OPERATOR(clone, "aten.clone.default", STORED_DTYPES, (TENSOR, self),
         (MEMORY_FORMAT, memory_format, NONE), (RESULT, out)) {
  return copy_to_result(call, self, self->dtype, memory_format, out);
}

OPERATOR(lift_fresh_copy, "aten.lift_fresh_copy.default", STORED_DTYPES, (TENSOR, self),
         (RESULT, out)) {
  return copy_to_result(call, self, self->dtype, CLOPS_CONTIGUOUS_FORMAT, out);
}

OPERATOR(copy_, "aten.copy_.default", STORED_DTYPES, (SELF, self), (TENSOR, src),
         (IGNORED, non_blocking, BOOL(false))) {
  return copy_tensor(call, src, self);
}

OPERATOR(fill_, "aten.fill_.Scalar", ALL_DTYPES, (SELF, self), (SCALAR, value)) {
  TRY(scalar_check_fits("value", value, dtype_of_parts(self->dtype)));
  return fill_tensor(call, self, value);
}

OPERATOR(fill_tensor_, "aten.fill_.Tensor", ALL_DTYPES, (SELF, self), (TENSOR, value)) {
  TRY(check_shape("value", value, CLOPS_NO_INTS));
  return copy_tensor(call, value, self);
}

/* ATen's TensorOptions, as the last arguments. */
#define OPTIONS                                                                                    \
  (DTYPE_OR_NONE, dtype, NONE), (LAYOUT, layout, NONE), (IGNORED, device, NONE),                   \
      (IGNORED, pin_memory, NONE)

static clops_status new_result(op_call *call, clops_dtype dtype, clops_ints size,
                               clops_tensor *out) {
  clops_tensor layout;
  TRY(layout_from_sizes("size", dtype, size, &layout));
  return call_result(call, out, layout);
}

static clops_status new_filled(op_call *call, clops_dtype dtype, clops_ints size,
                               clops_scalar value, clops_tensor *out) {
  TRY(scalar_check_fits("fill_value", value, dtype_of_parts(dtype)));
  TRY(new_result(call, dtype, size, out));
  return fill_tensor(call, out, value);
}

OPERATOR(new_empty, "aten.new_empty.default", ALL_DTYPES, (TENSOR, self), (INTS, size), OPTIONS,
         (RESULT, out)) {
  return new_result(call, dtype_or_own(dtype, self), size, out);
}

OPERATOR(new_empty_strided, "aten.new_empty_strided.default", ALL_DTYPES, (TENSOR, self),
         (INTS, size), (INTS, stride), OPTIONS, (RESULT, out)) {
  clops_tensor layout;
  TRY(layout_from_strides(dtype_or_own(dtype, self), size, stride, &layout));
  return call_result(call, out, layout);
}

OPERATOR(new_full, "aten.new_full.default", ALL_DTYPES, (TENSOR, self), (INTS, size),
         (SCALAR, fill_value), OPTIONS, (RESULT, out)) {
  return new_filled(call, dtype_or_own(dtype, self), size, fill_value, out);
}

OPERATOR(new_ones, "aten.new_ones.default", ALL_DTYPES, (TENSOR, self), (INTS, size), OPTIONS,
         (RESULT, out)) {
  return new_filled(call, dtype_or_own(dtype, self), size, clops_int(1), out);
}

OPERATOR(new_zeros, "aten.new_zeros.default", ALL_DTYPES, (TENSOR, self), (INTS, size), OPTIONS,
         (RESULT, out)) {
  return new_filled(call, dtype_or_own(dtype, self), size, clops_int(0), out);
}

OPERATOR(zeros, "aten.zeros.default", ALL_DTYPES, (INTS, size), OPTIONS, (RESULT, out)) {
  return new_filled(call, dtype ? dtype : CLOPS_F32, size, clops_int(0), out);
}

OPERATOR(full, "aten.full.default", ALL_DTYPES, (INTS, size), (SCALAR, fill_value), OPTIONS,
         (RESULT, out)) {
  return new_filled(call, dtype ? dtype : dtype_of_result(&fill_value, 1), size, fill_value, out);
}
