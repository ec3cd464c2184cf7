/*
 * Attention's kernels. Their job has scores, its logsumexp is contiguous, and the rows of its heads
 * are aligned vectors of HEAD_VECTOR adjacent elements.
 */
#ifndef ENGINES_ATTENTION_KERNELS_H
#define ENGINES_ATTENTION_KERNELS_H

#include "engines/attention/attention.h"

enum { HEAD_VECTOR = 8 };

typedef clops_status attention_kernels(op_call *call, const attention *job, int tier);
attention_kernels attention_forward_on, attention_backward_on;

/* Whether so few queries share each key that memory sets the pace. */
bool suits_decode(const op_call *call, const attention *job);
clops_status attention_decode(op_call *call, const attention *job);

#endif
