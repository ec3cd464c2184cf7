/* Where a step's cells lie, and what a step forward reads and writes. OUT is the layer's dtype. */
#include "recurrent/cell.cl"
#include "recurrent/pieces.cl"

#define OF_DIRECTION(pair, direction) ((index_t)((direction) ? (pair)[1] : (pair)[0]))

typedef struct cell_place {
  index_t direction, sample, column;
  index_t in_batch;  /* Its row in [directions * batch, ...]. */
  index_t in_layer;  /* Its row in [directions * rows, ...]. */
  index_t in_output; /* Its element in [rows, directions * width]. */
  index_t in_states; /* Its element in [directions, batch, width]. */
  bool takes_part;
} cell_place;

INLINE void place_cell(cell_place *it, const recurrent_step *step, index_t direction,
                       index_t sample, index_t column) {
  index_t width = step->width.value, row = OF_DIRECTION(step->row, direction) + sample;
  it->direction = direction, it->sample = sample, it->column = column;
  it->in_batch = direction * (index_t)step->batch + sample;
  it->in_layer = direction * (index_t)step->rows + row;
  it->in_output = (row * (index_t)step->directions + direction) * width + column;
  it->in_states = it->in_batch * width + column;
  it->takes_part = sample < OF_DIRECTION(step->samples, direction) && column < width;
}

/* For a kernel with a work-item for each cell. Those past the end have too high a sample. */
INLINE void place_own_cell(cell_place *it, const recurrent_step *step) {
  index_t sample = GROUP_ID * GROUP + LOCAL_ID, column = take_digit(&sample, step->width);
  index_t direction = step->directions > 1 && sample >= step->batch;
  place_cell(it, step, direction, sample - direction * (index_t)step->batch, column);
}

/* `states` has the hidden states of all cells, and for an LSTM its cell states behind them. */
INLINE index_t cell_state_at(const cell_place *it, const recurrent_step *step) {
  index_t cells = step->directions * step->batch * step->width.value;
  return it->in_states + (MODE == MODE_LSTM ? cells : 0);
}

/* `next` is the factor of the next step's product: [directions, batch * PIECES, width]. */
#define FORWARD_PARAMETERS                                                                         \
  recurrent_step step, INPUT(REAL, input_sums), long input_pitch, INPUT(REAL, biases),             \
      OUTPUT(REAL, states), OUTPUT(T, next), long next_pitch, OUTPUT(OUT, output),                 \
      WALK(3) output_walk
#define OPEN_FORWARD OPEN(input_sums), OPEN(biases), OPEN(states), OPEN(next), OPEN(output)

#define LOAD_CELL(it, sums, state)                                                                 \
  load_gates((sums).input, input_sums + (it).in_layer * (index_t)input_pitch + (it).column,        \
             step.width.value);                                                                    \
  state = states[cell_state_at(&(it), &step)]

#define STORE_CELL(it, hidden, state)                                                              \
  states[(it).in_states] = hidden;                                                                 \
  if (MODE == MODE_LSTM)                                                                           \
    states[cell_state_at(&(it), &step)] = state;                                                   \
  store_pieces(next + (it).in_batch * PIECES * (index_t)next_pitch + (it).column, next_pitch,      \
               hidden);                                                                            \
  WRITE(OUT, output + OFFSET_OF(output_walk, (it).in_output), hidden)
