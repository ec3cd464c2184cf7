/* The order of dimensions in memory: making, inferring and merging it. Declared in layout.h. */
#include "core/layout.h"

clops_tensor layout_ordered(clops_dtype dtype, clops_ints shape, const int *order) {
  clops_tensor layout = {.dtype = dtype, .rank = (int32_t)shape.count};
  int64_t stride = 1;
  for (int i = 0; i < layout.rank; i++) {
    int dim = order[i];
    layout.shape[dim] = shape.data[dim];
    layout.stride[dim] = stride;
    if (!multiply_add_fits(stride, larger(shape.data[dim], 1), 0, &stride))
      stride = INT64_MAX;
  }
  return layout;
}

static void row_major_order(int rank, int *order) {
  for (int i = 0; i < rank; i++)
    order[i] = rank - 1 - i;
}

/* For rank 4: channels, width, height, batch. */
static void channels_last_order(int rank, int *order) {
  order[0] = 1;
  for (int i = 1; i < rank - 1; i++)
    order[i] = rank - i;
  order[rank - 1] = 0;
}

clops_tensor layout_in_format(clops_dtype dtype, clops_ints shape, clops_memory_format format) {
  int order[CLOPS_MAX_RANK] = {0};
  if (format == CLOPS_CHANNELS_LAST || format == CLOPS_CHANNELS_LAST_3D)
    channels_last_order((int)shape.count, order);
  else
    row_major_order((int)shape.count, order);
  return layout_ordered(dtype, shape, order);
}

clops_tensor layout_contiguous(clops_dtype dtype, clops_ints shape) {
  return layout_in_format(dtype, shape, CLOPS_CONTIGUOUS_FORMAT);
}

clops_status layout_from_sizes(const char *name, clops_dtype dtype, clops_ints shape,
                               clops_tensor *layout) {
  REQUIRE(shape.data || shape.count == 0, "%s is a list without data", name);
  REQUIRE(shape.count <= CLOPS_MAX_RANK, "%s has %zu dimensions, and the limit is %d", name,
          shape.count, CLOPS_MAX_RANK);
  *layout = layout_contiguous(dtype, shape);
  return layout_check(name, layout);
}

clops_status layout_from_strides(clops_dtype dtype, clops_ints size, clops_ints stride,
                                 clops_tensor *layout) {
  TRY(layout_from_sizes("size", dtype, size, layout));
  REQUIRE(stride.count == size.count, "stride is %s, but must be as long as size, %s",
          INTS_TEXT(stride.data, stride.count), SHAPE_TEXT(layout));
  for (int dim = 0; dim < layout->rank; dim++)
    layout->stride[dim] = stride.data[dim];
  return layout_check("the result", layout);
}

clops_tensor layout_like(clops_dtype dtype, const clops_tensor *tensor) {
  if (is_dense(tensor)) {
    clops_tensor layout = *tensor;
    layout.buffer = NULL;
    layout.offset = 0;
    layout.dtype = dtype;
    return layout;
  }
  int order[CLOPS_MAX_RANK];
  order_dimensions(tensor, 1, order);
  return layout_ordered(dtype, shape_of(tensor), order);
}

clops_memory_format suggested_format(const clops_tensor *tensor) {
  if ((tensor->rank != 4 && tensor->rank != 5) || tensor->stride[1] == 0)
    return CLOPS_CONTIGUOUS_FORMAT;
  int order[CLOPS_MAX_RANK];
  channels_last_order(tensor->rank, order);
  int64_t least = 0;
  for (int i = 0; i < tensor->rank; i++) {
    int dim = order[i];
    bool ambiguous = dim == 0 && least == tensor->stride[1]; /* Such as [N, 1, 1, 1]. */
    if (tensor->shape[dim] == 0 || tensor->stride[dim] < least || ambiguous)
      return CLOPS_CONTIGUOUS_FORMAT;
    least = tensor->stride[dim] * tensor->shape[dim];
  }
  return tensor->rank == 4 ? CLOPS_CHANNELS_LAST : CLOPS_CHANNELS_LAST_3D;
}

/* Positive if dimension a is the slower, negative if b is, 0 if no tensor tells. */
static int compare_dimensions(const clops_tensor *tensors, size_t count, int a, int b) {
  for (const clops_tensor *tensor = tensors; tensor < tensors + count; tensor++) {
    if (tensor->stride[a] == 0 || tensor->stride[b] == 0)
      continue;
    if (tensor->stride[a] != tensor->stride[b])
      return tensor->stride[a] > tensor->stride[b] ? 1 : -1;
    if (tensor->shape[a] > tensor->shape[b])
      return 1;
  }
  return 0;
}

void order_dimensions(const clops_tensor *tensors, size_t count, int *order) {
  row_major_order(tensors->rank, order);
  /* An insertion sort that steps over undecided pairs, so that they keep their places. */
  for (int i = 1; i < tensors->rank; i++)
    for (int moving = i, before = i - 1; before >= 0; before--) {
      int comparison = compare_dimensions(tensors, count, order[before], order[moving]);
      if (comparison < 0)
        break;
      if (comparison > 0) {
        int dim = order[before];
        order[before] = order[moving];
        order[moving] = dim;
        moving = before;
      }
    }
}

static bool continues(const clops_tensor *tensors, size_t count, int outer, int inner) {
  for (const clops_tensor *tensor = tensors; tensor < tensors + count; tensor++)
    if (tensor->stride[outer] != tensor->stride[inner] * tensor->shape[inner])
      return false;
  return true;
}

void merge_dimensions(clops_tensor *tensors, size_t count) {
  int rank = 0, old_rank = tensors->rank;
  for (int dim = 0; dim < old_rank; dim++) {
    int64_t size = tensors->shape[dim];
    if (size == 1)
      continue;
    if (rank > 0 && continues(tensors, count, rank - 1, dim))
      size *= tensors->shape[--rank];
    for (size_t i = 0; i < count; i++) {
      tensors[i].shape[rank] = size;
      tensors[i].stride[rank] = tensors[i].stride[dim];
    }
    rank++;
  }
  for (size_t i = 0; i < count; i++) {
    tensors[i].rank = rank > 0 ? rank : 1;
    if (rank == 0)
      tensors[i].shape[0] = tensors[i].stride[0] = 1;
  }
}
