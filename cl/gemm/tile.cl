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
INLINE tile_place place_tile(const gemm_problem *problem, index_t among_all) {
  enum { BAND = 8 };
  tile_place tile = {.matrix = among_all};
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

/* A place of the tile among the partial products, whose rows have room for whole tiles. */
INLINE global PARTIAL *partial_at(global PARTIAL *partials, const gemm_problem *problem,
                                  tile_place tile, int row, int column) {
  index_t line = tile.matrix * (index_t)problem->rows + tile.row + row;
  return partials + (line * (index_t)problem->partial_pitch + tile.column + column);
}
