/* Joining an LSTM's weights and operands, and the launches that both of its passes make. */
#include "engines/lstm/layer.h"

#include "engines/gemm/gemm.h"
#include "engines/map/copy.h"

clops_status lstm_new_factor(const lstm_layer *layer, clops_ints shape, clops_tensor *factor) {
  const int64_t *sizes = shape.data;
  clops_ints padded = CLOPS_INTS(sizes[0], sizes[1], round_up(sizes[2], 64));
  TRY(call_temporary(layer->call, layout_contiguous(layer->factors, padded), factor));
  factor->shape[2] = sizes[2];
  return CLOPS_OK;
}

clops_tensor lstm_by_cell(const clops_tensor *weight) {
  clops_tensor view = *weight;
  int64_t width = weight->shape[0] / LSTM_GATES;
  bool is_bias = weight->rank == 1;
  view.rank = 3;
  view.shape[0] = width;
  view.shape[1] = LSTM_GATES;
  view.stride[1] = width * weight->stride[0];
  view.shape[2] = is_bias ? 1 : weight->shape[1];
  view.stride[2] = is_bias ? 1 : weight->stride[1];
  return view;
}

clops_tensor lstm_place_of_weight(const lstm_layer *layer, const clops_tensor *joined,
                                  size_t weight) {
  int64_t biases = layer->width + layer->features;
  clops_tensor view = weight == HIDDEN_WEIGHT ? columns_of(*joined, 0, layer->width)
                      : weight == INPUT_WEIGHT
                          ? columns_of(*joined, layer->width, layer->features)
                          : columns_of(*joined, biases + (weight == HIDDEN_BIAS), 1);
  view.shape[0] = layer->width;
  view.stride[0] = LSTM_GATES * view.stride[1];
  view.shape[1] = LSTM_GATES;
  return view;
}

/* Fills the biases' columns and the padding, where the operands' ones meet the weights' zeros. */
static clops_status fill_tail(const lstm_layer *layer, const clops_tensor *joined, int number) {
  int64_t first = layer->width + layer->features;
  clops_tensor tail = columns_of(*joined, first, layer->depth - first);
  return fill_tensor(layer->call, &tail, clops_int(number));
}

static clops_status join_weights(lstm_layer *layer, clops_tensors weights) {
  TRY(lstm_new_factor(layer, CLOPS_INTS(1, layer->width * LSTM_GATES, layer->depth),
                      &layer->weights));
  TRY(fill_tail(layer, &layer->weights, 0));
  for (size_t i = 0; i < weights.count; i++) {
    clops_tensor from = lstm_by_cell(&weights.data[i]);
    clops_tensor to = lstm_place_of_weight(layer, &layer->weights, i);
    TRY(copy_tensor(layer->call, &from, &to));
  }
  return CLOPS_OK;
}

clops_status lstm_begin(op_call *call, lstm_ends in, clops_tensors weights, lstm_layer *layer) {
  clops_dtype dtype = in.sequence->dtype, real = dtype_computed_as(dtype);
  int tier = gemm_tier(call, dtype);
  /* Three pieces would do for bf16, but a tile must hold whole samples. */
  *layer = (lstm_layer){.call = call,
                        .tier = tier,
                        .factors = tier == TIER_PORTABLE ? real : dtype,
                        .real = real,
                        .pieces = tier == TIER_PORTABLE ? 1
                                  : dtype == CLOPS_F16  ? 2
                                                        : 4,
                        .steps = in.sequence->shape[0],
                        .batch = in.sequence->shape[1],
                        .width = in.hidden->shape[2],
                        .features = in.sequence->shape[2]};
  int64_t biases = (int64_t)weights.count - INPUT_BIAS;
  layer->depth = round_up(layer->width + layer->features + biases, 8);
  TRY(join_weights(layer, weights));
  clops_ints states = CLOPS_INTS(layer->steps + 1, layer->batch, layer->width);
  TRY(call_temporary(call, layout_contiguous(real, states), &layer->cells));
  clops_tensor initial = steps_of(layer->cells, 0, 1);
  return copy_tensor(call, in.cell, &initial);
}

clops_status lstm_lay_operands(const lstm_layer *layer, lstm_ends in,
                               const clops_tensor *operands) {
  clops_tensor hidden = columns_of(steps_of(*operands, 0, 1), 0, layer->width);
  clops_tensor input = columns_of(*operands, layer->width, layer->features);
  TRY(copy_tensor(layer->call, in.hidden, &hidden));
  TRY(copy_tensor(layer->call, in.sequence, &input));
  return fill_tail(layer, operands, 1);
}

clops_status lstm_multiply(const lstm_layer *layer, clops_tensor a, clops_tensor b, bool may_split,
                           clops_tensor *parts) {
  clops_tensor out = layout_contiguous(a.dtype, CLOPS_INTS(a.shape[0], a.shape[1], b.shape[2]));
  b = view_broadcast(&b, CLOPS_INTS(a.shape[0], b.shape[1], b.shape[2]));
  if (layer->tier != TIER_PORTABLE) {
    nested_gemm job = {matrices_of(&a), matrices_of(&b), matrices_of(&out),
                       .spare_bytes = may_split ? INT64_MAX : 0, .parts = parts};
    return gemm_run_nested(layer->call, &job);
  }
  clops_ints one_part = CLOPS_INTS(out.shape[0], 1, out.shape[1], out.shape[2]);
  TRY(call_temporary(layer->call, layout_contiguous(out.dtype, one_part), parts));
  out.buffer = parts->buffer;
  return gemm_run(layer->call, (gemm){.a = a, .b = b, .out = out, .alpha = 1});
}

void lstm_define_cells(launch *kernel, const lstm_layer *layer) {
  define_dtype(kernel, "T", layer->factors);
  define_dtype(kernel, "REAL", layer->real);
  define_number(kernel, "PIECES", layer->pieces);
}

int64_t lstm_begin_kernel(launch *kernel, const lstm_layer *layer, const char *name, int64_t rows,
                          int64_t columns) {
  divisor by_row = divisor_of(columns);
  launch_begin(kernel, layer->call, name, group_size(layer->call, 256));
  lstm_define_cells(kernel, layer);
  pass_long(kernel, rows * columns);
  PASS(kernel, by_row);
  return divide_up(rows * columns, kernel->group);
}

clops_status lstm_advance(const lstm_layer *layer, int64_t step, const clops_tensor *operands,
                          clops_tensor *sums, const clops_tensor *hidden) {
  int64_t steps = operands->shape[0];
  clops_tensor parts, cells = steps_of(layer->cells, step, steps + 1);
  TRY(lstm_multiply(layer, stacked(*operands), transposed(layer->weights), false, &parts));
  *sums = layout_contiguous(layer->real, CLOPS_INTS(steps, layer->batch, parts.shape[3]));
  sums->buffer = parts.buffer;
  launch kernel;
  int64_t groups = lstm_begin_kernel(&kernel, layer, "lstm/forward", layer->batch, layer->width);
  pass_tensor(&kernel, &cells);
  pass_long(&kernel, steps);
  pass_tensor(&kernel, sums);
  pass_long(&kernel, sums->stride[0]);
  pass_long(&kernel, sums->stride[1]);
  pass_tensor(&kernel, hidden);
  pass_long(&kernel, hidden ? hidden->stride[1] : 0);
  return launch_run(&kernel, groups);
}
