/*
 * Operators on lists of tensors of floats, which queue dozens of tensors to a kernel. The tensors
 * at one place of the lists must have one shape and dtype: else the call is
 * CLOPS_ERROR_UNSUPPORTED. A tensor that is written may share no element with any other, even as
 * the very same view.
 */
#ifndef CLOPS_OPS_LISTS_H
#define CLOPS_OPS_LISTS_H

#include <clops/operator.h>

/** aten._foreach_add.List: self + alpha * other. `out` needs a slot for each tensor. */
CLOPS_API clops_status clops_foreach_add(clops_context *context, clops_tensors self,
                                         clops_tensors other, clops_scalar alpha,
                                         clops_results *out);

/** aten._foreach_add_.List: self += alpha * other. */
CLOPS_API clops_status clops_foreach_add_(clops_context *context, clops_tensors self,
                                          clops_tensors other, clops_scalar alpha);

/** aten._foreach_add_.Scalar: self += scalar. */
CLOPS_API clops_status clops_foreach_add_scalar_(clops_context *context, clops_tensors self,
                                                 clops_scalar scalar);

/** aten._foreach_sub_.List: self -= alpha * other. */
CLOPS_API clops_status clops_foreach_sub_(clops_context *context, clops_tensors self,
                                          clops_tensors other, clops_scalar alpha);

/** aten._foreach_sub_.Scalar: self -= scalar. */
CLOPS_API clops_status clops_foreach_sub_scalar_(clops_context *context, clops_tensors self,
                                                 clops_scalar scalar);

/** aten._foreach_mul_.Scalar: self *= scalar. */
CLOPS_API clops_status clops_foreach_mul_scalar_(clops_context *context, clops_tensors self,
                                                 clops_scalar scalar);

/** aten._foreach_mul_.Tensor: self *= other, which has no dimensions. */
CLOPS_API clops_status clops_foreach_mul_tensor_(clops_context *context, clops_tensors self,
                                                 const clops_tensor *other);

/** aten._foreach_div_.ScalarList: self /= scalars, of which each tensor has one. */
CLOPS_API clops_status clops_foreach_div_scalars_(clops_context *context, clops_tensors self,
                                                  clops_floats scalars);

/** aten._foreach_lerp_.Scalar: self += weight * (tensors1 - self). */
CLOPS_API clops_status clops_foreach_lerp_scalar_(clops_context *context, clops_tensors self,
                                                  clops_tensors tensors1, clops_scalar weight);

/** aten._foreach_addcmul_.Scalar: self += value * tensor1 * tensor2. */
CLOPS_API clops_status clops_foreach_addcmul_(clops_context *context, clops_tensors self,
                                              clops_tensors tensor1, clops_tensors tensor2,
                                              clops_scalar value);

/** aten._foreach_addcdiv_.ScalarList: self += scalars * tensor1 / tensor2. */
CLOPS_API clops_status clops_foreach_addcdiv_scalars_(clops_context *context, clops_tensors self,
                                                      clops_tensors tensor1, clops_tensors tensor2,
                                                      clops_floats scalars);

/** aten._foreach_sqrt.default: the square roots. */
CLOPS_API clops_status clops_foreach_sqrt(clops_context *context, clops_tensors self,
                                          clops_results *out);

/** aten._foreach_norm.Scalar: the clops_linalg_vector_norm of each whole tensor. */
CLOPS_API clops_status clops_foreach_norm(clops_context *context, clops_tensors self,
                                          clops_scalar ord, clops_dtype dtype, clops_results *out);

/**
 * aten._amp_foreach_non_finite_check_and_unscale_.default: self *= inv_scale, and `found_inf`
 * becomes 1 if an element was not finite. Each of those two is one f32.
 */
CLOPS_API clops_status clops_amp_unscale_(clops_context *context, clops_tensors self,
                                          const clops_tensor *found_inf,
                                          const clops_tensor *inv_scale);

/**
 * aten._amp_update_scale_.default: one step of dynamic loss scaling. If `found_inf` is set the
 * scale `self` backs off, and after `growth_interval` steps without that it grows. The i32
 * `growth_tracker` counts them.
 */
CLOPS_API clops_status clops_amp_update_scale_(clops_context *context, const clops_tensor *self,
                                               const clops_tensor *growth_tracker,
                                               const clops_tensor *found_inf,
                                               double scale_growth_factor,
                                               double scale_backoff_factor,
                                               int64_t growth_interval);

#endif
