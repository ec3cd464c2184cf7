/*
 * One step on matrix units, its product included. The rows of `a` are the pieces of each sample's
 * hidden state, and the columns of `b` the gates of each cell. So a tile has all that its cells
 * need.
 */
#include "gemm/tile.cl"
#include "recurrent/step.cl"

#define CELLS_ACROSS (TILE_COLUMNS / SLOTS)
#define SAMPLES_AT_ONCE (GROUP / CELLS_ACROSS)
#define OWN_CELLS (TILE_ROWS / PIECES / SAMPLES_AT_ONCE)

typedef struct gate_staging {
  float values[TILE_ROWS][TILE_COLUMNS + 8]; /* The padding spreads a column over the banks. */
} gate_staging;

TILE_KERNEL recurrent_fused(gemm_problem problem, INPUT(T, a), INPUT(T, b), FORWARD_PARAMETERS) {
  STAGES_OF(stages, gate_staging);
  OPEN_FORWARD;
  tile_place tile = place_tile(&problem, GROUP_ID);
  int down = (uint)LOCAL_ID / CELLS_ACROSS, across = (uint)LOCAL_ID % CELLS_ACROSS;
  index_t first = tile.row / PIECES + down, column = tile.column / SLOTS + across;
  index_t width = step.width.value;

  /* These loads go first, so that the product hides their latency. */
  shares own_biases, sums[OWN_CELLS] = {{{0}}};
  float own_states[OWN_CELLS] = {0};
  load_biases(&own_biases, biases, tile.batch, min(column, width - 1), width);
  UNROLL
  for (int i = 0; i < OWN_CELLS; i++) {
    cell_place it;
    place_cell(&it, &step, tile.batch, first + i * SAMPLES_AT_ONCE, column);
    if (it.takes_part) {
      LOAD_CELL(it, sums[i], own_states[i]);
    }
  }
  float accumulators[ACCUMULATORS(TILE_COLUMNS)] = {0};
  multiply_tile(accumulators, stages, a + a_offset, b + b_offset, &problem, tile);

  local gate_staging *staging = (local gate_staging *)stages;
  barrier(CLK_LOCAL_MEM_FENCE);
  FOR_EACH_ACCUMULATOR(i, TILE_COLUMNS) {
    uint2 place = place_of(TILE_COLUMNS, i);
    staging->values[place.x][place.y] = accumulators[i];
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  /* With no test of their places in between, the cells' long chains of instructions can overlap. */
  float hidden[OWN_CELLS];
  UNROLL
  for (int i = 0; i < OWN_CELLS; i++) {
    int row = (down + i * SAMPLES_AT_ONCE) * PIECES;
    UNROLL
    for (int gate = 0; gate < GATES; gate++)
      sums[i].hidden[gate] = join_pieces(staging->values[row][across * SLOTS + gate],
                                         staging->values[row + 1][across * SLOTS + gate]);
    add_biases(&sums[i], &own_biases);
    float gates[GATES];
    hidden[i] = advance(gates, &sums[i], &own_states[i]);
  }
  UNROLL
  for (int i = 0; i < OWN_CELLS; i++) {
    cell_place it;
    place_cell(&it, &step, tile.batch, first + i * SAMPLES_AT_ONCE, column);
    if (it.takes_part) {
      STORE_CELL(it, hidden[i], own_states[i]);
    }
  }
}
