/* One step of an LSTM. A work-item computes one of the `total` cells of [batch, width]. */
#include "common/dtypes.cl"
#include "common/walk.cl"

INLINE T sigmoid(T x) {
  return 1 / (1 + exp(-x));
}

/*
 * `gates` comes with the input's share of each gate, and leaves with the activated gates. `cells`
 * has the states before the step, and behind them room for those after it. The
 * hidden state's share is the sum of `parts` planes of `feedback`. For matrix units the new hidden
 * state is also written as PIECES planes of the dtype PIECE, which add up to it.
 */
KERNEL lstm_forward(long total, divisor width, OUTPUT(T, gates), OUTPUT(T, cells),
                    INPUT(T, feedback), long parts, long part_stride, long pitch, OUTPUT(T, hidden),
                    OUTPUT(PIECE, pieces)) {
  OPEN(gates), OPEN(cells), OPEN(feedback), OPEN(hidden), OPEN(pieces);
  index_t element = GROUP_ID * GROUP + LOCAL_ID, sample = element, apart = (index_t)width.value;
  if (element >= (index_t)total)
    return;
  index_t column = take_digit(&sample, width);
  gates += sample * 4 * apart + column;
  feedback += sample * (index_t)pitch + column;
  T sums[4] = {gates[0], gates[apart], gates[2 * apart], gates[3 * apart]};
  for (int part = 0; part < parts; part++, feedback += part_stride) {
    UNROLL
    for (int gate = 0; gate < 4; gate++)
      sums[gate] += feedback[gate * apart];
  }

  T input = sigmoid(sums[0]), forget = sigmoid(sums[1]), candidate = tanh(sums[2]),
    output = sigmoid(sums[3]);
  T cell = forget * cells[element] + input * candidate;
  gates[0] = input;
  gates[apart] = forget;
  gates[2 * apart] = candidate;
  gates[3 * apart] = output;
  cells[(index_t)total + element] = cell;
  T rest = hidden[element] = output * tanh(cell);
  for (int piece = 0; piece < PIECES; piece++) {
    WRITE(PIECE, pieces + piece * (index_t)total + element, rest);
    rest -= ROUND(PIECE, rest);
  }
}
