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

/*
 * A matrix of the windows of channels-last images, with zeros round them. A line is a place, and
 * its elements are the channels of tap after tap. All arrays begin with the fastest axis.
 */
typedef struct image_windows {
  divisor channels, places[3], taps[3];
  int64_t strides[4]; /* Of the axes and the images. */
  int32_t sizes[4];
  int32_t first_place[3], place_step[3], first_tap[3], tap_step[3]; /* No tap is negative. */
} image_windows;

typedef struct matrix_strides {
  int64_t batch, row, column;
} matrix_strides;

#endif
