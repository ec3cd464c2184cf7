/* The reference of arange. */
#include "reference/reference.h"

static clops_dtype range_dtype(const reference_call *call) {
  if (has_argument(call, "dtype"))
    return value_argument(call, "dtype").as.dtype;
  bool is_whole = number_argument(call, "start").is_integer &&
                  number_argument(call, "end").is_integer &&
                  number_argument(call, "step").is_integer;
  return is_whole ? CLOPS_I64 : CLOPS_F32;
}

static int64_t whole(const reference_call *call, const char *name) {
  return number_cast(number_argument(call, name), CLOPS_I64).integer;
}

static bool plan_arange(reference_call *call) {
  clops_dtype dtype = range_dtype(call);
  double start = real_argument(call, "start"), end = real_argument(call, "end");
  double steps = (end - start) / real_argument(call, "step");
  if (dtype == CLOPS_B8 || holds_complex(dtype))
    return refuse_call(call, "the dtype must hold integers or floats");
  if (dtype == CLOPS_I64 && steps >= 0)
    steps = (double)wrapping_add(whole(call, "end"), wrapping_multiply(whole(call, "start"), -1)) /
            (double)whole(call, "step");
  if (!(steps >= 0 && steps < 0x1p62))
    return refuse_call(call, "the steps do not lead to the end");
  return split_by_element(call, declare_result(call, dtype, EXTENTS((int64_t)ceil(steps))), 1);
}

static void range_element(reference_call *call, int64_t position) {
  double start = real_argument(call, "start"), way = real_argument(call, "step") * (double)position;
  if (holds_floats(range_dtype(call)))
    expect_real(call, 0, position, start + way, fabs(start) + fabs(way), 1);
  else
    expect_integer(
        call, 0, position,
        wrapping_add(whole(call, "start"), wrapping_multiply(whole(call, "step"), position)));
}

REFERENCE(arange, "aten.arange.start_step", .plan = plan_arange, .unit = range_element)
