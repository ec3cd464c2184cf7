/* Which tile of which product a work-group computes. */
#include "common/walk.cl"
#include "gemm/problem.h"

typedef struct tile_place {
  index_t batch;
  index_t matrix; /* Of the output, where each split of a product has its own. */
  index_t row, column, depth, depth_end;
} tile_place;

/* Groups go down a band of rows first, so that those that run together share factors in the cache.
 */
INLINE tile_place place_tile(gemm_problem problem) {
  enum { BAND = 8 };
  tile_place tile = {.matrix = GROUP_ID};
  uint number = take_digit(&tile.matrix, problem.tiles),
       band_tiles = BAND * (uint)problem.column_tiles;
  uint top = number / band_tiles * BAND, in_band = number % band_tiles;
  uint height = min((uint)problem.row_tiles - top, (uint)BAND);
  tile.row = (index_t)(top + in_band % height) * TILE_ROWS;
  tile.column = (index_t)(in_band / height) * TILE_COLUMNS;
  tile.batch = tile.matrix;
  tile.depth = take_digit(&tile.batch, problem.splits) * (index_t)problem.split_depth;
  tile.depth_end =
      tile.depth + min((index_t)problem.split_depth, (index_t)problem.depth - tile.depth);
  return tile;
}

/*
 * What is left of a factor from a tile's corner on, as lines that run along the depth or, if the
 * factor is not DEEP, across it. Elements of a line are adjacent wherever vectors are wider than 1.
 */
typedef struct factor_lines {
  global const IN *corner;
  index_t line_stride, element_stride;
  index_t lines, elements;
} factor_lines;

INLINE factor_lines lines_from(global const IN *data, gemm_factor factor, bool deep,
                               tile_place tile, index_t first, index_t depth) {
  index_t size_stride = factor.size_stride, depth_stride = factor.depth_stride;
  index_t size_left = (index_t)factor.size - first, depth_left = tile.depth_end - depth;
  data += tile.batch * (index_t)factor.batch_stride + first * size_stride + depth * depth_stride;
  return deep ? (factor_lines){data, size_stride, depth_stride, size_left, depth_left}
              : (factor_lines){data, depth_stride, size_stride, depth_left, size_left};
}

#define LINES_OF_A(depth) lines_from(a + a_offset, problem.a, A_DEEP, tile, tile.row, depth)
#define LINES_OF_B(depth) lines_from(b + b_offset, problem.b, B_DEEP, tile, tile.column, depth)
