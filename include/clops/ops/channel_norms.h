/*
 * Batch and group norm. Dimension 1 of `input` is the channels. Parameters and running statistics
 * have one element a channel, and may be NULL. They have the input's dtype, or f32 beside f16 and
 * bf16. A backward gives the gradients that the three flags of `output_mask` ask for, and leaves
 * the other slots, which may be NULL, alone.
 */
#ifndef CLOPS_OPS_CHANNEL_NORMS_H
#define CLOPS_OPS_CHANNEL_NORMS_H

#include <clops/operator.h>

/**
 * aten.native_batch_norm.default. In training it uses the input's statistics and updates the
 * running ones, and otherwise it uses the running ones. It saves those that it used, in f32 or f64.
 */
CLOPS_API clops_status clops_native_batch_norm(clops_context *context, const clops_tensor *input,
                                               const clops_tensor *weight, const clops_tensor *bias,
                                               const clops_tensor *running_mean,
                                               const clops_tensor *running_var, bool training,
                                               double momentum, double eps, clops_tensor *out,
                                               clops_tensor *save_mean, clops_tensor *save_invstd);

/** aten._native_batch_norm_legit.default: the same, under the name that exported graphs use. */
CLOPS_API clops_status clops_batch_norm_legit(clops_context *context, const clops_tensor *input,
                                              const clops_tensor *weight, const clops_tensor *bias,
                                              const clops_tensor *running_mean,
                                              const clops_tensor *running_var, bool training,
                                              double momentum, double eps, clops_tensor *out,
                                              clops_tensor *save_mean, clops_tensor *save_invstd);

/** aten._native_batch_norm_legit.no_stats: likewise without running statistics, for training. */
CLOPS_API clops_status clops_batch_norm_legit_no_stats(
    clops_context *context, const clops_tensor *input, const clops_tensor *weight,
    const clops_tensor *bias, bool training, double momentum, double eps, clops_tensor *out,
    clops_tensor *save_mean, clops_tensor *save_invstd);

/** aten._native_batch_norm_legit_no_training.default: likewise for inference. */
CLOPS_API clops_status clops_batch_norm_legit_no_training(
    clops_context *context, const clops_tensor *input, const clops_tensor *weight,
    const clops_tensor *bias, const clops_tensor *running_mean, const clops_tensor *running_var,
    double momentum, double eps, clops_tensor *out, clops_tensor *save_mean,
    clops_tensor *save_invstd);

/**
 * aten.native_batch_norm_backward.default: needs the saved statistics if `train`, else the running.
 * A new grad_input is always laid out like the input; outside training, PyTorch's is row-major.
 */
CLOPS_API clops_status clops_native_batch_norm_backward(
    clops_context *context, const clops_tensor *grad_out, const clops_tensor *input,
    const clops_tensor *weight, const clops_tensor *running_mean, const clops_tensor *running_var,
    const clops_tensor *save_mean, const clops_tensor *save_invstd, bool train, double eps,
    clops_ints output_mask, clops_tensor *grad_input, clops_tensor *grad_weight,
    clops_tensor *grad_bias);

/**
 * aten.native_group_norm.default, for an input of N * C * HxW elements. `mean` and `rstd` have the
 * shape [N, group] and the dtype of the parameters.
 */
CLOPS_API clops_status clops_native_group_norm(clops_context *context, const clops_tensor *input,
                                               const clops_tensor *weight, const clops_tensor *bias,
                                               int64_t N, int64_t C, int64_t HxW, int64_t group,
                                               double eps, clops_tensor *out, clops_tensor *mean,
                                               clops_tensor *rstd);

/** aten.native_group_norm_backward.default. */
CLOPS_API clops_status clops_native_group_norm_backward(
    clops_context *context, const clops_tensor *grad_out, const clops_tensor *input,
    const clops_tensor *mean, const clops_tensor *rstd, const clops_tensor *weight, int64_t N,
    int64_t C, int64_t HxW, int64_t group, clops_ints output_mask, clops_tensor *grad_input,
    clops_tensor *grad_weight, clops_tensor *grad_bias);

#endif
