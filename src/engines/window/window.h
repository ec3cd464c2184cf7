/* The window engine: the average or maximum of each window of a batch of planes, and gradients. */
#ifndef ENGINES_WINDOW_H
#define ENGINES_WINDOW_H

#include "runtime/call/call.h"
#include "window/geometry.h"

typedef struct pooling {
  window_axis rows, columns;
  bool is_backward;
  bool is_adaptive;    /* The windows divide the input evenly: the axes give only their sizes. */
  bool counts_padding; /* Towards an average's divisor. */
  int64_t divisor;     /* Of every average, unless it is 0. */
  /* Of rank 3 or 4. Backward, the source is the output's gradient and the result the input's. */
  clops_tensor source, result;
  clops_tensor indices; /* Of the maxima, within their planes. Zeroed for an average. */
} pooling;

static inline bool takes_maximum(const pooling *job) {
  return job->indices.dtype != CLOPS_NO_DTYPE;
}

/* Writes the result, and in the forward direction the indices. */
clops_status window_pool(op_call *call, pooling job);

#endif
