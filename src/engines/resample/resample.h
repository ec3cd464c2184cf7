/*
 * The resampling engine: each pixel of a result gathers from pixels of the same channel. Images are
 * tensors of [batch, channels, height, width], with any strides. Pairs are height, then width.
 */
#ifndef ENGINES_RESAMPLE_H
#define ENGINES_RESAMPLE_H

#include "resample/geometry.h"
#include "runtime/call/call.h"

/* The number is that of the taps along each axis. */
typedef enum filter { FILTER_NEAREST = 1, FILTER_LINEAR = 2, FILTER_CUBIC = 4 } filter;

typedef struct resizing {
  filter filter;
  bool align_corners;
  double factors[2]; /* One that is not positive follows from the sizes. */
} resizing;

clops_status resize(op_call *call, const resizing *how, const clops_tensor *source,
                    const clops_tensor *resized);

/* Not for the cubic filter. */
clops_status resize_backward(op_call *call, const resizing *how, const clops_tensor *grad_resized,
                             const clops_tensor *grad_source);

typedef struct grid_sampling {
  filter filter;
  enum grid_padding padding;
  bool align_corners;
  const clops_tensor *input, *grid; /* The grid is [batch, height, width, 2]. */
} grid_sampling;

clops_status grid_sample(op_call *call, const grid_sampling *how, const clops_tensor *out);

/* `grad_input` may be NULL. It is added up atomically, unless the call is deterministic. */
clops_status grid_sample_backward(op_call *call, const grid_sampling *how,
                                  const clops_tensor *grad_output, const clops_tensor *grad_input,
                                  const clops_tensor *grad_grid);

/* Windows along one axis, at least one of which fits. */
typedef struct sliding {
  int64_t count, taps, stride, dilation, padding;
} sliding;

/* `patches` is an image with a row for each tap and a column for each window. */
clops_status unfold_image(op_call *call, const sliding *axes, const clops_tensor *image,
                          const clops_tensor *patches);

/* Its transpose, which adds up what overlaps. */
clops_status fold_patches(op_call *call, const sliding *axes, const clops_tensor *patches,
                          const clops_tensor *image);

#endif
