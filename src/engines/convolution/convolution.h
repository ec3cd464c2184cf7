/* The convolution engine: three passes over one geometry. */
#ifndef ENGINES_CONVOLUTION_H
#define ENGINES_CONVOLUTION_H

#include "engines/common/convolution_job.h"

/*
 * Writes `output`. If `transposed`, the shape is that of the convolution from `output` to `input`,
 * whose input gradient this is.
 */
clops_status convolution_forward(op_call *call, convolution job, bool transposed);

/* The gradients that are not NULL, for the gradient of the output in `job.output`. */
clops_status convolution_gradients(op_call *call, convolution job, bool transposed,
                                   const clops_tensor *grad_input, const clops_tensor *grad_weight,
                                   const clops_tensor *grad_bias);

#endif
