/*
 * Activation functions. A backward operator multiplies `grad_output` by the function's slope, which
 * it finds from the forward call's input, `self`, or from its `output`.
 */
#ifndef CLOPS_OPS_ACTIVATIONS_H
#define CLOPS_OPS_ACTIVATIONS_H

#include <clops/operator.h>

/** aten.relu.default: max(self, 0). NaN stays. */
CLOPS_API clops_status clops_relu(clops_context *context, const clops_tensor *self,
                                  clops_tensor *out);

/** aten.relu_.default: in place. */
CLOPS_API clops_status clops_relu_(clops_context *context, const clops_tensor *self);

/** aten.threshold_backward.default: 0 where self <= threshold. With 0, the gradient of relu. */
CLOPS_API clops_status clops_threshold_backward(clops_context *context,
                                                const clops_tensor *grad_output,
                                                const clops_tensor *self, clops_scalar threshold,
                                                clops_tensor *out);

/** aten.leaky_relu.default: `self` where positive, else self * negative_slope. */
CLOPS_API clops_status clops_leaky_relu(clops_context *context, const clops_tensor *self,
                                        clops_scalar negative_slope, clops_tensor *out);

/** aten.leaky_relu_.default: in place. */
CLOPS_API clops_status clops_leaky_relu_(clops_context *context, const clops_tensor *self,
                                         clops_scalar negative_slope);

/** aten.leaky_relu_backward.default. `self` may be the result unless the slope is negative. */
CLOPS_API clops_status clops_leaky_relu_backward(clops_context *context,
                                                 const clops_tensor *grad_output,
                                                 const clops_tensor *self,
                                                 clops_scalar negative_slope, bool self_is_result,
                                                 clops_tensor *out);

/** aten.elu.default: scale * (self > 0 ? self : alpha * (exp(self * input_scale) - 1)). */
CLOPS_API clops_status clops_elu(clops_context *context, const clops_tensor *self,
                                 clops_scalar alpha, clops_scalar scale, clops_scalar input_scale,
                                 clops_tensor *out);

/** aten.elu_backward.default. It can work from the result unless `alpha` is negative. */
CLOPS_API clops_status clops_elu_backward(clops_context *context, const clops_tensor *grad_output,
                                          clops_scalar alpha, clops_scalar scale,
                                          clops_scalar input_scale, bool is_result,
                                          const clops_tensor *self_or_result, clops_tensor *out);

/** aten.hardtanh.default: clamps, and keeps the dtype. With 0 and 6 it is relu6. */
CLOPS_API clops_status clops_hardtanh(clops_context *context, const clops_tensor *self,
                                      clops_scalar min_val, clops_scalar max_val,
                                      clops_tensor *out);

/** aten.hardtanh_.default: in place. */
CLOPS_API clops_status clops_hardtanh_(clops_context *context, const clops_tensor *self,
                                       clops_scalar min_val, clops_scalar max_val);

/** aten.hardtanh_backward.default: 0 at the bounds and beyond. */
CLOPS_API clops_status clops_hardtanh_backward(clops_context *context,
                                               const clops_tensor *grad_output,
                                               const clops_tensor *self, clops_scalar min_val,
                                               clops_scalar max_val, clops_tensor *out);

/** aten.hardsigmoid.default: clamp(self + 3, 0, 6) / 6. */
CLOPS_API clops_status clops_hardsigmoid(clops_context *context, const clops_tensor *self,
                                         clops_tensor *out);

/** aten.hardsigmoid_backward.default: the slope is 1/6 strictly between -3 and 3, else 0. */
CLOPS_API clops_status clops_hardsigmoid_backward(clops_context *context,
                                                  const clops_tensor *grad_output,
                                                  const clops_tensor *self, clops_tensor *out);

/** aten.hardswish.default: self * hardsigmoid(self). */
CLOPS_API clops_status clops_hardswish(clops_context *context, const clops_tensor *self,
                                       clops_tensor *out);

/** aten.hardswish_.default: in place. */
CLOPS_API clops_status clops_hardswish_(clops_context *context, const clops_tensor *self);

/** aten.hardswish_backward.default: the slope is 0 up to -3, and 1 from 3 on. */
CLOPS_API clops_status clops_hardswish_backward(clops_context *context,
                                                const clops_tensor *grad_output,
                                                const clops_tensor *self, clops_tensor *out);

/** aten.sigmoid.default: 1 / (1 + exp(-self)). Integers give f32. */
CLOPS_API clops_status clops_sigmoid(clops_context *context, const clops_tensor *self,
                                     clops_tensor *out);

/** aten.sigmoid_.default: in place. */
CLOPS_API clops_status clops_sigmoid_(clops_context *context, const clops_tensor *self);

/** aten.sigmoid_backward.default: the slope is output * (1 - output). */
CLOPS_API clops_status clops_sigmoid_backward(clops_context *context,
                                              const clops_tensor *grad_output,
                                              const clops_tensor *output, clops_tensor *out);

/** aten.tanh.default: the hyperbolic tangent. Integers give f32. */
CLOPS_API clops_status clops_tanh(clops_context *context, const clops_tensor *self,
                                  clops_tensor *out);

/** aten.tanh_backward.default: the slope is 1 - output * output. */
CLOPS_API clops_status clops_tanh_backward(clops_context *context, const clops_tensor *grad_output,
                                           const clops_tensor *output, clops_tensor *out);

/** aten.silu.default: self * sigmoid(self). */
CLOPS_API clops_status clops_silu(clops_context *context, const clops_tensor *self,
                                  clops_tensor *out);

/** aten.silu_.default: in place. */
CLOPS_API clops_status clops_silu_(clops_context *context, const clops_tensor *self);

/** aten.silu_backward.default: the gradient of silu. */
CLOPS_API clops_status clops_silu_backward(clops_context *context, const clops_tensor *grad_output,
                                           const clops_tensor *self, clops_tensor *out);

/** aten.gelu.default: `self` times its normal distribution function. `approximate` is "none" (or
 * NULL) or "tanh". */
CLOPS_API clops_status clops_gelu(clops_context *context, const clops_tensor *self,
                                  const char *approximate, clops_tensor *out);

/** aten.gelu_backward.default: the gradient of gelu with the same `approximate`. */
CLOPS_API clops_status clops_gelu_backward(clops_context *context, const clops_tensor *grad_output,
                                           const clops_tensor *self, const char *approximate,
                                           clops_tensor *out);

#endif
