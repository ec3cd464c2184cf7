/* Nesting a tensor's dimensions as rows and columns. */
#include "engines/tile/matrices.h"

#include <stdlib.h>

void add_mode(nested_axis *along, int64_t size, int64_t stride) {
  if (size == 1)
    return;
  int last = along->rank - 1;
  if (last >= 0 && stride == along->size[last] * along->stride[last]) {
    along->size[last] *= size;
    return;
  }
  along->size[along->rank] = size;
  along->stride[along->rank++] = stride;
}

int64_t axis_length(const nested_axis *along) {
  int64_t length = 1;
  for (int i = 0; i < along->rank; i++)
    length *= along->size[i];
  return length;
}

matrices matrices_of(const clops_tensor *tensor) {
  matrices result = {.buffer = tensor->buffer,
                     .offset = tensor->offset,
                     .dtype = tensor->dtype,
                     .batch = tensor->shape[0],
                     .batch_stride = tensor->stride[0]};
  add_mode(&result.rows, tensor->shape[1], tensor->stride[1]);
  add_mode(&result.columns, tensor->shape[2], tensor->stride[2]);
  return result;
}

matrices matrices_transposed(matrices given) {
  nested_axis rows = given.rows;
  given.rows = given.columns;
  given.columns = rows;
  return given;
}

int row_vector(const matrices *given, int limit, bool ragged) {
  const nested_axis *columns = &given->columns;
  if (columns->rank > 0 && columns->stride[0] != 1)
    return 1;
  int64_t all = given->offset | (given->batch > 1 ? given->batch_stride : 0);
  if (!ragged || columns->rank > 1)
    all |= columns->rank > 0 ? columns->size[0] : 1;
  for (int i = 1; i < columns->rank; i++)
    all |= columns->stride[i];
  for (int i = 0; i < given->rows.rank; i++)
    all |= given->rows.stride[i];
  return (int)power_of_two_in(all, limit);
}

bool has_long_rows(const matrices *given) {
  if (given->columns.rank == 0)
    return given->rows.stride[0] != 1;
  if (given->rows.rank == 0)
    return given->columns.stride[0] == 1;
  return llabs(given->columns.stride[0]) <= llabs(given->rows.stride[0]);
}

static matrix_axis axis_for_kernels(const nested_axis *along) {
  static const divisor endless = {INT64_MAX, 0, 31};
  matrix_axis result = {.stride = along->stride[0]};
  int64_t period = 1;
  for (int i = 0; i < AXIS_MODES - 1; i++) {
    result.periods[i] = endless;
    if (i + 1 < along->rank) {
      period *= along->size[i];
      result.periods[i] = divisor_of(period);
      result.jumps[i] = along->stride[i + 1] - along->size[i] * along->stride[i];
    }
  }
  return result;
}

matrix_layout layout_for_kernels(const matrices *given) {
  return (matrix_layout){given->batch_stride, axis_for_kernels(&given->rows),
                         axis_for_kernels(&given->columns)};
}

static int64_t axis_span(const nested_axis *along) {
  int64_t span = 0;
  for (int i = 0; i < along->rank; i++)
    span += (along->size[i] - 1) * llabs(along->stride[i]);
  return span;
}

void pass_matrices(launch *kernel, const matrices *given) {
  pass_tensor(kernel, &(clops_tensor){.buffer = given->buffer, .offset = given->offset});
  launch_index_reaches(kernel, (given->batch - 1) * given->batch_stride + axis_span(&given->rows) +
                                   axis_span(&given->columns));
  launch_index_reaches(kernel, larger(axis_length(&given->rows), axis_length(&given->columns)));
}
