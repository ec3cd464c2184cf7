/* One step back through an LSTM. A work-item takes one of the `total` cells of [batch, width]. */
#define SPLITS_AT_ONCE 8
#include "lstm/parts.cl"

/*
 * `cells` has the states before the step and after it, and `grad_cell` moves from the latter to the
 * former. `feedback` is the next step's share of the hidden state's gradient, in parts.
 */
KERNEL lstm_backward(long total, divisor width, INPUT(REAL, cells), INPUT(REAL, sums),
                     long sum_pitch, INPUT(REAL, grad_output), INPUT(REAL, feedback),
                     product_parts where, OUTPUT(REAL, grad_cell), OUTPUT(T, grad_sums),
                     long grad_pitch) {
  OPEN(cells), OPEN(sums), OPEN(grad_output), OPEN(feedback), OPEN(grad_cell), OPEN(grad_sums);
  index_t element = GROUP_ID * GROUP + LOCAL_ID, sample = element;
  if (element >= (index_t)total)
    return;
  index_t column = take_digit(&sample, width);
  REAL gates[GATES], before = cells[element], after = cells[(index_t)total + element];
  REAL of_hidden = grad_output[element], of_cell = grad_cell[element];
  LOAD(REAL, gates, sums + sample * (index_t)sum_pitch + column * GATES, GATES);
  if (where.splits) /* The last step has no feedback, and no buffer for it. */
    of_hidden += sum_of_parts(feedback, where, sample, column);

  activate(gates);
  REAL input = gates[INPUT_GATE], forget = gates[FORGET_GATE], candidate = gates[CANDIDATE],
       output = gates[OUTPUT_GATE], squashed = tanh(after);
  of_cell += of_hidden * output * (1 - squashed * squashed);
  grad_cell[element] = of_cell * forget;
  REAL of_sums[GATES] = {
      of_cell * candidate * input * (1 - input), of_cell * before * forget * (1 - forget),
      of_cell * input * (1 - candidate * candidate), of_hidden * squashed * output * (1 - output)};
  STORE_PIECES(grad_sums + sample * PIECES * (index_t)grad_pitch + column * GATES, grad_pitch,
               of_sums, GATES)
}
