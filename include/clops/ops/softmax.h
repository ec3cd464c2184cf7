/* Softmax and its logarithm, with their gradients. All results are row-major. */
#ifndef CLOPS_OPS_SOFTMAX_H
#define CLOPS_OPS_SOFTMAX_H

#include <clops/operator.h>

/**
 * aten._softmax.default: exp(self), scaled to sum to 1 along `dim`. `half_to_float` makes the
 * result of an f16 tensor f32. A row that has a NaN or +inf, or nothing but -inf, becomes NaN.
 */
CLOPS_API clops_status clops_softmax(clops_context *context, const clops_tensor *self, int64_t dim,
                                     bool half_to_float, clops_tensor *out);

/**
 * aten._safe_softmax.default: likewise, but a row of nothing but -inf becomes 0. `self` is cast to
 * `dtype` first, unless that is CLOPS_NO_DTYPE.
 */
CLOPS_API clops_status clops_safe_softmax(clops_context *context, const clops_tensor *self,
                                          int64_t dim, clops_dtype dtype, clops_tensor *out);

/** aten._log_softmax.default: the logarithm of that, without its underflow. */
CLOPS_API clops_status clops_log_softmax(clops_context *context, const clops_tensor *self,
                                         int64_t dim, bool half_to_float, clops_tensor *out);

/**
 * aten._softmax_backward_data.default: the gradient of the input that gave `output`. It has
 * `input_dtype`, which is that of the two tensors, or f16 if they are f32.
 */
CLOPS_API clops_status clops_softmax_backward_data(clops_context *context,
                                                   const clops_tensor *grad_output,
                                                   const clops_tensor *output, int64_t dim,
                                                   clops_dtype input_dtype,
                                                   clops_tensor *grad_input);

/** aten._log_softmax_backward_data.default: likewise for the logarithm. */
CLOPS_API clops_status clops_log_softmax_backward_data(clops_context *context,
                                                       const clops_tensor *grad_output,
                                                       const clops_tensor *output, int64_t dim,
                                                       clops_dtype input_dtype,
                                                       clops_tensor *grad_input);

#endif
