/*
 * The references of _cudnn_rnn and its backward, for one layer.
 *
 * A gate has two sums, the shares of the input and of the hidden state. Magnitudes count the terms
 * of single steps: compounded over all steps they would excuse any error.
 */
#include "reference/reference.h"

enum { RELU, TANH, LSTM, GRU };
enum { OF_INPUT, OF_HIDDEN, SHARES };
enum { SEQUENCE, HIDDEN_STATE, CELL_STATE, FIRST_WEIGHT }; /* The results of both operators. */

/* Rows count the samples of each step in turn. Operands end in a 1, and weights in their bias. */
typedef struct share {
  int64_t depth;
  double *weights, *by_operand; /* [gate_count, depth], and its transpose. */
  double *operands;             /* [row, depth] */
  double *sums;                 /* [row, gate_count]. Going back, their gradients replace them. */
} share;

typedef struct direction {
  share shares[SHARES];
  double *hidden, *cell;             /* [sample, width], at the step that is reached. */
  sum_of_terms *of_hidden, *of_cell; /* Likewise their gradients. */
  double *outputs, *cells_before;    /* [row, width] */
  double *magnitudes;                /* [row, width], of the gradients of a cell's gates. */
} direction;

typedef struct layer {
  host_tensor *input, *weights, *hx, *cx;
  host_tensor *output; /* The hidden states, if they are given. */
  const host_tensor *grad_output;
  clops_ints batch_sizes;
  bool batch_first;
  int64_t mode, direction_count, kinds, steps, batch, rows, features, width, gate_count;
  int64_t *first_rows; /* Of each step, and the end of the last. */
  double *magnitudes;  /* [sample]: the largest of any sum so far. */
  direction directions[2];
} layer;

static bool is_absent_or(const host_tensor *tensor, const layer *it, extents shape) {
  return !tensor || (tensor->dtype == it->input->dtype && extents_equal(&tensor->shape, &shape));
}

static extents sequence_shape(const layer *it, int64_t columns) {
  const int64_t *size = it->input->shape.size;
  return it->batch_sizes.count ? EXTENTS(size[0], columns) : EXTENTS(size[0], size[1], columns);
}

static int64_t sequence_position(const layer *it, int64_t row, int64_t column, int64_t columns) {
  return (it->batch_first ? row % it->batch * it->steps + row / it->batch : row) * columns + column;
}

static int64_t output_position(const layer *it, int64_t way, int64_t row, int64_t column) {
  return sequence_position(it, row, way * it->width + column, it->direction_count * it->width);
}

static bool plan_sequence(layer *it) {
  clops_ints sizes = it->batch_sizes;
  const extents *shape = &it->input->shape;
  if (!holds_floats(it->input->dtype) || shape->rank != (sizes.count ? 2 : 3) || !it->input->count)
    return false;
  it->features = shape->size[shape->rank - 1];
  it->rows = it->input->count / it->features;
  it->steps = sizes.count ? (int64_t)sizes.count : shape->size[it->batch_first];
  it->batch = sizes.count ? sizes.data[0] : shape->size[!it->batch_first];
  int64_t rows = 0;
  for (size_t i = 0; i < sizes.count; rows += sizes.data[i++])
    if (sizes.data[i] < 1 || sizes.data[i] > (i ? sizes.data[i - 1] : it->rows))
      return false;
  return sizes.count == 0 || rows == it->rows;
}

static bool plan_layer(reference_call *call, layer *it) {
  size_t weight_count = 0;
  it->input = tensor_argument(call, "input");
  it->weights = tensors_argument(call, "weight", &weight_count);
  it->hx = tensor_argument(call, "hx");
  it->cx = tensor_argument(call, "cx");
  it->batch_sizes = integers_argument(call, "batch_sizes");
  it->batch_first = flag_argument(call, "batch_first") && it->batch_sizes.count == 0;
  it->mode = integer_argument(call, "mode");
  it->width = integer_argument(call, "hidden_size");
  it->kinds = integer_argument(call, "weight_stride0");
  it->direction_count = flag_argument(call, "bidirectional") ? 2 : 1;
  if (it->mode < RELU || it->mode > GRU || integer_argument(call, "num_layers") != 1 ||
      integer_argument(call, "proj_size") != 0)
    return refuse_call(call, "only one layer without a projection has a reference");
  if (!plan_sequence(it))
    return refuse_call(call, "input must be a sequence of floats, as batch_sizes describes it");
  extents state = EXTENTS(it->direction_count, it->batch, it->width);
  if (it->width < 1 || it->width > INT32_MAX || !it->cx == (it->mode == LSTM) ||
      !is_absent_or(it->hx, it, state) || !is_absent_or(it->cx, it, state))
    return refuse_call(call, "hx, and an LSTM's cx, must be [directions, batch, hidden_size]");
  if ((it->kinds != 2 && it->kinds != 4) ||
      it->kinds * it->direction_count != (int64_t)weight_count)
    return refuse_call(call, "each direction must have weight_stride0 weights, 2 or 4");
  it->gate_count = (it->mode == LSTM ? 4 : it->mode == GRU ? 3 : 1) * it->width;
  for (int64_t i = 0; i < (int64_t)weight_count; i++) {
    int64_t kind = i % it->kinds, columns = kind == 0 ? it->features : kind == 1 ? it->width : 1;
    if (!is_absent_or(&it->weights[i], it,
                      kind < 2 ? EXTENTS(it->gate_count, columns) : EXTENTS(it->gate_count)))
      return refuse_call(call, "a weight has the wrong shape or dtype");
    /* Larger weights would make the recurrence chaotic. */
    draw_between(&it->weights[i], -1 / sqrt((double)columns), 1 / sqrt((double)columns));
  }
  return true;
}

static double *new_matrix(reference_call *call, int64_t rows, int64_t columns) {
  return reference_memory(call, (size_t)(rows * columns), sizeof(double));
}

static void load_share(reference_call *call, const layer *it, const host_tensor *weight,
                       share *to) {
  int64_t columns = weight->shape.size[1];
  to->depth = columns + 1;
  to->weights = new_matrix(call, it->gate_count, to->depth);
  to->operands = new_matrix(call, it->rows, to->depth);
  to->sums = new_matrix(call, it->rows, it->gate_count);
  for (int64_t at = 0; at < weight->count; at++)
    to->weights[at / columns * to->depth + at % columns] = real_at(weight, at);
  for (int64_t gate = 0; it->kinds == 4 && gate < it->gate_count; gate++)
    to->weights[gate * to->depth + columns] = real_at(weight + SHARES, gate);
  for (int64_t row = 0; row < it->rows; row++)
    to->operands[row * to->depth + columns] = 1;
}

static void load_layer(reference_call *call, layer *it) {
  it->magnitudes = new_matrix(call, it->batch, 1);
  it->first_rows = reference_memory(call, (size_t)it->steps + 1, sizeof *it->first_rows);
  for (int64_t step = 0; step < it->steps; step++)
    it->first_rows[step + 1] =
        it->first_rows[step] + (it->batch_sizes.count ? it->batch_sizes.data[step] : it->batch);
  int64_t cells = it->batch * it->width;
  for (int64_t way = 0; way < it->direction_count; way++) {
    direction *own = &it->directions[way];
    for (int i = 0; i < SHARES; i++)
      load_share(call, it, &it->weights[way * it->kinds + i], &own->shares[i]);
    for (int64_t row = 0; row < it->rows; row++)
      for (int64_t i = 0; i < it->features; i++)
        own->shares[OF_INPUT].operands[row * (it->features + 1) + i] =
            real_at(it->input, sequence_position(it, row, i, it->features));
    own->hidden = new_matrix(call, it->batch, it->width);
    own->cell = new_matrix(call, it->batch, it->width);
    own->outputs = new_matrix(call, it->rows, it->width);
    own->cells_before = new_matrix(call, it->rows, it->width);
    for (int64_t at = 0; at < cells; at++) {
      own->hidden[at] = real_at(it->hx, way * cells + at);
      own->cell[at] = it->cx ? real_at(it->cx, way * cells + at) : 0;
    }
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

static sum_of_terms added(sum_of_terms a, sum_of_terms b) {
  return (sum_of_terms){a.value + b.value, a.magnitude + b.magnitude, a.length + b.length};
}

/* The gates are an LSTM's input, forget, candidate and output, or a GRU's reset, update and new. */
typedef struct cell {
  double *sums[SHARES]; /* Of its first gate. The others follow `width` apart. */
  double gates[4];
  double hidden_before, hidden, cell_before, cell;
} cell;

static cell evaluate_cell(const layer *it, const direction *own, int64_t row, int64_t column) {
  int64_t width = it->width, at = row * it->gate_count + column;
  cell now = {.sums = {own->shares[OF_INPUT].sums + at, own->shares[OF_HIDDEN].sums + at},
              .hidden_before = own->shares[OF_HIDDEN].operands[row * (width + 1) + column],
              .cell_before = own->cells_before[row * width + column]};
  double *gates = now.gates;
  for (int64_t i = 0; i < it->gate_count / width; i++) {
    double scale = it->mode == GRU && i == 2 ? gates[0] : 1;
    double sum = now.sums[OF_INPUT][i * width] + scale * now.sums[OF_HIDDEN][i * width];
    gates[i] = it->mode == RELU             ? (sum < 0 ? 0 : sum)
               : it->mode == TANH || i == 2 ? tanh(sum)
                                            : 1 / (1 + exp(-sum));
  }
  now.cell = it->mode == LSTM ? gates[1] * now.cell_before + gates[0] * gates[2] : 0;
  now.hidden = it->mode == LSTM  ? gates[3] * tanh(now.cell)
               : it->mode == GRU ? (1 - gates[1]) * gates[2] + gates[1] * now.hidden_before
                                 : gates[0];
  return now;
}

/* The samples from `first` up to `end` share each row of weights while it is in the cache. */
static void run_step(const layer *it, int64_t way, int64_t base, int64_t first, int64_t end) {
  const direction *own = &it->directions[way];
  int64_t width = it->width;
  for (int64_t at = first * width; at < end * width; at++) {
    own->shares[OF_HIDDEN].operands[(base + at / width) * (width + 1) + at % width] =
        own->hidden[at];
    own->cells_before[base * width + at] = own->cell[at];
  }
  for (int64_t gate = 0; gate < it->gate_count; gate++)
    for (int64_t sample = first; sample < end; sample++) {
      double magnitude = 0;
      for (const share *part = own->shares; part < own->shares + SHARES; part++) {
        sum_of_terms sum = dot(part->weights + gate * part->depth,
                               part->operands + (base + sample) * part->depth, part->depth);
        part->sums[(base + sample) * it->gate_count + gate] = sum.value;
        magnitude += sum.magnitude;
      }
      it->magnitudes[sample] = fmax(it->magnitudes[sample], magnitude);
    }
  for (int64_t at = first * width; at < end * width; at++) {
    int64_t row = base + at / width, column = at % width;
    cell now = evaluate_cell(it, own, row, column);
    own->cell[at] = now.cell;
    own->outputs[base * width + at] = own->hidden[at] =
        it->output ? real_at(it->output, output_position(it, way, row, column)) : now.hidden;
  }
}

static int64_t samples_at(const layer *it, int64_t step) {
  return it->first_rows[step + 1] - it->first_rows[step];
}

static void run_samples(const layer *it, int64_t first, int64_t end) {
  for (int64_t way = 0; way < it->direction_count; way++)
    for (int64_t turn = 0; turn < it->steps; turn++) {
      int64_t step = way ? it->steps - 1 - turn : turn, samples = samples_at(it, step);
      run_step(it, way, it->first_rows[step], first, end < samples ? end : samples);
    }
}

static double forward_terms(const layer *it) {
  return (double)(it->direction_count * it->rows) *
         (double)(it->gate_count * (it->features + it->width + it->kinds - 2));
}

static bool plan_forward(reference_call *call) {
  layer *it = reference_state(call, sizeof *it);
  if (!plan_layer(call, it))
    return false;
  clops_dtype dtype = it->input->dtype;
  declare_result(call, dtype, sequence_shape(it, it->direction_count * it->width));
  declare_result(call, dtype, it->hx->shape);
  declare_result(call, dtype, it->cx ? it->cx->shape : EXTENTS(0));
  declare_result(call, CLOPS_U8, EXTENTS(0));
  declare_result(call, dtype, EXTENTS(0));
  declare_flop(call, 2 * forward_terms(it));
  return split_into(call, EXTENTS(it->batch), (int64_t)(forward_terms(it) / (double)it->batch));
}

static void forward_sample(reference_call *call, int64_t sample) {
  layer *it = reference_state(call, sizeof *it);
  if (!it->first_rows)
    load_layer(call, it);
  run_samples(it, sample, sample + 1);
  double magnitude = it->magnitudes[sample];
  for (int64_t way = 0; way < it->direction_count; way++) {
    const direction *own = &it->directions[way];
    FOR_SAMPLED(at, call, it->steps * it->width) {
      int64_t step = at / it->width, row = it->first_rows[step] + sample, column = at % it->width;
      if (sample < samples_at(it, step))
        expect_real(call, SEQUENCE, output_position(it, way, row, column),
                    own->outputs[row * it->width + column], magnitude, it->steps);
    }
    FOR_SAMPLED(column, call, it->width) {
      int64_t at = sample * it->width + column, position = way * it->batch * it->width + at;
      expect_real(call, HIDDEN_STATE, position, own->hidden[at], magnitude, it->steps);
      if (it->cx)
        expect_real(call, CELL_STATE, position, own->cell[at], magnitude, it->steps);
    }
  }
}

REFERENCE(cudnn_rnn, "aten._cudnn_rnn.default", .plan = plan_forward, .unit = forward_sample)

static bool plan_backward(reference_call *call) {
  layer *it = reference_state(call, sizeof *it);
  if (!plan_layer(call, it))
    return false;
  it->output = tensor_argument(call, "output");
  it->grad_output = tensor_argument(call, "grad_output");
  const host_tensor *grad_hy = tensor_argument(call, "grad_hy");
  const host_tensor *grad_cy = tensor_argument(call, "grad_cy");
  clops_ints mask = integers_argument(call, "output_mask");
  extents sequence = sequence_shape(it, it->direction_count * it->width);
  if (mask.count != 4 || !is_absent_or(it->output, it, sequence) ||
      !is_absent_or(it->grad_output, it, sequence) || !is_absent_or(grad_hy, it, it->hx->shape) ||
      (it->cx && !is_absent_or(grad_cy, it, it->hx->shape)))
    return refuse_call(call, "output, a gradient or the mask does not fit the layer");
  draw_between(it->output, -1, 1);
  int64_t weights = it->direction_count * it->kinds;
  if (!it->grad_output && !grad_hy && !grad_cy) {
    for (int64_t i = 0; i < FIRST_WEIGHT + weights; i++)
      declare_absent(call);
    return split_into(call, EXTENTS(0), 1);
  }
  if (!flag_argument(call, "train"))
    return refuse_call(call, "only a training pass has gradients");
  declare_result(call, it->input->dtype, it->input->shape);
  declare_result(call, it->input->dtype, it->hx->shape);
  if (it->cx)
    declare_result(call, it->input->dtype, it->cx->shape);
  else
    declare_absent(call);
  weights = mask.data[3] ? weights : 0;
  for (int64_t i = 0; i < weights; i++)
    declare_result(call, it->input->dtype, it->weights[i].shape);
  declare_flop(call, (weights ? 4 : 2) * forward_terms(it));
  /* A weight's gradient needs every sample, so the units are the results, and share one pass. */
  return split_into(call, EXTENTS(FIRST_WEIGHT + weights), 1);
}

/* Leaves in `of_hidden` what reaches the earlier state without passing through the sums. */
static void retreat_cell(const layer *it, int64_t way, int64_t row, int64_t at) {
  const direction *own = &it->directions[way];
  int64_t width = it->width, column = at % width;
  sum_of_terms of_hidden = own->of_hidden[at], of_cell = own->of_cell[at];
  if (it->grad_output)
    add_term(&of_hidden, real_at(it->grad_output, output_position(it, way, row, column)));
  cell now = evaluate_cell(it, own, row, column);
  const double *gates = now.gates;
  double of_sums[4] = {0};
  own->of_hidden[at] = (sum_of_terms){0};
  own->magnitudes[row * width + column] = of_cell.magnitude += of_hidden.magnitude;
  if (it->mode == LSTM) {
    of_cell.value += of_hidden.value * gates[3] / pow(cosh(now.cell), 2);
    of_sums[0] = of_cell.value * gates[2] * gates[0] * (1 - gates[0]);
    of_sums[1] = of_cell.value * now.cell_before * gates[1] * (1 - gates[1]);
    of_sums[2] = of_cell.value * gates[0] * (1 - gates[2] * gates[2]);
    of_sums[3] = of_hidden.value * tanh(now.cell) * gates[3] * (1 - gates[3]);
    own->of_cell[at] = scaled_sum(of_cell, gates[1]);
  } else if (it->mode == GRU) {
    of_sums[2] = of_hidden.value * (1 - gates[1]) * (1 - gates[2] * gates[2]);
    of_sums[1] = of_hidden.value * (now.hidden_before - gates[2]) * gates[1] * (1 - gates[1]);
    of_sums[0] = of_sums[2] * now.sums[OF_HIDDEN][2 * width] * gates[0] * (1 - gates[0]);
    own->of_hidden[at] = scaled_sum(of_hidden, gates[1]);
  } else {
    of_sums[0] = it->mode == TANH ? of_hidden.value * (1 - gates[0] * gates[0])
                 : gates[0] <= 0  ? 0
                                  : of_hidden.value;
  }
  for (int64_t i = 0; i < it->gate_count / width; i++) {
    now.sums[OF_INPUT][i * width] = of_sums[i];
    now.sums[OF_HIDDEN][i * width] = of_sums[i] * (it->mode == GRU && i == 2 ? gates[0] : 1);
  }
}

static sum_of_terms operand_gradient(const layer *it, const share *part, int64_t row,
                                     int64_t operand) {
  return dot(part->by_operand + operand * it->gate_count, part->sums + row * it->gate_count,
             it->gate_count);
}

/* What the errors of the gates' gradients may do to an operand's. */
static sum_of_terms inherited_error(const layer *it, const direction *own, int which, int64_t row,
                                    int64_t operand) {
  double squares = 0;
  for (int64_t gate = 0; gate < it->gate_count; gate++)
    squares += pow(own->shares[which].by_operand[operand * it->gate_count + gate] *
                       own->magnitudes[row * it->width + gate % it->width],
                   2);
  return (sum_of_terms){.magnitude = sqrt(squares)};
}

static sum_of_terms *last_gradients(reference_call *call, const layer *it, int64_t way,
                                    const host_tensor *given) {
  int64_t cells = it->batch * it->width;
  sum_of_terms *sums = reference_memory(call, (size_t)cells, sizeof *sums);
  for (int64_t at = 0; given && at < cells; at++)
    add_term(&sums[at], real_at(given, way * cells + at));
  return sums;
}

static void run_backward(reference_call *call, layer *it, int64_t way) {
  direction *own = &it->directions[way];
  own->of_hidden = last_gradients(call, it, way, tensor_argument(call, "grad_hy"));
  own->of_cell = last_gradients(call, it, way, it->cx ? tensor_argument(call, "grad_cy") : NULL);
  own->magnitudes = new_matrix(call, it->rows, it->width);
  for (share *part = own->shares; part < own->shares + SHARES; part++) {
    part->by_operand = new_matrix(call, part->depth, it->gate_count);
    for (int64_t at = 0; at < it->gate_count * part->depth; at++)
      part->by_operand[at % part->depth * it->gate_count + at / part->depth] = part->weights[at];
  }
  for (int64_t turn = 0; turn < it->steps; turn++) {
    int64_t step = way ? turn : it->steps - 1 - turn, base = it->first_rows[step];
    for (int64_t at = 0; at < samples_at(it, step) * it->width; at++)
      retreat_cell(it, way, base + at / it->width, at);
    for (int64_t column = 0; column < it->width; column++)
      for (int64_t sample = 0; sample < samples_at(it, step); sample++) {
        sum_of_terms *sum = &own->of_hidden[sample * it->width + column];
        *sum = added(*sum, operand_gradient(it, &own->shares[OF_HIDDEN], base + sample, column));
      }
  }
}

static sum_of_terms input_result(const layer *it, int64_t row, int64_t column) {
  sum_of_terms sum = {0};
  for (const direction *own = it->directions; own < it->directions + it->direction_count; own++)
    sum = added(sum, added(operand_gradient(it, &own->shares[OF_INPUT], row, column),
                           inherited_error(it, own, OF_INPUT, row, column)));
  return sum;
}

static sum_of_terms hidden_result(const layer *it, int64_t way, int64_t at) {
  const direction *own = &it->directions[way];
  int64_t sample = at / it->width, step = way ? it->steps - 1 : 0;
  while (sample >= samples_at(it, step))
    step--;
  return added(own->of_hidden[at],
               inherited_error(it, own, OF_HIDDEN, it->first_rows[step] + sample, at % it->width));
}

static sum_of_terms weight_result(const layer *it, int64_t weight, int64_t at) {
  const direction *own = &it->directions[weight / it->kinds];
  const share *part = &own->shares[weight % SHARES];
  bool is_bias = weight % it->kinds >= SHARES;
  int64_t columns = part->depth - 1;
  int64_t gate = is_bias ? at : at / columns, operand = is_bias ? columns : at % columns;
  sum_of_terms sum = {0};
  double squares = 0;
  for (int64_t row = 0; row < it->rows; row++) {
    double factor = part->operands[row * part->depth + operand];
    add_term(&sum, part->sums[row * it->gate_count + gate] * factor);
    squares +=
        pow(own->magnitudes[row * it->width + gate % it->width], 2) * fmax(factor * factor, 1);
  }
  sum.magnitude += sqrt(squares);
  return sum;
}

static void backward_result(reference_call *call, int64_t unit) {
  layer *it = reference_state(call, sizeof *it);
  if (!it->first_rows) {
    load_layer(call, it);
    run_samples(it, 0, it->batch);
    for (int64_t way = 0; way < it->direction_count; way++)
      run_backward(call, it, way);
  }
  int result = (int)unit;
  if (result == CELL_STATE && !it->cx)
    return;
  int64_t cells = it->batch * it->width;
  FOR_SAMPLED(at, call, extents_count(result_extents(call, result))) {
    int64_t row = at / it->features, column = at % it->features;
    if (result == SEQUENCE)
      expect_sum(call, result, sequence_position(it, row, column, it->features),
                 input_result(it, row, column));
    else if (result == HIDDEN_STATE)
      expect_sum(call, result, at, hidden_result(it, at / cells, at % cells));
    else if (result == CELL_STATE)
      expect_sum(call, result, at, it->directions[at / cells].of_cell[at % cells]);
    else
      expect_sum(call, result, at, weight_result(it, result - FIRST_WEIGHT, at));
  }
}

REFERENCE(cudnn_rnn_backward, "aten._cudnn_rnn_backward.default", .plan = plan_backward,
          .unit = backward_result)
