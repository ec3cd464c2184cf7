/*
 * Whole steps of optimisers, which update the parameters `self` and their state in one pass and
 * never wait for the device. f16 and bf16 are computed in f32. The rules of lists.h hold.
 *
 * `grad_scale` and `found_inf` serve loss scaling, and each is NULL or one f32. The gradients are
 * divided by `grad_scale`, and stored so; without it they are only read. If `found_inf` is 1,
 * nothing changes. `maximize` steps up the gradient.
 */
#ifndef CLOPS_OPS_OPTIMISERS_H
#define CLOPS_OPS_OPTIMISERS_H

#include <clops/operator.h>

/**
 * aten._fused_adam_.default: a step of Adam, which adds weight_decay * self to the gradient. Each
 * of `state_steps` is one f32, which the caller has already counted up: it is 1 in the first step.
 * `max_exp_avg_sqs` is used only with `amsgrad`.
 */
CLOPS_API clops_status clops_fused_adam_(
    clops_context *context, clops_tensors self, clops_tensors grads, clops_tensors exp_avgs,
    clops_tensors exp_avg_sqs, clops_tensors max_exp_avg_sqs, clops_tensors state_steps, double lr,
    double beta1, double beta2, double weight_decay, double eps, bool amsgrad, bool maximize,
    const clops_tensor *grad_scale, const clops_tensor *found_inf);

/** aten._fused_adam_.tensor_lr: likewise, where `lr` is one f32 on the device. */
CLOPS_API clops_status clops_fused_adam_tensor_lr_(
    clops_context *context, clops_tensors self, clops_tensors grads, clops_tensors exp_avgs,
    clops_tensors exp_avg_sqs, clops_tensors max_exp_avg_sqs, clops_tensors state_steps,
    const clops_tensor *lr, double beta1, double beta2, double weight_decay, double eps,
    bool amsgrad, bool maximize, const clops_tensor *grad_scale, const clops_tensor *found_inf);

/** aten._fused_adamw_.default: as Adam, but the decay takes lr * weight_decay * self off self. */
CLOPS_API clops_status clops_fused_adamw_(
    clops_context *context, clops_tensors self, clops_tensors grads, clops_tensors exp_avgs,
    clops_tensors exp_avg_sqs, clops_tensors max_exp_avg_sqs, clops_tensors state_steps, double lr,
    double beta1, double beta2, double weight_decay, double eps, bool amsgrad, bool maximize,
    const clops_tensor *grad_scale, const clops_tensor *found_inf);

/** aten._fused_adamw_.tensor_lr: likewise, where `lr` is one f32 on the device. */
CLOPS_API clops_status clops_fused_adamw_tensor_lr_(
    clops_context *context, clops_tensors self, clops_tensors grads, clops_tensors exp_avgs,
    clops_tensors exp_avg_sqs, clops_tensors max_exp_avg_sqs, clops_tensors state_steps,
    const clops_tensor *lr, double beta1, double beta2, double weight_decay, double eps,
    bool amsgrad, bool maximize, const clops_tensor *grad_scale, const clops_tensor *found_inf);

/**
 * aten._fused_sgd_.default: a step of SGD. `momentum_buffer_list` is empty if `momentum` is 0. With
 * `is_first_step` the buffers become the gradients; if that step may be skipped, zero them first.
 */
CLOPS_API clops_status clops_fused_sgd_(clops_context *context, clops_tensors self,
                                        clops_tensors grads, clops_tensors momentum_buffer_list,
                                        double weight_decay, double momentum, double lr,
                                        double dampening, bool nesterov, bool maximize,
                                        bool is_first_step, const clops_tensor *grad_scale,
                                        const clops_tensor *found_inf);

/** aten._fused_sgd_.tensor_lr: likewise, where `lr` is one f32 on the device. */
CLOPS_API clops_status clops_fused_sgd_tensor_lr_(
    clops_context *context, clops_tensors self, clops_tensors grads,
    clops_tensors momentum_buffer_list, double weight_decay, double momentum,
    const clops_tensor *lr, double dampening, bool nesterov, bool maximize, bool is_first_step,
    const clops_tensor *grad_scale, const clops_tensor *found_inf);

#endif
