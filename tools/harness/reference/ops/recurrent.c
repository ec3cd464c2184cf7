/*
 * The references of _cudnn_rnn and its backward, for an LSTM of one layer.
 *
 * A step's operands [input, hidden state, 1, 1] meet the four weights, laid side by side.
 * Magnitudes count the terms of single steps: compounded over all steps they would excuse any
 * error.
 */
#include "reference/reference.h"

enum { INPUT_GATE, FORGET_GATE, CANDIDATE, OUTPUT_GATE, GATES };
enum { SEQUENCE, HIDDEN_STATE, CELL_STATE, FIRST_WEIGHT }; /* The results of both operators. */

/* A `row` is step * batch + sample. Row `sample` of operands and cells has the initial state. */
typedef struct layer {
  host_tensor *input, *weights, *hx, *cx;
  host_tensor *output; /* The hidden states, if they are given. */
  size_t weight_count;
  bool batch_first;
  int64_t steps, batch, features, width, gate_count, operand_count;
  int64_t first_operand[5]; /* Of each weight, and the end of the last. */
  double *joined;           /* [gate_count, operand_count] */
  double *operands, *cells; /* [row, operand_count] and [row, width] */
  double *gates;            /* [row, gate_count]: sums, then activated, then gradients of sums. */
  double *magnitudes;       /* [sample]: the largest of any sum so far. */
} layer;

static bool is_absent_or(const host_tensor *tensor, const layer *it, extents shape) {
  return !tensor || (tensor->dtype == it->input->dtype && extents_equal(&tensor->shape, &shape));
}

static extents sequence_shape(const layer *it, int64_t columns) {
  return EXTENTS(it->input->shape.size[0], it->input->shape.size[1], columns);
}

static int64_t sequence_position(const layer *it, int64_t row, int64_t column, int64_t columns) {
  return (it->batch_first ? row % it->batch * it->steps + row / it->batch : row) * columns + column;
}

static bool plan_layer(reference_call *call, layer *it) {
  it->input = tensor_argument(call, "input");
  it->weights = tensors_argument(call, "weight", &it->weight_count);
  it->hx = tensor_argument(call, "hx");
  it->cx = tensor_argument(call, "cx");
  it->batch_first = flag_argument(call, "batch_first");
  it->width = integer_argument(call, "hidden_size");
  if (integer_argument(call, "mode") != 2 || integer_argument(call, "num_layers") != 1 ||
      integer_argument(call, "proj_size") != 0 || real_argument(call, "dropout") != 0 ||
      flag_argument(call, "bidirectional") || integers_argument(call, "batch_sizes").count)
    return refuse_call(call, "only a plain LSTM of one layer has a reference");
  if (!holds_floats(it->input->dtype) || it->input->shape.rank != 3 || it->input->count == 0)
    return refuse_call(call, "input must be a sequence of floats");
  it->steps = it->input->shape.size[it->batch_first];
  it->batch = it->input->shape.size[!it->batch_first];
  it->features = it->input->shape.size[2];
  extents state = EXTENTS(1, it->batch, it->width);
  if (it->width < 1 || it->width > INT32_MAX || !it->cx || !is_absent_or(it->hx, it, state) ||
      !is_absent_or(it->cx, it, state))
    return refuse_call(call, "hx and cx must be [1, batch, hidden_size]");
  if ((it->weight_count != 2 && it->weight_count != 4) ||
      integer_argument(call, "weight_stride0") != (int64_t)it->weight_count)
    return refuse_call(call, "there must be weight_stride0 weights, 2 or 4");
  it->gate_count = GATES * it->width;
  for (size_t i = 0; i < it->weight_count; i++) {
    int64_t columns = i == 0 ? it->features : i == 1 ? it->width : 1;
    if (!is_absent_or(&it->weights[i], it,
                      i < 2 ? EXTENTS(it->gate_count, columns) : EXTENTS(it->gate_count)))
      return refuse_call(call, "a weight has the wrong shape or dtype");
    /* Larger weights would make the recurrence chaotic. */
    draw_between(&it->weights[i], -1 / sqrt((double)columns), 1 / sqrt((double)columns));
    it->operand_count = it->first_operand[i + 1] = it->first_operand[i] + columns;
  }
  return true;
}

static double *new_matrix(reference_call *call, int64_t rows, int64_t columns) {
  return reference_memory(call, (size_t)(rows * columns), sizeof(double));
}

static void load_layer(reference_call *call, layer *it) {
  int64_t rows = it->steps * it->batch;
  it->joined = new_matrix(call, it->gate_count, it->operand_count);
  it->operands = new_matrix(call, rows + it->batch, it->operand_count);
  it->cells = new_matrix(call, rows + it->batch, it->width);
  it->gates = new_matrix(call, rows, it->gate_count);
  it->magnitudes = new_matrix(call, it->batch, 1);
  for (size_t i = 0; i < it->weight_count; i++) {
    int64_t first = it->first_operand[i], columns = it->first_operand[i + 1] - first;
    for (int64_t at = 0; at < it->weights[i].count; at++)
      it->joined[at / columns * it->operand_count + first + at % columns] =
          real_at(&it->weights[i], at);
  }
  for (int64_t row = 0; row < rows; row++)
    for (int64_t i = 0; i < it->operand_count; i++)
      it->operands[row * it->operand_count + i] =
          i < it->features ? real_at(it->input, sequence_position(it, row, i, it->features)) : 1;
  for (int64_t at = 0; at < it->hx->count; at++) {
    it->operands[at / it->width * it->operand_count + it->features + at % it->width] =
        real_at(it->hx, at);
    it->cells[at] = real_at(it->cx, at);
  }
}

/* Four terms at once, since a layer of true size has 10^10 of them. */
static sum_of_terms dot(const double *a, const double *b, int64_t length) {
  sum_of_terms sum = {0};
  int64_t i = 0;
  for (; i + 4 <= length; i += 4) {
    double terms[] = {a[i] * b[i], a[i + 1] * b[i + 1], a[i + 2] * b[i + 2], a[i + 3] * b[i + 3]};
    sum.value += (terms[0] + terms[1]) + (terms[2] + terms[3]);
    sum.magnitude += (fabs(terms[0]) + fabs(terms[1])) + (fabs(terms[2]) + fabs(terms[3]));
  }
  sum.length = i;
  for (; i < length; i++)
    add_term(&sum, a[i] * b[i]);
  return sum;
}

static double *hidden_before(const layer *it, int64_t row) {
  return it->operands + row * it->operand_count + it->features;
}

static void advance_cell(const layer *it, int64_t row, int64_t column) {
  double gate[GATES], *stored = it->gates + row * it->gate_count + column;
  for (int i = 0; i < GATES; i++) {
    double sum = stored[i * it->width];
    gate[i] = stored[i * it->width] = i == CANDIDATE ? tanh(sum) : 1 / (1 + exp(-sum));
  }
  double cell =
      gate[FORGET_GATE] * it->cells[row * it->width + column] + gate[INPUT_GATE] * gate[CANDIDATE];
  it->cells[(row + it->batch) * it->width + column] = cell;
  hidden_before(it, row + it->batch)[column] =
      it->output ? real_at(it->output, sequence_position(it, row, column, it->width))
                 : gate[OUTPUT_GATE] * tanh(cell);
}

/* The samples from `first` up to `end` share each row of weights while it is in the cache. */
static void run_samples(const layer *it, int64_t first, int64_t end) {
  for (int64_t base = 0; base < it->steps * it->batch; base += it->batch) {
    for (int64_t gate = 0; gate < it->gate_count; gate++)
      for (int64_t sample = first; sample < end; sample++) {
        sum_of_terms sum =
            dot(it->joined + gate * it->operand_count,
                it->operands + (base + sample) * it->operand_count, it->operand_count);
        it->gates[(base + sample) * it->gate_count + gate] = sum.value;
        it->magnitudes[sample] = fmax(it->magnitudes[sample], sum.magnitude);
      }
    for (int64_t sample = first; sample < end; sample++)
      for (int64_t column = 0; column < it->width; column++)
        advance_cell(it, base + sample, column);
  }
}

static void declare_ends(reference_call *call, const layer *it, int64_t columns) {
  declare_result(call, it->input->dtype, sequence_shape(it, columns));
  declare_result(call, it->input->dtype, it->hx->shape);
  declare_result(call, it->input->dtype, it->hx->shape);
}

static double forward_flop(const layer *it) {
  return 2 * (double)(it->steps * it->batch) * (double)(it->gate_count * it->operand_count);
}

static bool plan_forward(reference_call *call) {
  layer *it = reference_state(call, sizeof *it);
  if (!plan_layer(call, it))
    return false;
  declare_ends(call, it, it->width);
  declare_result(call, CLOPS_U8, EXTENTS(0));
  declare_result(call, it->input->dtype, EXTENTS(0));
  declare_flop(call, forward_flop(it));
  return split_into(call, EXTENTS(it->batch), it->steps * it->gate_count * it->operand_count);
}

static void forward_sample(reference_call *call, int64_t sample) {
  layer *it = reference_state(call, sizeof *it);
  if (!it->joined)
    load_layer(call, it);
  run_samples(it, sample, sample + 1);
  double magnitude = it->magnitudes[sample];
  FOR_SAMPLED(at, call, it->steps * it->width) {
    int64_t row = at / it->width * it->batch + sample, column = at % it->width;
    expect_real(call, SEQUENCE, sequence_position(it, row, column, it->width),
                hidden_before(it, row + it->batch)[column], magnitude, it->steps);
  }
  int64_t last = it->steps * it->batch + sample;
  FOR_SAMPLED(column, call, it->width) {
    int64_t at = sample * it->width + column;
    expect_real(call, HIDDEN_STATE, at, hidden_before(it, last)[column], magnitude, it->steps);
    expect_real(call, CELL_STATE, at, it->cells[last * it->width + column], magnitude, it->steps);
  }
}

REFERENCE(cudnn_rnn, "aten._cudnn_rnn.default", .plan = plan_forward, .unit = forward_sample)

typedef struct backward_pass {
  layer layer;
  const host_tensor *grad_output, *grad_hy, *grad_cy;
  size_t weights_wanted;
  sum_of_terms *of_hidden, *of_cell; /* [sample, width], at the step that is reached. */
  double *by_operand;                /* The transpose of the joined weights. */
  double *magnitudes;                /* [row, width], of the gradients of a cell's gates. */
} backward_pass;

static bool plan_backward(reference_call *call) {
  backward_pass *back = reference_state(call, sizeof *back);
  layer *it = &back->layer;
  if (!plan_layer(call, it))
    return false;
  it->output = tensor_argument(call, "output");
  back->grad_output = tensor_argument(call, "grad_output");
  back->grad_hy = tensor_argument(call, "grad_hy");
  back->grad_cy = tensor_argument(call, "grad_cy");
  clops_ints mask = integers_argument(call, "output_mask");
  if (mask.count != 4 || !is_absent_or(it->output, it, sequence_shape(it, it->width)) ||
      !is_absent_or(back->grad_output, it, sequence_shape(it, it->width)) ||
      !is_absent_or(back->grad_hy, it, it->hx->shape) ||
      !is_absent_or(back->grad_cy, it, it->hx->shape))
    return refuse_call(call, "output, a gradient or the mask does not fit the layer");
  draw_between(it->output, -1, 1);
  if (!back->grad_output && !back->grad_hy && !back->grad_cy) {
    for (size_t i = 0; i < FIRST_WEIGHT + it->weight_count; i++)
      declare_absent(call);
    return split_into(call, EXTENTS(0), 1);
  }
  if (!flag_argument(call, "train"))
    return refuse_call(call, "only a training pass has gradients");
  declare_ends(call, it, it->features);
  back->weights_wanted = mask.data[3] ? it->weight_count : 0;
  for (size_t i = 0; i < back->weights_wanted; i++)
    declare_result(call, it->input->dtype, it->weights[i].shape);
  declare_flop(call, (back->weights_wanted ? 2 : 1) * forward_flop(it));
  /* A weight's gradient needs every sample, so the units are the results, and share one pass. */
  return split_into(call, EXTENTS(FIRST_WEIGHT + (int64_t)back->weights_wanted), 1);
}

static void retreat_cell(const backward_pass *back, int64_t row, int64_t column) {
  const layer *it = &back->layer;
  int64_t width = it->width, at = row % it->batch * width + column;
  sum_of_terms of_hidden = back->of_hidden[at], of_cell = back->of_cell[at];
  if (back->grad_output)
    add_term(&of_hidden, real_at(back->grad_output, sequence_position(it, row, column, width)));
  double *gates = it->gates + row * it->gate_count + column;
  double input = gates[INPUT_GATE * width], forget = gates[FORGET_GATE * width];
  double candidate = gates[CANDIDATE * width], output = gates[OUTPUT_GATE * width];
  double before = it->cells[row * width + column];
  double after = it->cells[(row + it->batch) * width + column];
  of_cell.value += of_hidden.value * output / pow(cosh(after), 2);
  of_cell.magnitude += of_hidden.magnitude;
  gates[INPUT_GATE * width] = of_cell.value * candidate * input * (1 - input);
  gates[FORGET_GATE * width] = of_cell.value * before * forget * (1 - forget);
  gates[CANDIDATE * width] = of_cell.value * input * (1 - candidate * candidate);
  gates[OUTPUT_GATE * width] = of_hidden.value * tanh(after) * output * (1 - output);
  back->magnitudes[row * width + column] = of_cell.magnitude;
  back->of_cell[at] = scaled_sum(of_cell, forget);
}

static sum_of_terms operand_gradient(const backward_pass *back, int64_t row, int64_t operand) {
  const layer *it = &back->layer;
  return dot(back->by_operand + operand * it->gate_count, it->gates + row * it->gate_count,
             it->gate_count);
}

/* Adds what the errors of the gates' gradients may do to a result. */
static sum_of_terms operand_result(const backward_pass *back, int64_t row, int64_t operand) {
  const layer *it = &back->layer;
  sum_of_terms sum = operand_gradient(back, row, operand);
  double squares = 0;
  for (int64_t gate = 0; gate < it->gate_count; gate++)
    squares += pow(back->by_operand[operand * it->gate_count + gate] *
                       back->magnitudes[row * it->width + gate % it->width],
                   2);
  sum.magnitude += sqrt(squares);
  return sum;
}

static sum_of_terms weight_result(const backward_pass *back, int64_t gate, int64_t operand) {
  const layer *it = &back->layer;
  sum_of_terms sum = {0};
  double squares = 0;
  for (int64_t row = 0; row < it->steps * it->batch; row++) {
    double factor = it->operands[row * it->operand_count + operand];
    add_term(&sum, it->gates[row * it->gate_count + gate] * factor);
    squares +=
        pow(back->magnitudes[row * it->width + gate % it->width], 2) * fmax(factor * factor, 1);
  }
  sum.magnitude += sqrt(squares);
  return sum;
}

static sum_of_terms *last_gradients(reference_call *call, const layer *it,
                                    const host_tensor *given) {
  sum_of_terms *sums = reference_memory(call, (size_t)it->hx->count, sizeof *sums);
  for (int64_t at = 0; given && at < given->count; at++)
    add_term(&sums[at], real_at(given, at));
  return sums;
}

static void run_backward(reference_call *call, backward_pass *back) {
  const layer *it = &back->layer;
  back->of_hidden = last_gradients(call, it, back->grad_hy);
  back->of_cell = last_gradients(call, it, back->grad_cy);
  back->magnitudes = new_matrix(call, it->steps * it->batch, it->width);
  back->by_operand = new_matrix(call, it->operand_count, it->gate_count);
  for (int64_t at = 0; at < it->gate_count * it->operand_count; at++)
    back->by_operand[at % it->operand_count * it->gate_count + at / it->operand_count] =
        it->joined[at];
  for (int64_t base = (it->steps - 1) * it->batch; base >= 0; base -= it->batch) {
    for (int64_t at = 0; at < it->batch * it->width; at++)
      retreat_cell(back, base + at / it->width, at % it->width);
    for (int64_t column = 0; column < it->width; column++)
      for (int64_t sample = 0; sample < it->batch; sample++)
        back->of_hidden[sample * it->width + column] =
            operand_gradient(back, base + sample, it->features + column);
  }
}

static void backward_result(reference_call *call, int64_t unit) {
  backward_pass *back = reference_state(call, sizeof *back);
  layer *it = &back->layer;
  if (!it->joined) {
    load_layer(call, it);
    run_samples(it, 0, it->batch);
    run_backward(call, back);
  }
  int result = (int)unit;
  int64_t count = extents_count(result_extents(call, result));
  FOR_SAMPLED(at, call, count) {
    if (result == SEQUENCE) {
      int64_t row = at / it->features, column = at % it->features;
      expect_sum(call, result, sequence_position(it, row, column, it->features),
                 operand_result(back, row, column));
    } else if (result == HIDDEN_STATE) {
      expect_sum(call, result, at,
                 operand_result(back, at / it->width, it->features + at % it->width));
    } else if (result == CELL_STATE) {
      expect_sum(call, result, at, back->of_cell[at]);
    } else {
      int64_t first = it->first_operand[result - FIRST_WEIGHT], columns = count / it->gate_count;
      expect_sum(call, result, at, weight_result(back, at / columns, first + at % columns));
    }
  }
}

REFERENCE(cudnn_rnn_backward, "aten._cudnn_rnn_backward.default", .plan = plan_backward,
          .unit = backward_result)
