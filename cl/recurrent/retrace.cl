/*
 * An LSTM's cell states, from the sums of its gates, over steps of one direction that have the same
 * samples. A work-item takes one of the `total` cells of [samples, width].
 */
#include "recurrent/cell.cl"

#define STEPS_AT_ONCE 4 /* Whose loads are in flight together. */

/*
 * Rows count through both directions, from `first_row` on, and `row_step` is negative going back.
 * `carried` is the state before and after these steps. `before` gets that before each.
 */
KERNEL recurrent_retrace(long total, divisor by_width, long direction, long steps, long first_row,
                         long row_step, INPUT(REAL, input_sums), long input_pitch,
                         INPUT(REAL, hidden_sums), long hidden_pitch, INPUT(REAL, biases),
                         OUTPUT(REAL, carried), OUTPUT(REAL, before), long before_pitch) {
  OPEN(input_sums), OPEN(hidden_sums), OPEN(biases), OPEN(carried), OPEN(before);
  index_t element = GROUP_ID * GROUP + LOCAL_ID, sample = element, width = by_width.value;
  if (element >= (index_t)total)
    return;
  index_t column = take_digit(&sample, by_width), top = (index_t)first_row + sample;
  shares own_biases;
  load_biases(&own_biases, biases, direction, column, width);
  REAL state = carried[element];
  NO_UNROLL
  for (index_t first = 0; first < (index_t)steps; first += STEPS_AT_ONCE) {
    shares sums[STEPS_AT_ONCE];
    UNROLL
    for (int i = 0; i < STEPS_AT_ONCE; i++) {
      index_t row = top + min(first + i, (index_t)steps - 1) * (index_t)row_step;
      load_gates(sums[i].input, input_sums + row * (index_t)input_pitch + column, width);
      load_gates(sums[i].hidden, hidden_sums + row * (index_t)hidden_pitch + column, width);
    }
    UNROLL
    for (int i = 0; i < STEPS_AT_ONCE; i++) {
      if (first + i >= (index_t)steps)
        continue;
      before[(top + (first + i) * (index_t)row_step) * (index_t)before_pitch + column] = state;
      add_biases(&sums[i], &own_biases);
      REAL gates[GATES];
      advance(gates, &sums[i], &state);
    }
  }
  carried[element] = state;
}
