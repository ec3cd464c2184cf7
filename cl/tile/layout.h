/* Matrices as the kernels get them. */
#ifndef TILE_LAYOUT_H
#define TILE_LAYOUT_H

#include "common/walk.h"

enum { AXIS_MODES = 4 };

/*
 * The rows or the columns of a matrix: up to AXIS_MODES dimensions of a tensor, nested as its
 * modes. Each is `stride` after the last, and after every `periods[i]` of them comes a further
 * `jumps[i]`. A period of INT64_MAX never ends.
 */
typedef struct matrix_axis {
  int64_t stride, jumps[AXIS_MODES - 1];
  divisor periods[AXIS_MODES - 1];
} matrix_axis;

typedef struct matrix_layout {
  int64_t batch_stride;
  matrix_axis rows, columns;
} matrix_layout;

typedef struct matrix_strides {
  int64_t batch, row, column;
} matrix_strides;

#endif
