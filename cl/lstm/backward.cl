/* One step back through an LSTM. A work-item takes one of the `total` cells of [batch, width]. */
#include "common/dtypes.cl"
#include "common/walk.cl"

/*
 * `gates` comes with the activated gates, and leaves with the gradients of their sums. `cells` has
 * the states before the step and after it, and `grad_cell` moves from the latter to the former.
 */
KERNEL lstm_backward(long total, divisor width, OUTPUT(T, gates), INPUT(T, cells),
                     INPUT(T, grad_output), INPUT(T, grad_hidden), OUTPUT(T, grad_cell)) {
  OPEN(gates), OPEN(cells), OPEN(grad_output), OPEN(grad_hidden), OPEN(grad_cell);
  index_t element = GROUP_ID * GROUP + LOCAL_ID, sample = element, apart = (index_t)width.value;
  if (element >= (index_t)total)
    return;
  index_t column = take_digit(&sample, width);
  gates += sample * 4 * apart + column;

  T input = gates[0], forget = gates[apart], candidate = gates[2 * apart],
    output = gates[3 * apart];
  T squashed = tanh(cells[(index_t)total + element]);
  T of_hidden = grad_output[element] + grad_hidden[element];
  T of_cell = grad_cell[element] + of_hidden * output * (1 - squashed * squashed);
  gates[0] = of_cell * candidate * input * (1 - input);
  gates[apart] = of_cell * cells[element] * forget * (1 - forget);
  gates[2 * apart] = of_cell * input * (1 - candidate * candidate);
  gates[3 * apart] = of_hidden * squashed * output * (1 - output);
  grad_cell[element] = of_cell * forget;
}
