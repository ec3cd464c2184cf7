/* How a depthwise convolution is cut up, as the planner gives it to kernels. */
#ifndef DEPTHWISE_TILING_H
#define DEPTHWISE_TILING_H

#include "common/walk.h"

/*
 * A work-item keeps one strip of one channel of the result, and computes it in several images.
 * A group has `members` strips, which are called a band, in each of `planes` adjacent channels.
 */
typedef struct depthwise_tiling {
  divisor planes, members;
  divisor across;     /* Strips side by side in a plane. */
  divisor bands;      /* In a plane. */
  divisor runs;       /* Of `planes` channels. */
  divisor multiplier; /* Channels of the output for each of the input. */
  int32_t images, channels;
  int32_t sets; /* A group takes every so many images. */
  int32_t strip_rows, band_rows;
  int32_t planes_first; /* Whether neighbouring work-items differ in channel, or else in strip. */
  int32_t source_height, source_width, height, width;
} depthwise_tiling;

typedef struct depthwise_strides {
  int64_t image, channel, row, column;
} depthwise_strides;

#endif
