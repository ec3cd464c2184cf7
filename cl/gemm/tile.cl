/* Which tile of which product a work-group computes. */
#include "common/vectors.cl"
#include "gemm/layout.cl"
#include "gemm/problem.h"

typedef struct tile_place {
  index_t batch;
  index_t matrix; /* Among the partial products. */
  index_t row, column, depth, depth_end;
} tile_place;

/* Groups go down a band of rows first, so that neighbours share factors in the cache. */
INLINE tile_place place_tile(const gemm_problem *problem) {
  enum { BAND = 8 };
  tile_place tile = {.matrix = GROUP_ID};
  uint number = take_digit(&tile.matrix, problem->tiles),
       band_tiles = BAND * (uint)problem->column_tiles;
  uint top = number / band_tiles * BAND, in_band = number % band_tiles;
  uint height = min((uint)problem->row_tiles - top, (uint)BAND);
  tile.row = (index_t)(top + in_band % height) * TILE_ROWS;
  tile.column = (index_t)(in_band / height) * TILE_COLUMNS;
  tile.batch = tile.matrix;
  tile.depth = take_digit(&tile.batch, problem->splits) * (index_t)problem->split_depth;
  tile.depth_end =
      tile.depth + min((index_t)problem->split_depth, (index_t)problem->depth - tile.depth);
  return tile;
}

/* Stores up to 4 sums from a row and a column of the tile on, unless they lie past the edge. */
#define STORE_PARTIAL(tile_row, tile_column, sums, count)                                          \
  do {                                                                                             \
    index_t row_ = tile.row + (tile_row), column_ = tile.column + (tile_column);                   \
    index_t rows_ = problem.rows, pitch_ = problem.partial_pitch;                                  \
    if (row_ < rows_ && column_ < pitch_)                                                          \
      STORE(PARTIAL, partials + ((tile.matrix * rows_ + row_) * pitch_ + column_), sums, count);   \
  } while (0)
