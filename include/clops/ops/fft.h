/* Fourier transforms. */
#ifndef CLOPS_OPS_FFT_H
#define CLOPS_OPS_FFT_H

#include <clops/operator.h>

/**
 * aten._fft_c2c.default: the transform of a complex tensor along `dim`, for any lengths; c32 is
 * computed in f32. `normalization` 1 divides by the root of the number of points, and 2 by that
 * number. A prime factor p of a length costs p operations for each element.
 */
CLOPS_API clops_status clops_fft_c2c(clops_context *context, const clops_tensor *self,
                                     clops_ints dim, int64_t normalization, bool forward,
                                     clops_tensor *out);

#endif
