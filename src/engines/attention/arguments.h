/* The definitions and arguments that all kernels of attention share. See cl/attention/job.cl. */
#ifndef ENGINES_ATTENTION_ARGUMENTS_H
#define ENGINES_ATTENTION_ARGUMENTS_H

#include "attention/problem.h"
#include "engines/attention/attention.h"
#include "runtime/call/launch.h"

typedef enum attention_pass { PASS_FORWARD, PASS_GRAD_QUERY, PASS_GRAD_KEY_VALUE } attention_pass;

/* All but how a launch shares out the work, and its statistics. A forward pass draws its dropout.
 */
attention_problem attention_problem_of(op_call *call, const attention *job, attention_pass pass);

void pass_attention(launch *kernel, const attention *job, attention_pass pass,
                    const attention_problem *problem, const clops_tensor *statistics,
                    clops_buffer *spans);

#endif
