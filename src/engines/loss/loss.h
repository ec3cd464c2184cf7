/* The negative log-likelihood and its gradient. */
#ifndef ENGINES_LOSS_H
#define ENGINES_LOSS_H

#include "runtime/call/call.h"

typedef struct likelihood {
  const clops_tensor *target; /* A class for each sample. */
  const clops_tensor *weight; /* For each class, or NULL. */
  int64_t ignored;
  bool averages;
} likelihood;

/* Scores have a row for each sample, or are one row. A loss without dimensions is reduced. */
clops_status likelihood_forward(op_call *call, const likelihood *job, const clops_tensor *scores,
                                const clops_tensor *loss, const clops_tensor *total_weight);

/* Writes all of `out`, the gradient of the scores. */
clops_status likelihood_backward(op_call *call, const likelihood *job, const clops_tensor *grad,
                                 const clops_tensor *total_weight, const clops_tensor *out);

/* The arguments of either, for a graph. Backwards, `scores` and `loss` are their gradients. */
typedef struct offered_likelihood {
  const likelihood *terms;
  const clops_tensor *scores, *loss, *total_weight;
  bool is_backward;
} offered_likelihood;

#endif
