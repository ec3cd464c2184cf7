/* The LSTM engine: one layer in one direction. docs/engines/lstm.md describes it. */
#ifndef ENGINES_LSTM_H
#define ENGINES_LSTM_H

#include "runtime/call/call.h"

enum { LSTM_GATES = 4 };
enum { INPUT_WEIGHT, HIDDEN_WEIGHT, INPUT_BIAS, HIDDEN_BIAS, LSTM_WEIGHTS };

/* What enters a layer or leaves it, or the gradients of either. No tensor is empty. */
typedef struct lstm_ends {
  const clops_tensor *sequence;      /* [steps, batch, features or hidden size] */
  const clops_tensor *hidden, *cell; /* [1, batch, hidden size] */
} lstm_ends;

/* `weights` may end before the biases. */
clops_status lstm_forward(op_call *call, lstm_ends in, clops_tensors weights, lstm_ends out);

/*
 * `output` is the forward pass's sequence. A NULL in `grad_out` stands for zeros. `grad_weights` is
 * like `weights`, or NULL.
 */
clops_status lstm_backward(op_call *call, lstm_ends in, clops_tensors weights,
                           const clops_tensor *output, lstm_ends grad_out, lstm_ends grad_in,
                           const clops_tensor *grad_weights);

#endif
