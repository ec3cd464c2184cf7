/* The sizes and strides that the kernels of the negative log-likelihood get. */
#ifndef LOSS_SHAPE_H
#define LOSS_SHAPE_H

#include "common/walk.h"

typedef struct likelihood_shape {
  int64_t samples, ignored;
  divisor classes;
  int64_t sample_stride, class_stride;               /* Of the scores, or of their gradient. */
  int64_t target_stride, weight_stride, loss_stride; /* The last is 0 for a reduced loss. */
  int32_t averages;
  int32_t is_batch; /* A lone sample that is ignored has the mean 0, and not 0 / 0. */
} likelihood_shape;

#endif
