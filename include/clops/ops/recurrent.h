/*
 * Recurrent networks: an LSTM (`mode` 2) of one layer and one direction, without projection,
 * dropout or packed batches. Other modes give CLOPS_ERROR_UNSUPPORTED.
 *
 * With H for `hidden_size`, `input` is [steps, batch, features], or [batch, steps, features] if
 * `batch_first`, and `hx` and `cx` are [1, batch, H]. `weight` holds `weight_stride0` tensors:
 * [4H, features], [4H, H], and either two biases of [4H] or none. Their rows are the input, forget,
 * cell and output gates. Gates and states are kept in f32, or in f64 for f64. On matrix units the
 * gradients of the gates have the range of the dtype, as in cuDNN, and overflow to infinity.
 *
 * cuDNN's private buffers have no counterpart: the results `reserve` and `new_weight_buf` have the
 * shape [0], and the arguments `weight_buf`, `reserve` and `dropout_state` are never read.
 */
#ifndef CLOPS_OPS_RECURRENT_H
#define CLOPS_OPS_RECURRENT_H

#include <clops/operator.h>

/** aten._cudnn_rnn.default: the hidden state of every step, and the last hidden and cell states. */
CLOPS_API clops_status clops_cudnn_rnn(clops_context *context, const clops_tensor *input,
                                       clops_tensors weight, int64_t weight_stride0,
                                       const clops_tensor *weight_buf, const clops_tensor *hx,
                                       const clops_tensor *cx, int64_t mode, int64_t hidden_size,
                                       int64_t proj_size, int64_t num_layers, bool batch_first,
                                       double dropout, bool train, bool bidirectional,
                                       clops_ints batch_sizes, const clops_tensor *dropout_state,
                                       clops_tensor *output, clops_tensor *hy, clops_tensor *cy,
                                       clops_tensor *reserve, clops_tensor *new_weight_buf);

/**
 * aten._cudnn_rnn_backward.default. `output` must be the forward call's: the gates and cell
 * states are recovered from it. As in PyTorch, only the last of the four flags of
 * `output_mask` counts: without it `grad_weight` is an empty list. If `grad_output`, `grad_hy` and
 * `grad_cy` are all NULL, no slot is written.
 */
CLOPS_API clops_status clops_cudnn_rnn_backward(
    clops_context *context, const clops_tensor *input, clops_tensors weight, int64_t weight_stride0,
    const clops_tensor *weight_buf, const clops_tensor *hx, const clops_tensor *cx,
    const clops_tensor *output, const clops_tensor *grad_output, const clops_tensor *grad_hy,
    const clops_tensor *grad_cy, int64_t mode, int64_t hidden_size, int64_t proj_size,
    int64_t num_layers, bool batch_first, double dropout, bool train, bool bidirectional,
    clops_ints batch_sizes, const clops_tensor *dropout_state, const clops_tensor *reserve,
    clops_ints output_mask, clops_tensor *grad_input, clops_tensor *grad_hx, clops_tensor *grad_cx,
    clops_results *grad_weight);

#endif
