/*
 * A pointwise expression over a batch of matrices, where the output runs along the rows and the
 * staged inputs run down the columns. These pass through a tile in local memory, so that both are
 * accessed in their own order.
 */
#include "map/operands.cl"

#define TILE (TILE_ROWS * TILE_COLUMNS)

/* A padding of one word spreads a column over the banks. */
#define RESERVE_staged(x, T, AS, access, rank)                                                     \
  local T x##_tile[TILE_ROWS][TILE_COLUMNS + (sizeof(T) < 4 ? 4 / sizeof(T) : 1)];
#define RESERVE_tensor(x, T, AS, access, rank)
#define RESERVE_counter(x, T, AS, access, rank)
#define RESERVE_number(x, T, AS, access, rank)

/* Places past the edge repeat it, which keeps branches from holding up the loads. */
#define STAGE_staged(x, T, AS, access, rank)                                                       \
  {                                                                                                \
    global const T *origin = x##_data + x##_data_offset + OFFSET_OF(x##_walk, corner);             \
    index_t stride = x##_walk.axes[0].stride;                                                      \
    UNROLL                                                                                         \
    for (int step = 0; step < TILE / GROUP; step++) {                                              \
      uint place = step * GROUP + LOCAL_ID;                                                        \
      int row = place % TILE_ROWS, column = place / TILE_ROWS;                                     \
      x##_tile[row][column] = origin[min(row, height - 1) + min(column, width - 1) * stride];      \
    }                                                                                              \
  }
#define STAGE_tensor(x, T, AS, access, rank)
#define STAGE_counter(x, T, AS, access, rank)
#define STAGE_number(x, T, AS, access, rank)

KERNEL map_tiled(long rows, long columns, divisor tiles_down, divisor tiles_across,
                 OUTPUT(OUT, out), WALK(OUT_RANK) out_walk EACH_INPUT(PARAMETER)) {
  EACH_INPUT(RESERVE)
  OPEN(out);
  index_t matrix = GROUP_ID;
  index_t left = take_digit(&matrix, tiles_across) * TILE_COLUMNS;
  index_t top = take_digit(&matrix, tiles_down) * TILE_ROWS;
  index_t corner = (matrix * (index_t)rows + top) * (index_t)columns + left;
  int height = min((index_t)rows - top, (index_t)TILE_ROWS);
  int width = min((index_t)columns - left, (index_t)TILE_COLUMNS);

  EACH_INPUT(STAGE)
  barrier(CLK_LOCAL_MEM_FENCE);

  /* A batch's loads overlap. Past the edge they repeat it, so the barrier keeps them before stores.
   */
  NO_UNROLL
  for (uint batch = 0; batch < TILE; batch += BATCH * GROUP * VECTOR) {
    VALUE(OUT) results[BATCH][VECTOR];
    UNROLL
    for (int step = 0; step < BATCH; step++) {
      uint place = batch + (step * GROUP + LOCAL_ID) * VECTOR;
      int row = min((int)(place / TILE_COLUMNS), height - 1);
      int column = min((int)(place % TILE_COLUMNS), width - VECTOR);
      EVALUATE(results[step], corner + row * (index_t)columns + column, VECTOR);
    }
    barrier(CLK_GLOBAL_MEM_FENCE);
    UNROLL
    for (int step = 0; step < BATCH; step++) {
      uint place = batch + (step * GROUP + LOCAL_ID) * VECTOR;
      int row = place / TILE_COLUMNS, column = place % TILE_COLUMNS;
      if (row < height && column < width)
        STORE(OUT, out + OFFSET_OF(out_walk, corner + row * (index_t)columns + column),
              results[step], VECTOR);
    }
    if (BATCH * GROUP * VECTOR < TILE)
      barrier(CLK_GLOBAL_MEM_FENCE);
  }
}
