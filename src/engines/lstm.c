/* Running an LSTM layer through its steps, and back through them for the gradients. */
#include "engines/lstm.h"

#include "engines/copy.h"
#include "engines/gemm_tier.h"
#include "engines/map.h"
#include "runtime/launch.h"

/* A forward pass, in the dtype that it is computed in. All but the weights are contiguous. */
typedef struct history {
  clops_dtype dtype;
  int64_t steps, batch, width;
  clops_tensor input_weight, hidden_weight;
  clops_tensor input;         /* [steps, batch, features] */
  clops_tensor gates;         /* [steps, batch, 4 * width] */
  clops_tensor hidden, cells; /* [steps + 1, batch, width], from the initial state on. */
} history;

static clops_tensor steps_of(const clops_tensor *sequence, int64_t first, int64_t count) {
  clops_tensor part = *sequence;
  part.offset += first * part.stride[0];
  part.shape[0] = count;
  return part;
}

/* A contiguous sequence as one matrix, with a row for each step of each sample. */
static clops_tensor stacked(clops_tensor sequence) {
  sequence.shape[1] *= sequence.shape[0];
  sequence.shape[0] = 1;
  return sequence;
}

static clops_tensor batch_of_one(const clops_tensor *matrix) {
  return view_broadcast(matrix, CLOPS_INTS(1, matrix->shape[0], matrix->shape[1]));
}

static clops_tensor transposed(clops_tensor all) {
  return view_in_order(&all, (const int[]){1, 2, 0});
}

/* The product's temporaries must not pile up over the steps. */
static clops_status multiply(op_call *call, gemm job) {
  job.alpha = 1;
  job.beta = job.bias.dtype ? 1 : 0;
  int mark = call_mark(call);
  TRY(gemm_run(call, job));
  call_release_since(call, mark);
  return CLOPS_OK;
}

/* A temporary of [steps, batch, columns]. */
static clops_status new_sequence(op_call *call, const history *pass, int64_t steps, int64_t columns,
                                 clops_tensor *sequence) {
  clops_tensor layout = layout_contiguous(pass->dtype, CLOPS_INTS(steps, pass->batch, columns));
  return call_temporary(call, layout, sequence);
}

/* Likewise, `width` wide, and beginning with `start`, or all zeros if that is NULL. */
static clops_status new_states(op_call *call, const history *pass, int64_t steps,
                               const clops_tensor *start, clops_tensor *states) {
  TRY(new_sequence(call, pass, steps, pass->width, states));
  if (!start)
    return fill_tensor(call, states, clops_int(0));
  clops_tensor first = steps_of(states, 0, start->shape[0]);
  return copy_tensor(call, start, &first);
}

/* Both cell kernels begin with the gates and the cell states at a step. */
static void begin_cells(launch *kernel, op_call *call, const char *name, const history *pass,
                        int64_t step) {
  clops_tensor gates = steps_of(&pass->gates, step, 1), cells = steps_of(&pass->cells, step, 2);
  divisor width = divisor_of(pass->width);
  launch_begin(kernel, call, name, group_size(call, 256));
  define_dtype(kernel, "T", pass->dtype);
  pass_long(kernel, pass->batch * pass->width);
  PASS(kernel, width);
  pass_tensor(kernel, &gates);
  pass_tensor(kernel, &cells);
}

static clops_status run_cells(launch *kernel, const history *pass) {
  return launch_run(kernel, divide_up(pass->batch * pass->width, kernel->group));
}

/* The share of the gates that no earlier step affects is one product for all steps. */
static clops_status project_input(op_call *call, const history *pass, clops_tensors weights) {
  gemm job = {
      .a = stacked(pass->input), .b = transposed(pass->input_weight), .out = stacked(pass->gates)};
  if (weights.count > INPUT_BIAS) {
    map sum = {.expression = "a + b",
               .dtype = pass->dtype,
               .inputs = {clops_tensor_value(&weights.data[INPUT_BIAS]),
                          clops_tensor_value(&weights.data[HIDDEN_BIAS])}};
    clops_tensor bias;
    TRY(call_scratch(call, pass->dtype, LSTM_GATES * pass->width, &bias));
    TRY(map_run(call, &sum, &bias));
    job.bias = view_broadcast(&bias, shape_of(&job.out));
  }
  return multiply(call, job);
}

static clops_status begin_history(op_call *call, lstm_ends in, clops_tensors weights,
                                  history *pass) {
  *pass = (history){.dtype = dtype_computed_as(in.sequence->dtype),
                    .steps = in.sequence->shape[0],
                    .batch = in.sequence->shape[1],
                    .width = in.hidden->shape[2]};
  clops_tensor input_weight = batch_of_one(&weights.data[INPUT_WEIGHT]);
  clops_tensor hidden_weight = batch_of_one(&weights.data[HIDDEN_WEIGHT]);
  TRY(input_as(call, &input_weight, pass->dtype, &pass->input_weight));
  TRY(input_as(call, &hidden_weight, pass->dtype, &pass->hidden_weight));
  TRY(new_sequence(call, pass, pass->steps, in.sequence->shape[2], &pass->input));
  TRY(copy_tensor(call, in.sequence, &pass->input));
  TRY(new_states(call, pass, pass->steps + 1, in.hidden, &pass->hidden));
  TRY(new_states(call, pass, pass->steps + 1, in.cell, &pass->cells));
  return new_sequence(call, pass, pass->steps, LSTM_GATES * pass->width, &pass->gates);
}

/* A shape query learns all there is from one step. */
static int64_t steps_to_run(const op_call *call, const history *pass) {
  return call->mode == CALL_SHAPES ? 1 : pass->steps;
}

/*
 * Matrix units take 16 bits, so they get the hidden state in pieces that add up to its f32 value.
 * Without them, `pieces` is left empty.
 */
static clops_status begin_pieces(op_call *call, const history *pass, const clops_tensor *hidden,
                                 clops_tensor *pieces) {
  *pieces = (clops_tensor){0};
  if (gemm_tier_for_dtype(call, hidden->dtype) == TIER_PORTABLE)
    return CLOPS_OK;
  clops_ints shape = CLOPS_INTS(hidden->dtype == CLOPS_F16 ? 2 : 3, pass->batch, pass->width);
  TRY(call_temporary(call, layout_contiguous(hidden->dtype, shape), pieces));
  TRY(fill_tensor(call, pieces, clops_int(0)));
  clops_tensor first = steps_of(pieces, 0, 1);
  return copy_tensor(call, hidden, &first);
}

/* The hidden state's share of a step's gates, as [parts to be added, batch, at least the gates]. */
static clops_status feed_back(op_call *call, const history *pass, int64_t step,
                              const clops_tensor *pieces, const clops_tensor *weight,
                              clops_tensor *parts) {
  if (!pieces->dtype) {
    TRY(new_sequence(call, pass, 1, LSTM_GATES * pass->width, parts));
    return multiply(call, (gemm){.a = steps_of(&pass->hidden, step, 1),
                                 .b = transposed(pass->hidden_weight),
                                 .out = *parts});
  }
  clops_tensor a = stacked(*pieces), b = transposed(batch_of_one(weight));
  clops_tensor out = layout_contiguous(a.dtype, CLOPS_INTS(1, a.shape[1], b.shape[2]));
  folded_gemm job = {matrices_of(&a), matrices_of(&b), matrices_of(&out), .spare_bytes = INT64_MAX,
                     .parts = parts};
  TRY(gemm_run_folded(call, &job));
  clops_buffer *buffer = parts->buffer;
  *parts = layout_contiguous(
      pass->dtype, CLOPS_INTS(parts->shape[1] * pieces->shape[0], pass->batch, parts->shape[3]));
  parts->buffer = buffer;
  return CLOPS_OK;
}

static clops_status run_forward(op_call *call, lstm_ends in, clops_tensors weights, history *pass) {
  clops_tensor pieces;
  TRY(begin_history(call, in, weights, pass));
  TRY(project_input(call, pass, weights));
  TRY(begin_pieces(call, pass, in.hidden, &pieces));
  for (int64_t step = 0; step < steps_to_run(call, pass); step++) {
    int mark = call_mark(call);
    clops_tensor parts, hidden = steps_of(&pass->hidden, step + 1, 1);
    TRY(feed_back(call, pass, step, &pieces, &weights.data[HIDDEN_WEIGHT], &parts));
    launch kernel;
    begin_cells(&kernel, call, "lstm/forward", pass, step);
    define_dtype(&kernel, "PIECE", pieces.dtype ? pieces.dtype : pass->dtype);
    define_number(&kernel, "PIECES", pieces.shape[0]);
    pass_tensor(&kernel, &parts);
    pass_long(&kernel, parts.shape[0]);
    pass_long(&kernel, parts.stride[0]);
    pass_long(&kernel, parts.stride[1]);
    pass_tensor(&kernel, &hidden);
    pass_tensor(&kernel, &pieces);
    TRY(run_cells(&kernel, pass));
    call_release_since(call, mark);
  }
  return CLOPS_OK;
}

clops_status lstm_forward(op_call *call, lstm_ends in, clops_tensors weights, lstm_ends out) {
  history pass;
  TRY(run_forward(call, in, weights, &pass));
  clops_tensor sequence = steps_of(&pass.hidden, 1, pass.steps);
  clops_tensor hidden = steps_of(&pass.hidden, pass.steps, 1);
  clops_tensor cell = steps_of(&pass.cells, pass.steps, 1);
  TRY(copy_tensor(call, &sequence, out.sequence));
  TRY(copy_tensor(call, &hidden, out.hidden));
  return copy_tensor(call, &cell, out.cell);
}

/* Rounds a product into a result that has its elements in row-major order, in any shape. */
static clops_status multiply_into(op_call *call, clops_tensor a, clops_tensor b,
                                  const clops_tensor *result) {
  gemm job = {.a = a, .b = b};
  TRY(call_temporary(call, layout_contiguous(a.dtype, CLOPS_INTS(1, a.shape[1], b.shape[2])),
                     &job.out));
  TRY(multiply(call, job));
  clops_tensor product = layout_contiguous(a.dtype, shape_of(result));
  product.buffer = job.out.buffer;
  return copy_tensor(call, &product, result);
}

/* `pass->gates` holds the gates' gradients. A bias is the weight of an input that is always 1. */
static clops_status sum_weight_gradients(op_call *call, const history *pass, size_t count,
                                         const clops_tensor *gradients) {
  clops_tensor by_gate = transposed(stacked(pass->gates)), ones;
  TRY(multiply_into(call, by_gate, stacked(pass->input), &gradients[INPUT_WEIGHT]));
  TRY(multiply_into(call, by_gate, stacked(steps_of(&pass->hidden, 0, pass->steps)),
                    &gradients[HIDDEN_WEIGHT]));
  if (count <= INPUT_BIAS)
    return CLOPS_OK;
  TRY(new_sequence(call, pass, pass->steps, 1, &ones));
  TRY(fill_tensor(call, &ones, clops_int(1)));
  TRY(multiply_into(call, by_gate, stacked(ones), &gradients[INPUT_BIAS]));
  return copy_tensor(call, &gradients[INPUT_BIAS], &gradients[HIDDEN_BIAS]);
}

clops_status lstm_backward(op_call *call, lstm_ends in, clops_tensors weights, lstm_ends grad_out,
                           lstm_ends grad_in, const clops_tensor *grad_weights) {
  history pass;
  clops_tensor grad_sequence, grad_hidden, grad_cell;
  TRY(run_forward(call, in, weights, &pass));
  TRY(new_states(call, &pass, pass.steps, grad_out.sequence, &grad_sequence));
  TRY(new_states(call, &pass, 1, grad_out.hidden, &grad_hidden));
  TRY(new_states(call, &pass, 1, grad_out.cell, &grad_cell));
  for (int64_t step = steps_to_run(call, &pass) - 1; step >= 0; step--) {
    clops_tensor grad_step = steps_of(&grad_sequence, step, 1);
    launch kernel;
    begin_cells(&kernel, call, "lstm/backward", &pass, step);
    pass_tensor(&kernel, &grad_step);
    pass_tensor(&kernel, &grad_hidden);
    pass_tensor(&kernel, &grad_cell);
    TRY(run_cells(&kernel, &pass));
    gemm feedback = {
        .a = steps_of(&pass.gates, step, 1), .b = pass.hidden_weight, .out = grad_hidden};
    TRY(multiply(call, feedback));
  }
  TRY(copy_tensor(call, &grad_hidden, grad_in.hidden));
  TRY(copy_tensor(call, &grad_cell, grad_in.cell));
  TRY(multiply_into(call, stacked(pass.gates), pass.input_weight, grad_in.sequence));
  return grad_weights ? sum_weight_gradients(call, &pass, weights.count, grad_weights) : CLOPS_OK;
}
