/* Gives a tensor a smaller shape, and strides of the same kind as it had. */
#include "cases/resize.h"

/* A dimension of size 1 goes before another of the same stride, since it spans nothing. */
static bool lies_inside(const clops_tensor *layout, int32_t a, int32_t b) {
  return layout->stride[a] != layout->stride[b] ? layout->stride[a] < layout->stride[b]
                                                : layout->shape[a] < layout->shape[b];
}

static void sort_innermost_first(const clops_tensor *layout, int32_t order[CLOPS_MAX_RANK]) {
  for (int32_t d = 0; d < layout->rank; d++) {
    int32_t at = d;
    for (; at > 0 && lies_inside(layout, d, order[at - 1]); at--)
      order[at] = order[at - 1];
    order[at] = d;
  }
}

/* The stride of a dimension round others, which spanned `span` elements and now span `new_span`. */
static uint64_t follow_span(uint64_t stride, uint64_t span, uint64_t new_span) {
  if (stride == span)
    return new_span;
  if (stride == 0 || new_span >= span)
    return stride;
  uint64_t scaled = (uint64_t)((double)stride * (double)new_span / (double)span);
  uint64_t least = stride > span ? new_span + 1 : 1;
  if (scaled < least)
    scaled = least;
  return scaled + (stride - scaled) % ALIGNMENT_CLASSES;
}

void resize_layout(const clops_tensor *original, clops_tensor *resized) {
  int32_t order[CLOPS_MAX_RANK];
  sort_innermost_first(original, order);
  uint64_t span = 1, new_span = 1;
  for (int32_t i = 0; i < original->rank; i++) {
    int32_t d = order[i];
    uint64_t stride = (uint64_t)original->stride[d], size = (uint64_t)original->shape[d];
    uint64_t new_stride = follow_span(stride, span, new_span);
    resized->stride[d] = (int64_t)new_stride;
    if (size > 1 && stride * size > span) {
      span = stride * size;
      new_span = new_stride * (uint64_t)resized->shape[d];
    }
  }
  resized->offset = original->offset < ALIGNMENT_CLASSES
                        ? original->offset
                        : ALIGNMENT_CLASSES + original->offset % ALIGNMENT_CLASSES;
}

bool is_outermost(const clops_tensor *layout, int32_t dimension) {
  for (int32_t d = 0; d < layout->rank; d++)
    if (layout->stride[dimension] > 0 && layout->shape[d] > 1 &&
        layout->stride[d] > layout->stride[dimension])
      return false;
  return true;
}
