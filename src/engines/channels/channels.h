/* The channels engine: sums over each channel, and an affine map that depends on them. */
#ifndef ENGINES_CHANNELS_H
#define ENGINES_CHANNELS_H

#include "channels/tiling.h"
#include "runtime/call/call.h"

/*
 * A norm, or with a `gradient` its backward. Tensors that do not apply are NULL. The first three
 * have one dtype, the shape [rows, channels, plane] and any strides. The others have one dimension,
 * and each pair has one dtype.
 */
typedef struct channels_job {
  const clops_tensor *input, *gradient, *output;
  const clops_tensor *weight, *bias;
  const clops_tensor *weight_gradient, *bias_gradient; /* Of the weight's dtype. */
  const clops_tensor *mean, *inverse_deviation; /* Written by a norm, read by its backward. */
  const clops_tensor *running_mean, *running_variance; /* Updated by a norm, unless frozen. */
  bool frozen; /* The running statistics take the place of the input's. */
  double epsilon, momentum;
  enum channels_rows rows;
  int64_t groups; /* Unless the rows are alike. */
} channels_job;

clops_status channels_run(op_call *call, const channels_job *job);

#endif
