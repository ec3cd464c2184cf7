/* Finding the tiles that a given mask hides, as a causal mask that is spelled out does. */
#ifndef ENGINES_ATTENTION_SURVEY_H
#define ENGINES_ATTENTION_SURVEY_H

#include "engines/attention/arguments.h"

bool survey_pays(const op_call *call, const attention *job);

/* Gives a temporary with a mask_span for each of a pass's `tiles` of `rows`, in each of the mask's
 * matrices. */
clops_status survey_mask(op_call *call, const attention *job, attention_pass pass, int rows,
                         int64_t tiles, clops_tensor *spans);

#endif
