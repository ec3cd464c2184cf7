/*
 * What both passes of an LSTM work on. A step's operands, [hidden state, input, 1, 1], meet the
 * four weights laid side by side, so that one product gives the sums of all its gates.
 */
#ifndef ENGINES_LSTM_LAYER_H
#define ENGINES_LSTM_LAYER_H

#include "engines/lstm/lstm.h"
#include "runtime/call/launch.h"

typedef struct lstm_layer {
  op_call *call;
  int tier;
  clops_dtype factors, real; /* The dtypes of the products' factors, and of all that is computed. */
  int pieces;                /* Of a real value in a factor. See cl/lstm/cell.cl. */
  int64_t steps, batch;
  int64_t width, features; /* Of the hidden state, and of the input. */
  int64_t depth;           /* Of a step's operands, with their padding. */
  clops_tensor weights;    /* [1, width * gates, depth] */
  clops_tensor cells;      /* [steps + 1, batch, width], from the initial state on. */
} lstm_layer;

clops_status lstm_begin(op_call *call, lstm_ends in, clops_tensors weights, lstm_layer *layer);

/* A temporary factor whose rows are aligned. */
clops_status lstm_new_factor(const lstm_layer *layer, clops_ints shape, clops_tensor *factor);

/* Fills [steps, batch, depth] with all but the hidden states after the initial one. */
clops_status lstm_lay_operands(const lstm_layer *layer, lstm_ends in, const clops_tensor *operands);

/* A weight, and its place in a matrix like `layer->weights`, both as [width, gates, columns]. */
clops_tensor lstm_by_cell(const clops_tensor *weight);
clops_tensor lstm_place_of_weight(const lstm_layer *layer, const clops_tensor *joined,
                                  size_t weight);

/* The unrounded product, as a temporary of [batch, parts to be added, rows, at least columns]. */
clops_status lstm_multiply(const lstm_layer *layer, clops_tensor a, clops_tensor b, bool may_split,
                           clops_tensor *parts);

/* Begins a kernel with a work-item for each element of a matrix. Returns the groups it needs. */
int64_t lstm_begin_kernel(launch *kernel, const lstm_layer *layer, const char *name, int64_t rows,
                          int64_t columns);

/* For cl/lstm/cell.cl. */
void lstm_define_cells(launch *kernel, const lstm_layer *layer);

/*
 * Takes the cells from `step` on through the steps of `operands`, which are not in pieces. `sums`
 * becomes a temporary of [steps, batch, at least width * gates], and `hidden` may be NULL.
 */
clops_status lstm_advance(const lstm_layer *layer, int64_t step, const clops_tensor *operands,
                          clops_tensor *sums, const clops_tensor *hidden);

/* A shape query learns all there is from one step. */
static inline int64_t lstm_steps_to_run(const lstm_layer *layer) {
  return layer->call->mode == CALL_SHAPES ? 1 : layer->steps;
}

/* Views of tensors of rank 3. */
static inline clops_tensor steps_of(clops_tensor all, int64_t first, int64_t count) {
  all.offset += first * all.stride[0];
  all.shape[0] = count;
  return all;
}
static inline clops_tensor columns_of(clops_tensor all, int64_t first, int64_t count) {
  all.offset += first * all.stride[2];
  all.shape[2] = count;
  return all;
}
static inline clops_tensor stacked(clops_tensor evenly_spaced) {
  evenly_spaced.shape[1] *= evenly_spaced.shape[0];
  evenly_spaced.shape[0] = 1;
  return evenly_spaced;
}
static inline clops_tensor transposed(clops_tensor all) {
  return view_in_order(&all, (const int[]){1, 2, 0});
}

#endif
