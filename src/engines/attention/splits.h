/* Sharing a forward pass's keys among groups, where its queries are too few to fill the device. */
#ifndef ENGINES_ATTENTION_SPLITS_H
#define ENGINES_ATTENTION_SPLITS_H

#include "engines/attention/arguments.h"

/* Whether a query's result is all that is asked for, and does not depend on where the query stands.
 */
static inline bool is_plain_inference(const attention *job) {
  return !job->logsumexp.dtype && job->dropout == 0 && !job->is_causal;
}

/* Sets up to `wanted` splits of whole steps. If there are several, `partials` gets room for them.
 */
clops_status split_keys(op_call *call, const attention *job, int64_t wanted, int64_t step,
                        attention_problem *problem, clops_tensor *partials);

/* Writes the job's result, if it was split. */
clops_status combine_splits(op_call *call, const attention *job, attention_problem problem,
                            const clops_tensor *partials);

#endif
