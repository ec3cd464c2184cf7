/* Counting elements by their values. */
#include "engines/index/histogram.h"
#include "dispatch/operator.h"

#include <math.h>

/* As on CUDA, which has no histogram of f16 or bf16. */
enum { COUNTED_DTYPES = NUMBERS & ~HALVES };

OPERATOR(histc, "aten.histc.default", COUNTED_DTYPES, (TENSOR, self), (INT, bins, INT(100)),
         (SCALAR, min, INT(0)), (SCALAR, max, INT(0)), (RESULT, out)) {
  REQUIRE(bins > 0, "bins is %" PRId64 ", but must be positive", bins);
  clops_dtype bound = histogram_bound_dtype(self->dtype);
  TRY(scalar_check_fits("min", min, bound));
  TRY(scalar_check_fits("max", max, bound));
  min = scalar_cast(min, bound), max = scalar_cast(max, bound);
  double low = scalar_real(min), high = scalar_real(max);
  bool are_equal = bound == CLOPS_I64 ? min.as.integer == max.as.integer : low == high;
  bool rise = bound == CLOPS_I64 ? min.as.integer < max.as.integer : low < high;
  REQUIRE(are_equal || (rise && isfinite(low) && isfinite(high)),
          "min is %g and max is %g, which is no finite range", low, high);
  clops_tensor layout;
  TRY(layout_from_sizes("bins", self->dtype, CLOPS_INTS(bins), &layout));
  TRY(call_result(call, out, layout));
  return histogram_run(call, self, are_equal ? NULL : (const clops_scalar[]){min, max}, out);
}
