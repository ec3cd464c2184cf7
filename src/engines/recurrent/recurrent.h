/* The recurrent engine: one layer of LSTM, GRU or plain cells. See docs/engines/recurrent.md. */
#ifndef ENGINES_RECURRENT_H
#define ENGINES_RECURRENT_H

#include "recurrent/step.h"
#include "runtime/call/call.h"

enum { INPUT_WEIGHT, HIDDEN_WEIGHT, INPUT_BIAS, HIDDEN_BIAS, WEIGHT_KINDS };

/* What enters a layer or leaves it, or the gradients of either. No tensor is empty. */
typedef struct recurrent_ends {
  const clops_tensor *sequence;      /* [steps, batch, columns], or if packed [1, rows, columns] */
  const clops_tensor *hidden, *cell; /* [directions, batch, width]. Only an LSTM has `cell`. */
} recurrent_ends;

typedef struct recurrent_job {
  int mode;
  recurrent_ends in;
  clops_tensors weights;  /* Those of each direction in turn. They may lack the biases. */
  clops_ints batch_sizes; /* For each step of a packed sequence, else empty. */
} recurrent_job;

clops_status recurrent_forward(op_call *call, const recurrent_job *job, recurrent_ends out);

/*
 * `output` is the forward pass's sequence. A NULL in `grad_out` stands for zeros. `grad_weights` is
 * like the job's weights, or NULL.
 */
clops_status recurrent_backward(op_call *call, const recurrent_job *job, const clops_tensor *output,
                                recurrent_ends grad_out, recurrent_ends grad_in,
                                const clops_tensor *grad_weights);

#endif
