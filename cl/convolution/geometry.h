/* The geometry of a convolution, as the host and the kernels share it. */
#ifndef CONVOLUTION_GEOMETRY_H
#define CONVOLUTION_GEOMETRY_H

#include "common/walk.h"

/* Depth, height and width. A convolution of fewer dimensions has size 1 along the first. */
enum { CONVOLUTION_AXES = 3 };

/* Tap `t` of output `o` lies on the input's element o * stride - padding + t * dilation. */
typedef struct convolution_axis {
  int64_t input, output, taps, stride, padding, dilation;
} convolution_axis;

typedef struct convolution_geometry {
  int64_t images, groups;
  int64_t input_channels, output_channels; /* Of one group. */
  convolution_axis axes[CONVOLUTION_AXES];
} convolution_geometry;

/* `outer` steps through images, or through the output channels of a weight. */
typedef struct convolution_strides {
  int64_t outer, channel, along[CONVOLUTION_AXES];
} convolution_strides;

/* The taps that join a place to the other side lie `tap_step` apart, and `source_step` there. */
typedef struct gather_axis {
  divisor size, stride, tap_step, source_step;
} gather_axis;

/* How convolution/gather numbers its work-items. A block is CHANNELS channels of one group. */
typedef struct gather_plan {
  int64_t items, channels_last;
  divisor blocks, blocks_in_group;
  gather_axis axes[CONVOLUTION_AXES];
} gather_plan;

/* Likewise for convolution/correlate. A run is TAPS taps of one row of a filter. */
typedef struct correlate_plan {
  int64_t items, channels_last, places;
  divisor splits, blocks, blocks_in_group, input_channels, runs, filter_rows;
  divisor outputs[CONVOLUTION_AXES];
} correlate_plan;

#endif
