/* A batch of products, out = alpha * a * b + beta * bias, cut into blocks of the result. */
#ifndef GEMM_BLOCKED_H
#define GEMM_BLOCKED_H

#include "tile/layout.h"

/* A tile of 6 rows of 64 bytes takes 12 of AVX2's 16 registers, and 24 of NEON's 32. */
#define PANEL_ROWS 6
#define PANEL_BYTES 64

/* A block has up to `side` columns, and a slice is that deep. `side` is a multiple of 16. */
#define MOST_BLOCK_ROWS(side) ((side) / 4 * PANEL_ROWS)

typedef struct blocked_problem {
  int64_t rows, columns, depth, block_rows, block_columns;
  divisor blocks_down, blocks_across;
  matrix_layout a, b, out;
  matrix_strides bias;
} blocked_problem;

#endif
