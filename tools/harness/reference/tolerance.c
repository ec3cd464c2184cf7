/* The one rule for tolerances, and the comparison of an element. */
#include "reference/tolerance.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

static double epsilon_of(clops_dtype dtype) {
  switch (dtype) {
  case CLOPS_F16: return 0x1p-10;
  case CLOPS_BF16: return 0x1p-7;
  case CLOPS_F32: return FLT_EPSILON;
  default: return DBL_EPSILON;
  }
}

/* OpenCL lets a device flush subnormal f32 values to zero. */
static double smallest_step(clops_dtype dtype) {
  return dtype == CLOPS_F16 ? 0x1p-24 : dtype == CLOPS_F64 ? DBL_MIN : FLT_MIN;
}

double tolerance_of(clops_dtype dtype, double value, double magnitude, int64_t length) {
  clops_dtype part = part_dtype(dtype);
  if (!holds_floats(part) || !isfinite(value))
    return 0;
  /* An infinite term that leaves a finite value, as in exp(-inf), must not excuse any error. */
  magnitude = isfinite(magnitude) ? fmax(magnitude, fabs(value)) : fabs(value);
  double rounding = 2 * epsilon_of(part) * fabs(value);
  double epsilon = epsilon_of(computing_dtype(part));
  double arithmetic = epsilon * 16 * magnitude + epsilon * sqrt((double)length) * fabs(value);
  return rounding + arithmetic + smallest_step(part);
}

static bool is_close(clops_dtype dtype, double got, double expected, double tolerance) {
  if (!isfinite(expected))
    return isnan(expected) ? isnan(got) : got == expected;
  if (isinf(got)) /* Right if a value within the tolerance overflows. */
    return rounded_to(dtype, expected + copysign(tolerance, got)) == got;
  return fabs(got - expected) <= tolerance;
}

bool expectation_is_met(const expectation *expected, number got, clops_dtype dtype,
                        const extents *shape, problem *why) {
  number value = expected->value;
  double tolerance = expected->tolerance;
  bool real_is_right = holds_integers(dtype) ? got.integer == value.integer
                                             : is_close(dtype, got.real, value.real, tolerance);
  if (real_is_right && is_close(dtype, got.imaginary, value.imaginary, tolerance))
    return true;

  int64_t index[CLOPS_MAX_RANK];
  extents_index(shape, expected->position, index);
  list_text where = list_as_text(index, shape->rank);
  if (holds_integers(dtype))
    return problem_set(why, "element %s is %" PRId64 ", not %" PRId64, where.text, got.integer,
                       value.integer);
  int digits = part_dtype(dtype) == CLOPS_F64 ? 17 : 9;
  return problem_set(why, "%selement %s is %.*g, not %.*g within %.2g",
                     real_is_right ? "the imaginary part of " : "", where.text, digits,
                     real_is_right ? got.imaginary : got.real, digits,
                     real_is_right ? value.imaginary : value.real, tolerance);
}
