/* The convolution engine: three passes over one geometry. */
#ifndef ENGINES_CONVOLUTION_H
#define ENGINES_CONVOLUTION_H

#include "convolution/geometry.h"
#include "runtime/call.h"

/* Each pass writes one of the three tensors from the other two. */
typedef enum convolution_pass {
  CONVOLUTION_FORWARD,        /* Writes `output`. */
  CONVOLUTION_INPUT_GRADIENT, /* Writes `input`. */
  CONVOLUTION_WEIGHT_GRADIENT /* Writes `weight`. */
} convolution_pass;

/* The tensors have one float dtype, any strides, and up to three dimensions after the channels. */
typedef struct convolution {
  convolution_geometry shape;
  clops_tensor input;       /* [images, groups * input_channels, ...] */
  clops_tensor weight;      /* [groups * output_channels, input_channels, ...] */
  clops_tensor output;      /* [images, groups * output_channels, ...] */
  const clops_tensor *bias; /* Added to each channel of a written input or output. May be NULL. */
} convolution;

clops_status convolution_run(op_call *call, convolution_pass pass, convolution job);

#endif
