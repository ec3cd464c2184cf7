/*
 * The arithmetic of a cell of MODE, in REAL. Each gate has two sums: the input's share and the
 * hidden state's, each with its bias. The `state` is an LSTM's cell state, else the hidden state.
 */
#include "common/vectors.cl"
#include "common/walk.cl"
#include "recurrent/step.h"

#define GATES GATES_OF(MODE)

typedef struct shares {
  REAL input[GATES], hidden[GATES];
} shares;

INLINE REAL sigmoid(REAL x) {
  return 1 / (1 + exp(-x));
}

/*
 * `advance` sets the gates, takes the state on by a step, and returns the hidden state. `retreat`
 * turns the gradients of the states after a step into those of the sums, and into the part of the
 * earlier states' gradients that does not pass through the sums.
 */
#if MODE == MODE_LSTM

enum { INPUT_GATE, FORGET_GATE, CANDIDATE, OUTPUT_GATE };

INLINE REAL advance(REAL *gates, const shares *sums, REAL *state) {
  UNROLL
  for (int gate = 0; gate < GATES; gate++) {
    REAL sum = sums->input[gate] + sums->hidden[gate];
    gates[gate] = gate == CANDIDATE ? tanh(sum) : sigmoid(sum);
  }
  *state = gates[FORGET_GATE] * *state + gates[INPUT_GATE] * gates[CANDIDATE];
  return gates[OUTPUT_GATE] * tanh(*state);
}

INLINE void retreat(shares *of_sums, const shares *sums, REAL before, REAL *of_hidden,
                    REAL *of_cell) {
  REAL gates[GATES], after = before;
  advance(gates, sums, &after);
  REAL input = gates[INPUT_GATE], forget = gates[FORGET_GATE], candidate = gates[CANDIDATE],
       output = gates[OUTPUT_GATE], squashed = tanh(after);
  REAL of_after = *of_cell + *of_hidden * output * (1 - squashed * squashed);
  of_sums->input[INPUT_GATE] = of_after * candidate * input * (1 - input);
  of_sums->input[FORGET_GATE] = of_after * before * forget * (1 - forget);
  of_sums->input[CANDIDATE] = of_after * input * (1 - candidate * candidate);
  of_sums->input[OUTPUT_GATE] = *of_hidden * squashed * output * (1 - output);
  UNROLL
  for (int gate = 0; gate < GATES; gate++)
    of_sums->hidden[gate] = of_sums->input[gate];
  *of_cell = of_after * forget;
  *of_hidden = 0;
}

#elif MODE == MODE_GRU

enum { RESET_GATE, UPDATE_GATE, CANDIDATE };

INLINE REAL advance(REAL *gates, const shares *sums, REAL *state) {
  gates[RESET_GATE] = sigmoid(sums->input[RESET_GATE] + sums->hidden[RESET_GATE]);
  gates[UPDATE_GATE] = sigmoid(sums->input[UPDATE_GATE] + sums->hidden[UPDATE_GATE]);
  gates[CANDIDATE] = tanh(sums->input[CANDIDATE] + gates[RESET_GATE] * sums->hidden[CANDIDATE]);
  return *state = gates[CANDIDATE] + gates[UPDATE_GATE] * (*state - gates[CANDIDATE]);
}

INLINE void retreat(shares *of_sums, const shares *sums, REAL before, REAL *of_hidden,
                    REAL *of_cell) {
  REAL gates[GATES], after = before;
  advance(gates, sums, &after);
  REAL reset = gates[RESET_GATE], update = gates[UPDATE_GATE], candidate = gates[CANDIDATE];
  REAL of_candidate = *of_hidden * (1 - update) * (1 - candidate * candidate);
  of_sums->input[RESET_GATE] = of_sums->hidden[RESET_GATE] =
      of_candidate * sums->hidden[CANDIDATE] * reset * (1 - reset);
  of_sums->input[UPDATE_GATE] = of_sums->hidden[UPDATE_GATE] =
      *of_hidden * (before - candidate) * update * (1 - update);
  of_sums->input[CANDIDATE] = of_candidate;
  of_sums->hidden[CANDIDATE] = of_candidate * reset;
  *of_hidden *= update;
}

#else

INLINE REAL advance(REAL *gates, const shares *sums, REAL *state) {
  REAL sum = sums->input[0] + sums->hidden[0];
  return *state = gates[0] = MODE == MODE_TANH ? tanh(sum) : sum < 0 ? 0 : sum;
}

INLINE void retreat(shares *of_sums, const shares *sums, REAL before, REAL *of_hidden,
                    REAL *of_cell) {
  REAL gate, after = advance(&gate, sums, &before);
  of_sums->input[0] = of_sums->hidden[0] = MODE == MODE_TANH ? *of_hidden * (1 - after * after)
                                           : after <= 0      ? 0
                                                             : *of_hidden;
  *of_hidden = 0;
}

#endif

/* As in PyTorch's weights, the gates of a cell lie `width` apart. */
INLINE void load_gates(REAL *sums, global const REAL *from, index_t width) {
  UNROLL
  for (int gate = 0; gate < GATES; gate++)
    sums[gate] = from[gate * width];
}

/* `biases` is null, or [directions, 2, GATES * width]. */
INLINE void load_biases(shares *own, global const REAL *biases, index_t direction, index_t column,
                        index_t width) {
  index_t first = direction * 2 * GATES * width + column;
  UNROLL
  for (int gate = 0; gate < GATES; gate++) {
    own->input[gate] = biases ? biases[first + gate * width] : 0;
    own->hidden[gate] = biases ? biases[first + (GATES + gate) * width] : 0;
  }
}

INLINE void add_biases(shares *sums, const shares *biases) {
  UNROLL
  for (int gate = 0; gate < GATES; gate++) {
    sums->input[gate] += biases->input[gate];
    sums->hidden[gate] += biases->hidden[gate];
  }
}
