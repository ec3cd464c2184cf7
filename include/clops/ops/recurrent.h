/*
 * Recurrent networks: one layer of plain cells with ReLU (`mode` 0) or tanh (1), of LSTM cells (2)
 * or of GRU cells (3). For several layers, call once for each, with any dropout in between:
 * `dropout` does nothing to a single one. Other `num_layers` and a `proj_size` are
 * CLOPS_ERROR_UNSUPPORTED.
 *
 * Let H be `hidden_size`, and D be 2 if `bidirectional` and else 1. `input` is
 * [steps, batch, features], or [batch, steps, features] if `batch_first`, and `output` has D * H
 * features. Unless `batch_sizes` is empty, both are packed: a matrix that has a row for each of the
 * first `batch_sizes[i]` samples of each step i in turn. `hx` and an LSTM's `cx` are [D, batch, H].
 * Other cells have no `cx` and no `grad_cx`, and their `cy` has the shape [0].
 *
 * `weight` holds `weight_stride0` tensors for each direction. With G gates these are [GH,
 * features], [GH, H], and either two biases of [GH] or none. An LSTM's gates are input, forget,
 * cell and output, and a GRU's reset, update and new. Gates and states are kept in f32, or in f64
 * for f64. On matrix units the gradients of the gates have the range of the dtype, as in cuDNN, and
 * overflow to infinity.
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
