/* References of copies, casts, fills and new tensors. */
#include "reference/reference.h"

static clops_dtype result_dtype(const reference_call *call) {
  if (has_argument(call, "dtype"))
    return value_argument(call, "dtype").as.dtype;
  if (has_argument(call, "self"))
    return tensor_argument(call, "self")->dtype;
  clops_kind kind = value_argument(call, "fill_value").kind;
  return kind == CLOPS_KIND_BOOL ? CLOPS_B8 : kind == CLOPS_KIND_INT ? CLOPS_I64 : CLOPS_F32;
}

/* A negative float has no defined cast to u8. */
static void draw_castable(host_tensor *source, clops_dtype dtype) {
  if (dtype == CLOPS_U8 && !holds_integers(source->dtype))
    draw_positive(source);
}

/* Whichever argument the result shows, broadcast. */
static void copied_element(reference_call *call, int64_t position) {
  const host_tensor *source = tensor_argument(call, reference_variant(call));
  int64_t from = extents_narrow_position(&source->shape, result_extents(call, 0), position);
  expect_exact(call, 0, position, number_at(source, from));
}

static bool plan_copy(reference_call *call) {
  host_tensor *self = tensor_argument(call, "self");
  clops_memory_format format = has_argument(call, "memory_format")
                                   ? value_argument(call, "memory_format").as.memory_format
                                   : CLOPS_PRESERVE_FORMAT;
  if ((format == CLOPS_CHANNELS_LAST && self->shape.rank != 4) ||
      (format == CLOPS_CHANNELS_LAST_3D && self->shape.rank != 5))
    return refuse_call(call, "the memory format needs another rank");
  draw_castable(self, result_dtype(call));
  return split_by_element(call, declare_result(call, result_dtype(call), self->shape), 1);
}

#define COPY_REFERENCE(identifier, aten_name, planner, source)                                     \
  REFERENCE(identifier, aten_name, .plan = (planner), .unit = copied_element, .variant = (source))

COPY_REFERENCE(to_copy, "aten._to_copy.default", plan_copy, "self")
COPY_REFERENCE(clone, "aten.clone.default", plan_copy, "self")
COPY_REFERENCE(lift_fresh_copy, "aten.lift_fresh_copy.default", plan_copy, "self")

static bool plan_copy_into_self(reference_call *call) {
  const host_tensor *self = tensor_argument(call, "self");
  host_tensor *source = tensor_argument(call, reference_variant(call));
  extents shape = self->shape;
  if (!extents_broadcast(&shape, &source->shape) || !extents_equal(&shape, &self->shape))
    return refuse_call(call, "the source does not broadcast to self");
  if (has_argument(call, "value") && source->shape.rank != 0)
    return refuse_call(call, "the value must have no dimensions");
  draw_castable(source, self->dtype);
  return split_by_element(call, declare_written(call, self), 1);
}

COPY_REFERENCE(copy_, "aten.copy_.default", plan_copy_into_self, "src")
COPY_REFERENCE(fill_tensor_, "aten.fill_.Tensor", plan_copy_into_self, "value")

static number fill_value(const reference_call *call) {
  const int *fixed = reference_variant(call);
  return fixed ? integer_number(*fixed)
               : number_argument(call, has_argument(call, "value") ? "value" : "fill_value");
}

static void filled_element(reference_call *call, int64_t position) {
  expect_exact(call, 0, position, fill_value(call));
}

static bool plan_fill(reference_call *call) {
  if (!number_fits(fill_value(call), part_dtype(result_dtype(call))))
    return refuse_call(call, "the value overflows the dtype");
  if (!has_argument(call, "size"))
    return split_by_element(call, declare_written(call, tensor_argument(call, "self")), 1);
  extents shape;
  if (!extents_from(integers_argument(call, "size"), &shape))
    return refuse_call(call, "the size is not valid");
  return split_by_element(call, declare_result(call, result_dtype(call), shape), 1);
}

static const int zero = 0, one = 1;

REFERENCE(fill_, "aten.fill_.Scalar", .plan = plan_fill, .unit = filled_element)
REFERENCE(new_full, "aten.new_full.default", .plan = plan_fill, .unit = filled_element)
REFERENCE(new_ones, "aten.new_ones.default", .plan = plan_fill, .unit = filled_element,
          .variant = &one)
REFERENCE(new_zeros, "aten.new_zeros.default", .plan = plan_fill, .unit = filled_element,
          .variant = &zero)
REFERENCE(zeros, "aten.zeros.default", .plan = plan_fill, .unit = filled_element, .variant = &zero)
REFERENCE(full, "aten.full.default", .plan = plan_fill, .unit = filled_element)

static bool plan_empty(reference_call *call) {
  extents shape, strides;
  if (!extents_from(integers_argument(call, "size"), &shape))
    return refuse_call(call, "the size is not valid");
  if (has_argument(call, "stride") &&
      (!extents_from(integers_argument(call, "stride"), &strides) || strides.rank != shape.rank))
    return refuse_call(call, "the strides do not suit the size");
  leave_undefined(call, declare_result(call, result_dtype(call), shape));
  return split_into(call, EXTENTS(0), 1);
}

REFERENCE(new_empty, "aten.new_empty.default", .plan = plan_empty)
REFERENCE(new_empty_strided, "aten.new_empty_strided.default", .plan = plan_empty)
