/*
 * Products for CPUs. A group is one work-item, and sums a block of the result that stays in its
 * core's cache. For each slice of the depth it copies the factors to panels of the computing type,
 * so that the innermost loop meets no dtype, stride or edge, and sums a tile in vector registers.
 */
#include "blocked/problem.h"
#include "common/dtypes.cl"
#include "common/walk.cl"

typedef VALUE(T) real;

#if SAME_DTYPE(T, f64)
typedef double8 tile_row;
#else
typedef float16 tile_row;
#endif

#define PANEL_COLUMNS (PANEL_BYTES / (int)sizeof(real))

/* The first elements of a block of a matrix, and the steps to the next row and column. */
typedef struct {
  global T *corner;
  index_t down, across;
} block;

INLINE block block_at(global T *data, blocked_strides by, index_t matrix, index_t row,
                      index_t column) {
  index_t down = by.row, across = by.column;
  return (block){data + (matrix * (index_t)by.batch + row * down + column * across), down, across};
}

/* Rows past the edge repeat it. */
INLINE void copy_rows(local real panel[PANEL_ROWS][SIDE], block a, int rows, int depth) {
  for (int row = 0; row < PANEL_ROWS; row++) {
    global const T *line = a.corner + min(row, rows - 1) * a.down;
    for (int at = 0; at < depth; at++)
      panel[row][at] = READ(T, line + at * a.across);
  }
}

/* So do columns. */
INLINE void copy_columns(local tile_row *panel, block b, int columns, int depth) {
  bool is_adjacent = b.across == 1 && columns >= PANEL_COLUMNS;
  for (int at = 0; at < depth; at++) {
    global const T *line = b.corner + at * b.down;
    union {
      tile_row whole;
      real values[PANEL_COLUMNS];
    } row;
    if (is_adjacent) {
      UNROLL
      for (int column = 0; column < PANEL_COLUMNS; column++)
        row.values[column] = READ(T, line + column);
    } else {
      UNROLL
      for (int column = 0; column < PANEL_COLUMNS; column++)
        row.values[column] = READ(T, line + min(column, columns - 1) * b.across);
    }
    panel[at] = row.whole;
  }
}

INLINE void add_tile(local tile_row *sums, bool is_first, local real a[PANEL_ROWS][SIDE],
                     local const tile_row *b, int depth) {
  tile_row tile[PANEL_ROWS] = {0};
#pragma unroll 2
  for (int at = 0; at < depth; at++) {
    UNROLL
    for (int row = 0; row < PANEL_ROWS; row++)
      tile[row] += a[row][at] * b[at];
  }
  UNROLL
  for (int row = 0; row < PANEL_ROWS; row++) {
    local tile_row *sum = sums + row * (SIDE / PANEL_COLUMNS);
    *sum = is_first ? tile[row] : *sum + tile[row];
  }
}

KERNEL blocked_product(blocked_problem problem, OUTPUT(T, a), OUTPUT(T, b), OUTPUT(T, out),
                       OUTPUT(T, bias), real alpha, real beta) {
  local tile_row sums[MOST_BLOCK_ROWS(SIDE)][SIDE / PANEL_COLUMNS];
  local tile_row b_panels[SIDE / PANEL_COLUMNS][SIDE];
  local real a_panel[PANEL_ROWS][SIDE];
  index_t matrix = GROUP_ID;
  index_t left = take_digit(&matrix, problem.blocks_across) * (index_t)problem.block_columns;
  index_t top = take_digit(&matrix, problem.blocks_down) * (index_t)problem.block_rows;
  int rows = min(problem.rows - top, problem.block_rows);
  int columns = min(problem.columns - left, problem.block_columns);

  for (index_t done = 0; done < problem.depth; done += SIDE) {
    int depth = min(problem.depth - done, (long)SIDE);
    for (int column = 0; column < columns; column += PANEL_COLUMNS)
      copy_columns(b_panels[column / PANEL_COLUMNS],
                   block_at(b + b_offset, problem.b, matrix, done, left + column), columns - column,
                   depth);
    for (int row = 0; row < rows; row += PANEL_ROWS) {
      copy_rows(a_panel, block_at(a + a_offset, problem.a, matrix, top + row, done), rows - row,
                depth);
      for (int panel = 0; panel * PANEL_COLUMNS < columns; panel++)
        add_tile(&sums[row][panel], done == 0, a_panel, b_panels[panel], depth);
    }
  }

  for (int row = 0; row < rows; row++) {
    block to = block_at(out + out_offset, problem.out, matrix, top + row, left);
    block added = block_at(bias + bias_offset, problem.bias, matrix, top + row, left);
    local const real *line = (local const real *)sums[row];
    for (int column = 0; column < columns; column++) {
      real term = bias ? beta * READ(T, added.corner + column * added.across) : 0;
      WRITE(T, to.corner + column * to.across, alpha * line[column] + term);
    }
  }
}
