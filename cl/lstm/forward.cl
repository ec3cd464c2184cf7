/* An LSTM's cells, from the sums of their gates. A work-item takes one of [batch, width]. */
#include "lstm/cell.cl"

#define STEPS_AT_ONCE 8 /* Whose loads are in flight together. */

/*
 * `cells` has the `total` states before the first step, and behind them room for those after each.
 * `hidden` may be null. If not, it gets the hidden state after the last step.
 */
KERNEL lstm_forward(long total, divisor width, OUTPUT(REAL, cells), long steps, INPUT(REAL, sums),
                    long step_stride, long sum_pitch, OUTPUT(T, hidden), long hidden_pitch) {
  index_t element = GROUP_ID * GROUP + LOCAL_ID, sample = element;
  if (element >= (index_t)total)
    return;
  index_t column = take_digit(&sample, width);
  cells += cells_offset + element;
  sums += sums_offset + sample * (index_t)sum_pitch + column * GATES;

  REAL state = *cells, output = 0;
  NO_UNROLL
  for (index_t first = 0; first < (index_t)steps; first += STEPS_AT_ONCE) {
    REAL gates[STEPS_AT_ONCE][GATES];
    UNROLL
    for (int i = 0; i < STEPS_AT_ONCE; i++)
      LOAD(REAL, gates[i], sums + min(first + i, (index_t)steps - 1) * (index_t)step_stride, GATES);
    UNROLL
    for (int i = 0; i < STEPS_AT_ONCE; i++) {
      if (first + i >= (index_t)steps)
        continue;
      activate(gates[i]);
      cells[(first + i + 1) * (index_t)total] = state = next_state(gates[i], state);
      output = gates[i][OUTPUT_GATE];
    }
  }
  if (hidden)
    WRITE(T, hidden + hidden_offset + sample * (index_t)hidden_pitch + column,
          output * tanh(state));
}
