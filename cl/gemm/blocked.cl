/*
 * Products for CPUs. A group is one work-item, and sums a block of the result that stays in its
 * core's cache. For each slice of the depth it copies the factors to panels of the computing type,
 * so that the innermost loop meets no dtype, stride or edge, and sums a tile in vector registers.
 */
#include "common/dtypes.cl"
#include "gemm/blocked.h"
#include "tile/layout.cl"

typedef VALUE(T) real;

#if SAME_DTYPE(T, f64)
typedef double8 tile_row;
#else
typedef float16 tile_row;
#endif

#define PANEL_COLUMNS (PANEL_BYTES / (int)sizeof(real))

/* Rows past the edge repeat it. */
INLINE void copy_rows(local real panel[PANEL_ROWS][SIDE], global const T *a,
                      const matrix_layout *layout, index_t top, int rows, index_t done, int depth) {
  index_t across = layout->columns.stride;
  for (int row = 0; row < PANEL_ROWS; row++) {
    global const T *line = a + offset_on(&layout->rows, top + min(row, rows - 1));
    for (int at = 0; at < depth;) {
      global const T *from = line + offset_on(&layout->columns, done + at);
      int run = even_run(&layout->columns, done + at, depth - at);
      for (int i = 0; i < run; i++)
        panel[row][at + i] = READ(T, from + i * across);
      at += run;
    }
  }
}

/* So do columns. */
INLINE void copy_columns(local tile_row *panel, global const T *b, const matrix_layout *layout,
                         index_t left, int columns, index_t done, int depth) {
  bool is_adjacent =
      layout->columns.stride == 1 && even_run(&layout->columns, left, columns) >= PANEL_COLUMNS;
  index_t offsets[PANEL_COLUMNS];
  for (int column = 0; column < PANEL_COLUMNS; column++)
    offsets[column] = offset_on(&layout->columns, left + min(column, columns - 1));
  for (int at = 0; at < depth; at++) {
    global const T *line = b + offset_on(&layout->rows, done + at);
    union {
      tile_row whole;
      real values[PANEL_COLUMNS];
    } row;
    if (is_adjacent) {
      UNROLL
      for (int column = 0; column < PANEL_COLUMNS; column++)
        row.values[column] = READ(T, line + offsets[0] + column);
    } else {
      UNROLL
      for (int column = 0; column < PANEL_COLUMNS; column++)
        row.values[column] = READ(T, line + offsets[column]);
    }
    panel[at] = row.whole;
  }
}

INLINE void add_tile(local tile_row *accumulators, bool is_first, local real a[PANEL_ROWS][SIDE],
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
    local tile_row *sum = accumulators + row * (SIDE / PANEL_COLUMNS);
    *sum = is_first ? tile[row] : *sum + tile[row];
  }
}

KERNEL gemm_blocked(blocked_problem problem, INPUT(T, a), INPUT(T, b), OUTPUT(T, out),
                    INPUT(T, bias), real alpha, real beta) {
  local tile_row accumulators[MOST_BLOCK_ROWS(SIDE)][SIDE / PANEL_COLUMNS];
  local tile_row b_panels[SIDE / PANEL_COLUMNS][SIDE];
  local real a_panel[PANEL_ROWS][SIDE];
  index_t matrix = GROUP_ID;
  index_t left = take_digit(&matrix, problem.blocks_across) * (index_t)problem.block_columns;
  index_t top = take_digit(&matrix, problem.blocks_down) * (index_t)problem.block_rows;
  int rows = min(problem.rows - top, problem.block_rows);
  int columns = min(problem.columns - left, problem.block_columns);
  a += a_offset + matrix * problem.a.batch_stride;
  b += b_offset + matrix * problem.b.batch_stride;
  out += out_offset + matrix * problem.out.batch_stride;

  for (index_t done = 0; done < problem.depth; done += SIDE) {
    int depth = min(problem.depth - done, (long)SIDE);
    for (int column = 0; column < columns; column += PANEL_COLUMNS)
      copy_columns(b_panels[column / PANEL_COLUMNS], b, &problem.b, left + column, columns - column,
                   done, depth);
    for (int row = 0; row < rows; row += PANEL_ROWS) {
      copy_rows(a_panel, a, &problem.a, top + row, rows - row, done, depth);
      for (int panel = 0; panel * PANEL_COLUMNS < columns; panel++)
        add_tile(&accumulators[row][panel], done == 0, a_panel, b_panels[panel], depth);
    }
  }

  index_t across = problem.out.columns.stride, bias_across = problem.bias.column;
  for (int row = 0; row < rows; row++) {
    global T *line = out + offset_on(&problem.out.rows, top + row);
    global const T *added = bias + (bias_offset + matrix * problem.bias.batch +
                                    (top + row) * problem.bias.row + left * bias_across);
    local const real *totals = (local const real *)accumulators[row];
    for (int column = 0; column < columns;) {
      global T *to = line + offset_on(&problem.out.columns, left + column);
      int run = even_run(&problem.out.columns, left + column, columns - column);
      for (int i = 0; i < run; i++) {
        real term = bias ? beta * READ(T, added + (column + i) * bias_across) : 0;
        WRITE(T, to + i * across, alpha * totals[column + i] + term);
      }
      column += run;
    }
  }
}
