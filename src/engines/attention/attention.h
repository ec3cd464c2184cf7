/* The attention engine: softmax(query * key' * scale + mask) * value, without the matrix of scores.
 */
#ifndef ENGINES_ATTENTION_H
#define ENGINES_ATTENTION_H

#include "runtime/call/call.h"

/* The dimensions of most of its tensors. Those of a mask are BATCH, HEAD, query and key. */
enum { BATCH, HEAD, ROW, COLUMN };

/* So that a kernel counts queries and keys in an int. */
enum { MOST_ATTENTION_LENGTH = 1 << 30 };

/* Its tensors may have any strides. One without a dtype is absent. */
typedef struct attention {
  clops_tensor query, key, value, mask; /* The mask is optional, and already broadcast. */
  double scale, dropout;
  bool is_causal;
  /* The forward pass writes these, and the backward pass reads them. It may leave out the last
   * three. */
  clops_tensor out, logsumexp, seed, subsequence;
  clops_tensor grad_out, grad_query, grad_key, grad_value, grad_mask; /* The last is optional. */
} attention;

clops_status attention_forward(op_call *call, const attention *job);
clops_status attention_backward(op_call *call, const attention *job);

#endif
