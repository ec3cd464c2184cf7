/* One step of an LSTM. A work-item computes one of the `total` cells of [batch, width]. */
#include "common/dtypes.cl"
#include "common/walk.cl"

INLINE T sigmoid(T x) {
  return 1 / (1 + exp(-x));
}

/*
 * `gates` comes with the input's share of each gate, and leaves with the activated gates. `cells`
 * has the states before the step, and behind them room for those after it.
 */
KERNEL lstm_forward(long total, divisor width, OUTPUT(T, gates), OUTPUT(T, cells),
                    INPUT(T, feedback), OUTPUT(T, hidden)) {
  OPEN(gates), OPEN(cells), OPEN(feedback), OPEN(hidden);
  index_t element = GROUP_ID * GROUP + LOCAL_ID, sample = element, apart = (index_t)width.value;
  if (element >= (index_t)total)
    return;
  index_t column = take_digit(&sample, width), first = sample * 4 * apart + column;
  gates += first, feedback += first;

  T input = sigmoid(gates[0] + feedback[0]);
  T forget = sigmoid(gates[apart] + feedback[apart]);
  T candidate = tanh(gates[2 * apart] + feedback[2 * apart]);
  T output = sigmoid(gates[3 * apart] + feedback[3 * apart]);
  T cell = forget * cells[element] + input * candidate;
  gates[0] = input;
  gates[apart] = forget;
  gates[2 * apart] = candidate;
  gates[3 * apart] = output;
  cells[(index_t)total + element] = cell;
  hidden[element] = output * tanh(cell);
}
