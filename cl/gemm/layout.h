/* Matrices as the kernels get them. */
#ifndef GEMM_LAYOUT_H
#define GEMM_LAYOUT_H

#include "common/walk.h"

enum { GEMM_FOLDS = 4 };

/*
 * The rows or the columns of a matrix: up to GEMM_FOLDS dimensions of a tensor, fastest first. The
 * slowest has the size 0, since nothing is divided by it.
 */
typedef struct gemm_axis {
  divisor sizes[GEMM_FOLDS - 1];
  int64_t strides[GEMM_FOLDS];
} gemm_axis;

typedef struct gemm_layout {
  int64_t batch_stride;
  gemm_axis rows, columns;
} gemm_layout;

typedef struct gemm_strides {
  int64_t batch, row, column;
} gemm_strides;

#endif
