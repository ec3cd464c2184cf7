/* Chains of calls as models make them, for testing, compiling and timing what graphs fuse. */
#ifndef CHECK_CHAINS_H
#define CHECK_CHAINS_H

#include <clops/clops.h>

enum { CHAIN_TENSORS = 8 };

typedef struct chain {
  const char *name;
  const char *inputs; /* A letter for each: see make_input. */
  int64_t sizes[3];   /* As in a real model. */
  int launches;       /* That a replay of those sizes should take on a GPU. */
  /* Runs in a scope. `out` has CHAIN_TENSORS empty slots, and it fills the first ones. */
  void (*calls)(clops_context *context, const clops_tensor *in, clops_tensor *out);
} chain;

/* NULL past the last. */
const chain *chain_at(size_t index);

/* NULL if there is none. */
const chain *chain_named(const char *name);

typedef struct chain_tensors {
  clops_tensor each[CHAIN_TENSORS];
  size_t count;
} chain_tensors;

static inline clops_tensors list_of(const chain_tensors *tensors) {
  return (clops_tensors){tensors->each, tensors->count};
}

/* These three leave their tensors, and their errors, to the caller's scope. */

/* With `half` as f16 or bf16. They are random if the context is given a seed first. */
chain_tensors chain_inputs(clops_context *context, const chain *which, const int64_t sizes[3],
                           clops_dtype half);

chain_tensors chain_run(clops_context *context, const chain *which, const chain_tensors *inputs);

/* The caller releases the graph, which may be NULL. `outputs` gets as many empty slots as it needs.
 */
clops_graph *chain_record(clops_context *context, const chain *which, const chain_tensors *inputs,
                          chain_tensors *outputs);

#endif
