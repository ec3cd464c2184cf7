/* Evenly spaced numbers. */
#include "dispatch/operator.h"
#include "engines/map/map.h"

#include <math.h>

static clops_status count_steps(clops_scalar start, clops_scalar end, clops_scalar step,
                                bool exactly, int64_t *count) {
  double first = scalar_real(start), limit = scalar_real(end), pace = scalar_real(step);
  REQUIRE(isfinite(first) && isfinite(limit) &&
              (pace > 0 ? limit >= first : pace < 0 && limit <= first),
          "a step of %g does not lead from %g to %g", pace, first, limit);
  double steps = ceil((limit - first) / pace);
  REQUIRE(steps < 0x1p62, "there would be %g elements", steps);
  *count = (int64_t)steps;
  if (!exactly)
    return CLOPS_OK;
  int64_t from = scalar_integer(start), to = scalar_integer(end), by = scalar_integer(step);
  REQUIRE(by != 0, "step is %g, which is 0 in i64", pace);
  uint64_t distance = by > 0 ? (uint64_t)to - (uint64_t)from : (uint64_t)from - (uint64_t)to;
  uint64_t stride = by > 0 ? (uint64_t)by : -(uint64_t)by;
  *count = (by > 0 ? to > from : to < from) ? (int64_t)((distance - 1) / stride + 1) : 0;
  return CLOPS_OK;
}

OPERATOR(arange, "aten.arange.start_step", NUMBERS, (SCALAR, start), (SCALAR, end),
         (SCALAR, step, INT(1)), (DTYPE_OR_NONE, dtype, NONE), (LAYOUT, layout, NONE),
         (IGNORED, device, NONE), (IGNORED, pin_memory, NONE), (RESULT, out)) {
  if (!dtype)
    dtype = dtype_of_result((clops_value[]){start, end, step, clops_int(0)}, 4);
  REQUIRE(dtype_in(dtype, NUMBERS), "dtype is %s, but must hold integers or floats",
          clops_dtype_name(dtype));
  int64_t count = 0;
  TRY(count_steps(start, end, step, dtype == CLOPS_I64, &count));
  clops_tensor numbering = layout_contiguous(dtype, CLOPS_INTS(count));
  TRY(call_result(call, out, numbering));
  clops_dtype computed = dtype_computed_as(dtype);
  map job = {.expression = "b + (modular)a * c",
             .dtype = computed,
             .inputs = {clops_tensor_value(&numbering), scalar_cast(start, computed),
                        scalar_cast(step, computed)},
             .counters = INPUT_A};
  return map_run(call, &job, out);
}
