/* Layer norm, RMS norm and their gradients, on the row engine. */
#ifndef ENGINES_ROWS_LAYER_NORM_H
#define ENGINES_ROWS_LAYER_NORM_H

#include "runtime/call/call.h"

/* Checked tensors of any layout. Those that are optional may be NULL. */
typedef struct layer_norm {
  const clops_tensor *input; /* Not empty. */
  int outer_rank;            /* The dimensions after these are normalised. */
  const clops_tensor *weight;
  /* Of the input's shape, with the normalised sizes 1. RMS norm has no mean, and no bias. */
  const clops_tensor *mean, *rstd;
} layer_norm;

clops_status layer_norm_forward(op_call *call, const layer_norm *norm, const clops_tensor *bias,
                                double eps, const clops_tensor *out);

/* `gradients` are those of the input, the weight and the bias. At least one must be given. */
clops_status layer_norm_backward(op_call *call, const layer_norm *norm,
                                 const clops_tensor *grad_out,
                                 const clops_tensor *const gradients[3]);

/* The arguments of either, for a graph. */
typedef struct offered_layer_norm {
  const layer_norm *norm;
  const clops_tensor *bias, *out;
  double eps;
  const clops_tensor *grad_out, *const *gradients;
} offered_layer_norm;

#endif
