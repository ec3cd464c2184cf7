/*
 * Pointwise expressions over a batch of matrices, where the first output runs along the rows and
 * the staged inputs run down the columns. These pass through a tile in local memory, so that both
 * are accessed in their own order.
 */
#include "map/operands.cl"

#define TILE (TILE_ROWS * TILE_COLUMNS)

#define PARAMETER_staged PARAMETER_tensor
#define HOLD_staged(x, T, AS, access, rank)
#define FETCH_staged(x, T, AS, access, rank)
#define TAKE_staged(x, T, AS, access, rank)                                                        \
  CONVERTED(x, T, AS, READ(T, &x##_tile[row][column + lane_]))

/* A padding of one word spreads a column over the banks. */
#define ALLOCATE_staged(x, T, AS, access, rank)                                                    \
  local T x##_tile[TILE_ROWS][TILE_COLUMNS + (sizeof(T) < 4 ? 4 / sizeof(T) : 1)];
#define ALLOCATE_tensor(x, T, AS, access, rank)
#define ALLOCATE_counter(x, T, AS, access, rank)
#define ALLOCATE_twin(x, T, AS, access, other)
#define ALLOCATE_number(x, T, AS, access, rank)

/* Places past the edge repeat it, which keeps branches from holding up the loads. */
#define STAGE_staged(x, T, AS, access, rank)                                                       \
  {                                                                                                \
    global const T *origin = x##_data + x##_view.offset + OFFSET_OF(x##_view.walk, corner);        \
    index_t stride = x##_view.walk.axes[0].stride;                                                 \
    UNROLL                                                                                         \
    for (int step = 0; step < TILE / GROUP; step++) {                                              \
      uint place = step * GROUP + LOCAL_ID;                                                        \
      int row = place % TILE_ROWS, column = place / TILE_ROWS;                                     \
      x##_tile[row][column] = origin[min(row, height - 1) + min(column, width - 1) * stride];      \
    }                                                                                              \
  }
#define STAGE_tensor(x, T, AS, access, rank)
#define STAGE_counter(x, T, AS, access, rank)
#define STAGE_twin(x, T, AS, access, other)
#define STAGE_number(x, T, AS, access, rank)

KERNEL map_tiled(long rows, long columns, divisor tiles_down, divisor tiles_across OPERANDS) {
  EACH_INPUT(ALLOCATE)
  index_t matrix = GROUP_ID;
  index_t left = take_digit(&matrix, tiles_across) * TILE_COLUMNS;
  index_t top = take_digit(&matrix, tiles_down) * TILE_ROWS;
  index_t corner = (matrix * (index_t)rows + top) * (index_t)columns + left;
  int height = min((index_t)rows - top, (index_t)TILE_ROWS);
  int width = min((index_t)columns - left, (index_t)TILE_COLUMNS);

  EACH_INPUT(STAGE)
  barrier(CLK_LOCAL_MEM_FENCE);

  /* Loads overlap. Past the edge they repeat it, so the barrier keeps them before stores. */
  NO_UNROLL
  for (uint batch = 0; batch < TILE; batch += BATCH * GROUP * VECTOR) {
    HOLD_OUTPUTS(BATCH, VECTOR)
    UNROLL
    for (int step = 0; step < BATCH; step++) {
      uint place = batch + (step * GROUP + LOCAL_ID) * VECTOR;
      int row = min((int)(place / TILE_COLUMNS), height - 1);
      int column = min((int)(place % TILE_COLUMNS), width - VECTOR);
      EVALUATE(step, corner + row * (index_t)columns + column, VECTOR, );
    }
    barrier(CLK_GLOBAL_MEM_FENCE);
    UNROLL
    for (int step = 0; step < BATCH; step++) {
      uint place = batch + (step * GROUP + LOCAL_ID) * VECTOR;
      int row = place / TILE_COLUMNS, column = place % TILE_COLUMNS;
      if (row < height && column < width)
        PUT_OUTPUTS(step, corner + row * (index_t)columns + column, VECTOR);
    }
    if (BATCH * GROUP * VECTOR < TILE)
      barrier(CLK_GLOBAL_MEM_FENCE);
  }
}
