/* Images, sweeps and sliding windows, as the resampling kernels get them. */
#ifndef RESAMPLE_GEOMETRY_H
#define RESAMPLE_GEOMETRY_H

#include "common/walk.h"

/* The numbers are those of grid_sampler_2d's padding_mode. */
enum grid_padding { PAD_ZEROS, PAD_BORDER, PAD_REFLECTION };

/* A tensor of [batch, channels, height, width]. */
typedef struct image_layout {
  int64_t height, width;
  int64_t batch_stride, channel_stride, row_stride, column_stride;
} image_layout;

/*
 * The digits of a work-item's number, lowest first, below its image. The channels of a pixel are
 * dealt out to `lanes` neighbouring items, or else cut into `chunks`.
 */
typedef struct image_sweep {
  divisor lanes, columns, rows, chunks;
  int64_t channels, items;
} image_sweep;

/* `count` windows of `taps` elements each, along one axis. */
typedef struct sliding_axis {
  divisor count, taps, stride, dilation;
  int64_t padding, extent;
} sliding_axis;

#endif
