/*
 * One step of an LSTM on matrix units. The rows of `a` are the pieces of each sample's operands,
 * and the columns of `b` the gates of each cell. So a tile holds all that its cells need.
 */
#include "gemm/tile.cl"
#include "lstm/cell.cl"

#define CELLS_ACROSS (TILE_COLUMNS / GATES)
#define SAMPLES_AT_ONCE (GROUP / CELLS_ACROSS)
#define OWN_CELLS (TILE_ROWS / PIECES / SAMPLES_AT_ONCE)

typedef struct gate_staging {
  float values[TILE_ROWS][TILE_COLUMNS + 8]; /* The padding spreads a column over the banks. */
} gate_staging;

/* `cells` has the states before the step, and behind them room for those after it. */
TILE_KERNEL lstm_fused(gemm_problem problem, INPUT(T, a), INPUT(T, b), OUTPUT(f32, cells),
                       OUTPUT(T, hidden), long hidden_pitch) {
  STAGES_OF(stages, gate_staging);
  OPEN(cells), OPEN(hidden);
  tile_place tile = place_tile(&problem, GROUP_ID);
  int down = (uint)LOCAL_ID / CELLS_ACROSS, across = (uint)LOCAL_ID % CELLS_ACROSS;
  index_t batch = (index_t)problem.rows / PIECES, width = (index_t)problem.columns / GATES;
  index_t first = tile.row / PIECES + down, column = tile.column / GATES + across;
  float states[OWN_CELLS], accumulators[ACCUMULATORS(TILE_COLUMNS)] = {0};
  UNROLL
  for (int i = 0; i < OWN_CELLS; i++) { /* Early, to hide their latency. */
    index_t sample = first + i * SAMPLES_AT_ONCE;
    states[i] = sample < batch && column < width ? cells[sample * width + column] : 0;
  }
  multiply_tile(accumulators, stages, a + a_offset, b + b_offset, &problem, tile);

  local gate_staging *staging = (local gate_staging *)stages;
  barrier(CLK_LOCAL_MEM_FENCE);
  FOR_EACH_ACCUMULATOR(i, TILE_COLUMNS) {
    uint2 place = place_of(TILE_COLUMNS, i);
    staging->values[place.x][place.y] = accumulators[i];
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  UNROLL
  for (int i = 0; i < OWN_CELLS; i++) {
    int row = (down + i * SAMPLES_AT_ONCE) * PIECES;
    float gates[GATES], others[GATES] = {0};
    UNROLL
    for (int at = GATES; at < PIECES * GATES; at++)
      others[at % GATES] += worth_of_piece(at / GATES) *
                            staging->values[row + at / GATES][across * GATES + at % GATES];
    UNROLL
    for (int gate = 0; gate < GATES; gate++)
      gates[gate] = join_pieces(staging->values[row][across * GATES + gate], others[gate]);
    activate(gates);
    float state = next_state(gates, states[i]), output = gates[OUTPUT_GATE] * tanh(state);
    index_t sample = first + i * SAMPLES_AT_ONCE;
    if (sample < batch && column < width) {
      cells[(batch + sample) * width + column] = state;
      STORE_PIECES(hidden + sample * PIECES * (index_t)hidden_pitch + column, hidden_pitch, &output,
                   1)
    }
  }
}
