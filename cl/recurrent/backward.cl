/* One step back. A work-item takes a cell. */
#include "recurrent/step.cl"

INLINE void store_gates(global T *to, index_t pitch, index_t width, const REAL *values) {
  UNROLL
  for (int gate = 0; gate < GATES; gate++)
    store_pieces(to + gate * width, pitch, values[gate]);
}

/*
 * `before` has the state before each step. `carried` lies like the forward pass's `states`, and
 * with the unfinished product `feedback` makes up their gradients. `grad_output` may be null. The
 * gradients of the sums go in pieces to `of_input` and `of_hidden`, which differ only in a GRU. The
 * latter also go to `next`, the factor of the next feedback.
 */
KERNEL recurrent_backward(recurrent_step step, INPUT(REAL, input_sums), long input_pitch,
                          INPUT(REAL, hidden_sums), long hidden_pitch, INPUT(REAL, biases),
                          INPUT(STATE, before), long before_pitch, INPUT(OUT, grad_output),
                          WALK(3) output_walk, OUTPUT(REAL, carried), OUTPUT(T, of_input),
                          OUTPUT(T, of_hidden), OUTPUT(T, next), long grad_pitch,
                          INPUT(REAL, feedback), product_parts where) {
  OPEN(input_sums), OPEN(hidden_sums), OPEN(biases), OPEN(before), OPEN(grad_output);
  OPEN(carried), OPEN(of_input), OPEN(of_hidden), OPEN(next), OPEN(feedback);
  cell_place it;
  place_own_cell(&it, &step);
  if (!it.takes_part)
    return;
  index_t width = step.width.value, pitch = grad_pitch;
  shares sums, own_biases, of_sums;
  load_gates(sums.input, input_sums + it.in_layer * (index_t)input_pitch + it.column, width);
  load_gates(sums.hidden, hidden_sums + it.in_layer * (index_t)hidden_pitch + it.column, width);
  load_biases(&own_biases, biases, it.direction, it.column, width);
  REAL state = READ(STATE, before + it.in_layer * (index_t)before_pitch + it.column);
  REAL grad_hidden = carried[it.in_states], grad_cell = carried[cell_state_at(&it, &step)];
  REAL given = grad_output ? READ(OUT, grad_output + OFFSET_OF(output_walk, it.in_output)) : 0;
  if (it.sample < OF_DIRECTION(step.fed_samples, it.direction))
    grad_hidden += sum_of_parts(feedback, where, it.direction, it.sample, it.column, 8);
  grad_hidden += given;

  add_biases(&sums, &own_biases);
  retreat(&of_sums, &sums, state, &grad_hidden, &grad_cell);
  carried[it.in_states] = grad_hidden;
  if (MODE == MODE_LSTM)
    carried[cell_state_at(&it, &step)] = grad_cell;
  index_t in_all = it.in_layer * PIECES * pitch + it.column;
  store_gates(of_input + in_all, pitch, width, of_sums.input);
  if (MODE == MODE_GRU)
    store_gates(of_hidden + in_all, pitch, width, of_sums.hidden);
  store_gates(next + it.in_batch * PIECES * pitch + it.column, pitch, width, of_sums.hidden);
}
