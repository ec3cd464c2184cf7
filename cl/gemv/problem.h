/* A batch of products of few rows, out = alpha * a * b + beta * bias, as the kernels get it. */
#ifndef GEMV_PROBLEM_H
#define GEMV_PROBLEM_H

#include "tile/layout.h"

/* A block is ROWS rows of the result, and a strip is COLUMNS adjacent columns. */
typedef struct gemv_problem {
  divisor blocks, strips; /* Of one product. */
  int64_t rows, columns, depth, all_strips;
  matrix_strides a, b, out, bias;
  int32_t team_bits;     /* A strip's team has 1 << team_bits work-items, */
  int32_t team_is_dense; /* which are consecutive, or else spread evenly over the group. */
} gemv_problem;

#endif
