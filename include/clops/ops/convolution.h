/*
 * Convolution and its gradients, in 1, 2 or 3 dimensions. All tensors have one dtype. `stride`,
 * `padding`, `dilation` and `output_padding` have one number for each dimension, or one for all.
 * Results are channels-last if `input` or `weight` is, and row-major otherwise. As in PyTorch, f64
 * results are always row-major, and in one dimension only the weight's layout counts.
 */
#ifndef CLOPS_OPS_CONVOLUTION_H
#define CLOPS_OPS_CONVOLUTION_H

#include <clops/operator.h>

/**
 * aten.convolution.default. `input` is [batch, channels, ...]. `weight` is [out channels, channels
 * / groups, ...], or if `transposed`, [channels, out channels / groups, ...]. `bias` is [out
 * channels] or NULL. `output_padding` lengthens the result of a transposed convolution.
 */
CLOPS_API clops_status clops_convolution(clops_context *context, const clops_tensor *input,
                                         const clops_tensor *weight, const clops_tensor *bias,
                                         clops_ints stride, clops_ints padding, clops_ints dilation,
                                         bool transposed, clops_ints output_padding, int64_t groups,
                                         clops_tensor *out);

/**
 * aten.convolution_backward.default: the gradients that the three flags of `output_mask` ask for.
 * The other slots are left alone. `bias_sizes` is not read: the weight gives the bias's size.
 */
CLOPS_API clops_status clops_convolution_backward(
    clops_context *context, const clops_tensor *grad_output, const clops_tensor *input,
    const clops_tensor *weight, clops_ints bias_sizes, clops_ints stride, clops_ints padding,
    clops_ints dilation, bool transposed, clops_ints output_padding, int64_t groups,
    clops_ints output_mask, clops_tensor *grad_input, clops_tensor *grad_weight,
    clops_tensor *grad_bias);

#endif
