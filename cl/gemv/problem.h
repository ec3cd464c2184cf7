/* A batch of products of few rows, out = alpha * a * b + beta * bias, as the kernels get it. */
#ifndef GEMV_PROBLEM_H
#define GEMV_PROBLEM_H

#include "tile/layout.h"

/* A block is ROWS rows of the result, and a strip is up to COLUMNS adjacent columns. */
typedef struct gemv_problem {
  divisor blocks, strips; /* Of one product. */
  int64_t rows, all_strips;
  matrix_strides a, b, out, bias;
  int64_t strip_columns;
  /* A strip's team has 1 << team_bits work-items, of which each 1 << adjacent_bits are consecutive.
   */
  int32_t team_bits, adjacent_bits;
} gemv_problem;

#endif
