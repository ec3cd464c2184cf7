/* Fourier transforms. */
#include "engines/fft/fft.h"
#include "dispatch/operator.h"

#include <math.h>

enum { UNSCALED, BY_ROOT, BY_POINTS };

/* PyTorch makes the transformed dimensions the fastest, and otherwise keeps the input's order. */
static clops_tensor result_layout(const clops_tensor *self, unsigned dims) {
  int by_stride[CLOPS_MAX_RANK], order[CLOPS_MAX_RANK] = {0}, placed = 0;
  order_dimensions(self, 1, by_stride);
  for (int transformed = 1; transformed >= 0; transformed--)
    for (int i = 0; i < self->rank; i++)
      if ((int)(dims >> by_stride[i] & 1) == transformed)
        order[placed++] = by_stride[i];
  return layout_ordered(self->dtype, shape_of(self), order);
}

OPERATOR(fft_c2c, "aten._fft_c2c.default", COMPLEXES, (TENSOR, self), (INTS, dim),
         (INT, normalization), (BOOL, forward), (RESULT, out)) {
  REQUIRE(normalization >= UNSCALED && normalization <= BY_POINTS,
          "normalization is %" PRId64 ", but must be 0, 1 or 2", normalization);
  unsigned dims = 0;
  double points = 1;
  for (size_t i = 0; i < dim.count; i++) {
    int64_t at = dim.data[i];
    REQUIRE(at >= 0 && at < self->rank && !(dims >> at & 1),
            "dim is %s, but must name distinct dimensions of %s, counted from 0",
            INTS_TEXT(dim.data, dim.count), SHAPE_TEXT(self));
    REQUIRE(self->shape[at] > 0, "dimension %" PRId64 " of %s has no points", at, SHAPE_TEXT(self));
    dims |= 1U << at;
    points *= (double)self->shape[at];
  }
  TRY(call_result(call, out, result_layout(self, dims)));
  return fft_run(call, self, dims, forward, pow(points, -0.5 * (double)normalization), out);
}
