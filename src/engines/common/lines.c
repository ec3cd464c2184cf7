/* Viewing a tensor as lines, and passing them to a kernel. */
#include "engines/common/lines.h"

lines lines_along(const clops_tensor *tensor, int dim) {
  lines all = {*tensor, 1, 0};
  if (tensor->rank > 0) {
    all.length = tensor->shape[dim];
    all.stride = tensor->stride[dim];
    all.starts.shape[dim] = 1;
  }
  merge_dimensions(&all.starts, 1);
  return all;
}

void pass_lines(launch *kernel, const char *rank_name, const lines *all) {
  define_number(kernel, rank_name, all->starts.rank);
  launch_index_reaches(kernel, element_count(&all->starts) * all->length);
  launch_index_reaches(kernel, element_span(&all->starts) + (all->length - 1) * all->stride);
  pass_tensor(kernel, &all->starts);
  pass_walk(kernel, &all->starts);
  pass_long(kernel, all->stride);
}
