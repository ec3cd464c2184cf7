/*
 * Batches of matrices whose rows and columns may each be several dimensions of a tensor. So the
 * windows of a convolution are a matrix, with no copy.
 */
#ifndef ENGINES_TILE_MATRICES_H
#define ENGINES_TILE_MATRICES_H

#include "runtime/call/launch.h"
#include "tile/layout.h"

/* Fastest first. Zeroed, it has the length 1. Strides may be negative. */
typedef struct nested_axis {
  int rank;
  int64_t size[AXIS_MODES], stride[AXIS_MODES];
} nested_axis;

typedef struct matrices {
  clops_buffer *buffer;
  int64_t offset;
  clops_dtype dtype;
  int64_t batch, batch_stride;
  nested_axis rows, columns;
  /* Only TMA can read a factor that has one of these two. */
  int64_t plane_stride;         /* It is f32, as planes of bf16 for its terms. */
  const image_windows *windows; /* Its axes give only their lengths, and which holds the places. */
} matrices;

/* Adds a slower dimension as a mode, for which there must be room unless it continues the last. */
void add_mode(nested_axis *along, int64_t size, int64_t stride);

int64_t axis_length(const nested_axis *along);

/* Of a tensor of rank 3. */
matrices matrices_of(const clops_tensor *tensor);

matrices matrices_transposed(matrices given);

/*
 * The greatest power of two up to `limit` such that the rows can be accessed in aligned vectors of
 * that many columns. If `ragged`, the last vector of a row may be cut short.
 */
int row_vector(const matrices *given, int limit, bool ragged);

/* Whether a factor is best read along its columns. */
bool has_long_rows(const matrices *given);

matrix_layout layout_for_kernels(const matrices *given);

/* Of a tensor of rank 3, or of an empty slot. Rows or columns of size 1 get 0. */
static inline matrix_strides plain_strides(const clops_tensor *tensor) {
  return (matrix_strides){tensor->stride[0], tensor->shape[1] > 1 ? tensor->stride[1] : 0,
                          tensor->shape[2] > 1 ? tensor->stride[2] : 0};
}

/* For INPUT or OUTPUT. */
void pass_matrices(launch *kernel, const matrices *given);

#endif
