/* The FFT engine: discrete Fourier transforms of any length. */
#ifndef ENGINES_FFT_H
#define ENGINES_FFT_H

#include "runtime/call/call.h"

/* Transforms a complex tensor along the dimensions whose bits `dims` sets, and scales the result.
 */
clops_status fft_run(op_call *call, const clops_tensor *from, unsigned dims, bool forward,
                     double scale, const clops_tensor *to);

#endif
