/* Layer norm, RMS norm and their gradients. All results are row-major. */
#ifndef CLOPS_OPS_LAYER_NORM_H
#define CLOPS_OPS_LAYER_NORM_H

#include <clops/operator.h>

/**
 * aten.native_layer_norm.default: (input - mean) * rstd * weight + bias, with the statistics taken
 * over the last dimensions, which are `normalized_shape`. `weight` and `bias` have that shape and
 * the input's dtype, or are NULL. `mean` and `rstd`, 1 / sqrt(variance + eps), keep those
 * dimensions with size 1, and are f32 unless the input is f64.
 */
CLOPS_API clops_status clops_native_layer_norm(clops_context *context, const clops_tensor *input,
                                               clops_ints normalized_shape,
                                               const clops_tensor *weight, const clops_tensor *bias,
                                               double eps, clops_tensor *out, clops_tensor *mean,
                                               clops_tensor *rstd);

/**
 * aten.native_layer_norm_backward.default: the gradients that the three flags of `output_mask` ask
 * for. The other slots are left alone. Only a `weight` or `bias` that is given has a gradient.
 */
CLOPS_API clops_status clops_native_layer_norm_backward(
    clops_context *context, const clops_tensor *grad_out, const clops_tensor *input,
    clops_ints normalized_shape, const clops_tensor *mean, const clops_tensor *rstd,
    const clops_tensor *weight, const clops_tensor *bias, clops_ints output_mask,
    clops_tensor *grad_input, clops_tensor *grad_weight, clops_tensor *grad_bias);

/**
 * aten._fused_rms_norm.default: input * rstd * weight, where `rstd` is 1 / sqrt(mean(input^2) +
 * eps) and all else is as for layer norm. An `eps` of None is the machine epsilon of the dtype of
 * `rstd`.
 */
CLOPS_API clops_status clops_fused_rms_norm(clops_context *context, const clops_tensor *input,
                                            clops_ints normalized_shape, const clops_tensor *weight,
                                            clops_scalar eps, clops_tensor *out,
                                            clops_tensor *rstd);

/**
 * aten._fused_rms_norm_backward.default: the gradients that the two flags of `output_mask` ask for.
 * The other slot is left alone. Only a `weight` that is given has a gradient.
 */
CLOPS_API clops_status clops_fused_rms_norm_backward(
    clops_context *context, const clops_tensor *grad_out, const clops_tensor *input,
    clops_ints normalized_shape, const clops_tensor *rstd, const clops_tensor *weight,
    clops_ints output_mask, clops_tensor *grad_input, clops_tensor *grad_weight);

/**
 * aten.rms_norm.default: the first result of clops_fused_rms_norm. Here `weight` may have another
 * dtype than `input`, which costs a copy.
 */
CLOPS_API clops_status clops_rms_norm(clops_context *context, const clops_tensor *input,
                                      clops_ints normalized_shape, const clops_tensor *weight,
                                      clops_scalar eps, clops_tensor *out);

#endif
