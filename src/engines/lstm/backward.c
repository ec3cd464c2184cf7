/* Going back through an LSTM layer for its gradients. */
#include "engines/lstm/layer.h"
#include "engines/map/copy.h"
#include "engines/map/map.h"
#include "lstm/parts.h"

typedef struct backward_pass {
  lstm_layer layer;
  clops_tensor operands;    /* [steps, batch, depth] */
  clops_tensor sums;        /* Of the gates: [steps, batch, at least width * gates] */
  clops_tensor grad_sums;   /* [steps, batch * pieces, width * gates] */
  clops_tensor grad_output; /* [steps, batch, width] */
  clops_tensor grad_cell;   /* [1, batch, width], at the step that is reached. */
} backward_pass;

/* A product whose parts are still to be added. Zeroed, it has none. */
typedef struct unfinished {
  clops_tensor parts;
  product_parts where;
} unfinished;

/* With all hidden states known, the gates of all steps are one product. */
static clops_status recover_cells(backward_pass *pass, lstm_ends in, const clops_tensor *output) {
  const lstm_layer *layer = &pass->layer;
  TRY(lstm_new_factor(layer, CLOPS_INTS(layer->steps, layer->batch, layer->depth),
                      &pass->operands));
  TRY(lstm_lay_operands(layer, in, &pass->operands));
  clops_tensor from = steps_of(*output, 0, layer->steps - 1);
  clops_tensor to = columns_of(steps_of(pass->operands, 1, layer->steps - 1), 0, layer->width);
  TRY(copy_tensor(layer->call, &from, &to));
  return lstm_advance(layer, 0, &pass->operands, &pass->sums, NULL);
}

/* A real copy of [steps, batch, width], or zeros for NULL. */
static clops_status copy_gradient(const lstm_layer *layer, int64_t steps, const clops_tensor *given,
                                  clops_tensor *copy) {
  clops_ints shape = CLOPS_INTS(steps, layer->batch, layer->width);
  TRY(call_temporary(layer->call, layout_contiguous(layer->real, shape), copy));
  return given ? copy_tensor(layer->call, given, copy)
               : fill_tensor(layer->call, copy, clops_int(0));
}

static clops_status take_gradients(backward_pass *pass, lstm_ends given) {
  const lstm_layer *layer = &pass->layer;
  TRY(copy_gradient(layer, layer->steps, given.sequence, &pass->grad_output));
  TRY(copy_gradient(layer, 1, given.cell, &pass->grad_cell));
  if (!given.hidden)
    return CLOPS_OK;
  clops_tensor last = steps_of(pass->grad_output, layer->steps - 1, 1);
  map sum = {.expression = "a + b",
             .dtype = layer->real,
             .inputs = {clops_tensor_value(&last), clops_tensor_value(given.hidden)}};
  return map_run(layer->call, &sum, &last);
}

/* The gradient of `count` operands from `first` on, from that of some steps' sums. */
static clops_status multiply_back(const lstm_layer *layer, clops_tensor grad_sums, int64_t first,
                                  int64_t count, unfinished *product) {
  TRY(lstm_multiply(layer, stacked(grad_sums), columns_of(layer->weights, first, count), true,
                    &product->parts));
  const int64_t *stride = product->parts.stride;
  product->where = (product_parts){.splits = product->parts.shape[1],
                                   .split_stride = stride[1],
                                   .piece_stride = stride[2],
                                   .row_stride = stride[2] * layer->pieces};
  return CLOPS_OK;
}

static clops_status feed_back(const backward_pass *pass, int64_t step, unfinished *product) {
  return multiply_back(&pass->layer, steps_of(pass->grad_sums, step, 1), 0, pass->layer.width,
                       product);
}

static clops_status step_back(const backward_pass *pass, int64_t step) {
  const lstm_layer *layer = &pass->layer;
  clops_tensor cells = steps_of(layer->cells, step, 2), sums = steps_of(pass->sums, step, 1);
  clops_tensor grad_output = steps_of(pass->grad_output, step, 1);
  clops_tensor grad_sums = steps_of(pass->grad_sums, step, 1);
  unfinished feedback = {0};
  if (step + 1 < layer->steps)
    TRY(feed_back(pass, step + 1, &feedback));
  launch kernel;
  int64_t groups = lstm_begin_kernel(&kernel, layer, "lstm/backward", layer->batch, layer->width);
  pass_tensor(&kernel, &cells);
  pass_tensor(&kernel, &sums);
  pass_long(&kernel, sums.stride[1]);
  pass_tensor(&kernel, &grad_output);
  pass_tensor(&kernel, feedback.where.splits ? &feedback.parts : NULL);
  PASS(&kernel, feedback.where);
  pass_tensor(&kernel, &pass->grad_cell);
  pass_tensor(&kernel, &grad_sums);
  pass_long(&kernel, grad_sums.stride[1]);
  return launch_run(&kernel, groups);
}

/* Adds the parts into a temporary of rank 3, whose last dimension is the product's columns. */
static clops_status finish(const lstm_layer *layer, const unfinished *product, clops_ints shape,
                           clops_tensor *out) {
  TRY(call_temporary(layer->call, layout_contiguous(layer->factors, shape), out));
  launch kernel;
  int64_t groups = lstm_begin_kernel(&kernel, layer, "lstm/finish", out->shape[0] * out->shape[1],
                                     out->shape[2]);
  pass_tensor(&kernel, &product->parts);
  PASS(&kernel, product->where);
  pass_tensor(&kernel, out);
  return launch_run(&kernel, groups);
}

static clops_status finish_into(const lstm_layer *layer, const unfinished *product,
                                const clops_tensor *result) {
  clops_tensor sum;
  TRY(finish(layer, product, shape_of(result), &sum));
  return copy_tensor(layer->call, &sum, result);
}

static clops_status sum_input_gradients(const backward_pass *pass, lstm_ends grad_in) {
  const lstm_layer *layer = &pass->layer;
  unfinished product;
  TRY(feed_back(pass, 0, &product));
  TRY(finish_into(layer, &product, grad_in.hidden));
  TRY(multiply_back(layer, pass->grad_sums, layer->width, layer->features, &product));
  TRY(finish_into(layer, &product, grad_in.sequence));
  return copy_tensor(layer->call, &pass->grad_cell, grad_in.cell);
}

/* Here the samples are the depth, so each piece is a product of its own. */
static clops_status sum_weight_gradients(const backward_pass *pass, size_t count,
                                         const clops_tensor *gradients) {
  const lstm_layer *layer = &pass->layer;
  clops_tensor by_piece = pass->grad_sums, joined; /* [pieces, steps * batch, width * gates] */
  by_piece.shape[0] = layer->pieces;
  by_piece.stride[0] = by_piece.stride[1];
  by_piece.shape[1] = layer->steps * layer->batch;
  by_piece.stride[1] *= layer->pieces;
  unfinished product;
  TRY(lstm_multiply(layer, transposed(by_piece), stacked(pass->operands), true, &product.parts));
  const int64_t *stride = product.parts.stride;
  product.where = (product_parts){.splits = product.parts.shape[1],
                                  .split_stride = stride[1],
                                  .piece_stride = stride[0],
                                  .row_stride = stride[2]};
  TRY(finish(layer, &product, shape_of(&layer->weights), &joined));
  for (size_t i = 0; i < count; i++) {
    clops_tensor from = lstm_place_of_weight(layer, &joined, i), to = lstm_by_cell(&gradients[i]);
    TRY(copy_tensor(layer->call, &from, &to));
  }
  return CLOPS_OK;
}

clops_status lstm_backward(op_call *call, lstm_ends in, clops_tensors weights,
                           const clops_tensor *output, lstm_ends grad_out, lstm_ends grad_in,
                           const clops_tensor *grad_weights) {
  backward_pass pass;
  const lstm_layer *layer = &pass.layer;
  TRY(lstm_begin(call, in, weights, &pass.layer));
  TRY(recover_cells(&pass, in, output));
  TRY(take_gradients(&pass, grad_out));
  TRY(lstm_new_factor(
      layer, CLOPS_INTS(layer->steps, layer->batch * layer->pieces, layer->width * LSTM_GATES),
      &pass.grad_sums));
  int mark = call_mark(call);
  for (int64_t step = lstm_steps_to_run(layer) - 1; step >= 0; step--) {
    TRY(step_back(&pass, step));
    call_release_since(call, mark);
  }
  TRY(sum_input_gradients(&pass, grad_in));
  call_release_since(call, mark);
  return grad_weights ? sum_weight_gradients(&pass, weights.count, grad_weights) : CLOPS_OK;
}
