/* An LSTM's cells, from the sums of their gates. A work-item takes one of [batch, width]. */
#include "lstm/cell.cl"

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

  REAL state = *cells, gates[GATES], ahead[GATES];
  LOAD(REAL, ahead, sums, GATES);
  for (index_t step = 1; step <= (index_t)steps; step++) {
    UNROLL
    for (int gate = 0; gate < GATES; gate++)
      gates[gate] = ahead[gate];
    if (step < (index_t)steps) /* Early, to hide its latency. */
      LOAD(REAL, ahead, sums + step * (index_t)step_stride, GATES);
    activate(gates);
    cells[step * (index_t)total] = state = next_state(gates, state);
  }
  if (hidden)
    WRITE(T, hidden + hidden_offset + sample * (index_t)hidden_pitch + column,
          gates[OUTPUT_GATE] * tanh(state));
}
