/* The convolution engine: three passes over one geometry. */
#ifndef ENGINES_CONVOLUTION_H
#define ENGINES_CONVOLUTION_H

#include "convolution/geometry.h"
#include "runtime/call.h"

/* The tensors have one float dtype, any strides, and up to three dimensions after the channels. */
typedef struct convolution {
  convolution_geometry shape;
  clops_tensor input;       /* [images, groups * input_channels, ...] */
  clops_tensor weight;      /* [groups * output_channels, input_channels, ...] */
  clops_tensor output;      /* [images, groups * output_channels, ...] */
  const clops_tensor *bias; /* Added to each channel of a written input or output. May be NULL. */
} convolution;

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
