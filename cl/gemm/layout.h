/* Matrices as the kernels get them. */
#ifndef GEMM_LAYOUT_H
#define GEMM_LAYOUT_H

#include "common/walk.h"

enum { GEMM_FOLDS = 4 };

/*
 * The rows or the columns of a matrix: up to GEMM_FOLDS dimensions of a tensor. Each is `stride`
 * after the last, and after every `periods[i]` of them comes a further `jumps[i]`. A period of
 * INT64_MAX never ends.
 */
typedef struct gemm_axis {
  int64_t stride, jumps[GEMM_FOLDS - 1];
  divisor periods[GEMM_FOLDS - 1];
} gemm_axis;

typedef struct gemm_layout {
  int64_t batch_stride;
  gemm_axis rows, columns;
} gemm_layout;

typedef struct gemm_strides {
  int64_t batch, row, column;
} gemm_strides;

#endif
