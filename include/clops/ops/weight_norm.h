/*
 * Weight norm and its gradients. `dim` is the first or the last dimension of `v`, and `g` a row of
 * one number for each slice along it, with any further sizes of 1. All results are row-major.
 */
#ifndef CLOPS_OPS_WEIGHT_NORM_H
#define CLOPS_OPS_WEIGHT_NORM_H

#include <clops/operator.h>

/**
 * aten._weight_norm_interface.default: `v`, with each slice scaled to the length that `g` gives.
 * `norms` has the slices' own lengths, in the shape of `g`, and in f32 for f16 and bf16.
 */
CLOPS_API clops_status clops_weight_norm_interface(clops_context *context, const clops_tensor *v,
                                                   const clops_tensor *g, int64_t dim,
                                                   clops_tensor *w, clops_tensor *norms);

/** aten._weight_norm_interface_backward.default: the gradients of `v` and `g`. */
CLOPS_API clops_status clops_weight_norm_interface_backward(
    clops_context *context, const clops_tensor *grad_w, const clops_tensor *saved_v,
    const clops_tensor *saved_g, const clops_tensor *saved_norms, int64_t dim, clops_tensor *grad_v,
    clops_tensor *grad_g);

#endif
