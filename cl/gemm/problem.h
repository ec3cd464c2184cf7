/* A batch of products, out = alpha * a * b + beta * bias, as the kernels get it. */
#ifndef GEMM_PROBLEM_H
#define GEMM_PROBLEM_H

#include "arch/tiers.h"
#include "tile/layout.h"

#define BIAS_NONE 0
#define BIAS_PER_COLUMN 1 /* The same for every row. */
#define BIAS_ANY 2

typedef struct gemm_problem {
  divisor tiles;  /* Of one product. */
  divisor splits; /* Split-K: parts of the depth, each of which gives a partial product. */
  int64_t batch, rows, columns, depth, row_tiles, column_tiles, split_depth;
  int64_t all_tiles;       /* Of all products and splits. */
  int64_t partial_pitch;   /* Partial products are [batch, splits, rows, partial_pitch]. */
  int64_t out_vector;      /* How many adjacent columns of `out` may be stored at once. */
  matrix_layout a, b, out; /* b is transposed, so that the columns of both factors are the depth. */
  matrix_strides bias;
} gemm_problem;

#endif
