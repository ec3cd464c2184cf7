/* A convolution, as the convolution and depthwise engines take it. */
#ifndef ENGINES_COMMON_CONVOLUTION_JOB_H
#define ENGINES_COMMON_CONVOLUTION_JOB_H

#include "convolution/geometry.h"
#include "runtime/call/call.h"

/* The tensors have one float dtype, any strides, and up to three dimensions after the channels. */
typedef struct convolution {
  convolution_geometry shape;
  clops_tensor input;       /* [images, groups * input_channels, ...] */
  clops_tensor weight;      /* [groups * output_channels, input_channels, ...] */
  clops_tensor output;      /* [images, groups * output_channels, ...] */
  const clops_tensor *bias; /* Added to each channel of a written input or output. May be NULL. */
} convolution;

enum { CONVOLUTION_RANK = 2 + CONVOLUTION_AXES };

/* Each pass writes one of the three tensors from the other two. */
typedef enum convolution_pass {
  CONVOLUTION_FORWARD,         /* Writes `output`. */
  CONVOLUTION_INPUT_GRADIENT,  /* Writes `input`. */
  CONVOLUTION_WEIGHT_GRADIENT, /* Writes `weight`. */
  CONVOLUTION_PASSES
} convolution_pass;

typedef clops_status convolution_path(op_call *call, convolution_pass pass, const convolution *job);

#endif
