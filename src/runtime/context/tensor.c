/* Tensors together with their buffers. */
#include "runtime/context/tensor.h"

#include "core/layout.h"
#include "core/overlap.h"
#include "runtime/context/scope.h"
#include "runtime/queue/recorder.h"
#include "runtime/queue/state.h"

static size_t bytes_reached(const clops_tensor *tensor) {
  int64_t span = element_span(tensor);
  return span ? (size_t)(tensor->offset + span) * clops_dtype_size(tensor->dtype) : 0;
}

clops_status tensor_allocate(clops_context *context, const clops_tensor *layout,
                             clops_tensor *tensor) {
  clops_tensor result = *layout;
  result.buffer = NULL;
  result.offset = 0;
  if (context)
    TRY(clops_buffer_create(context, bytes_reached(&result), &result.buffer));
  *tensor = result;
  return CLOPS_OK;
}

clops_status tensor_check(const clops_context *context, const char *name,
                          const clops_tensor *tensor) {
  TRY(layout_check(name, tensor));
  if (!context)
    return CLOPS_OK;
  size_t reached = bytes_reached(tensor);
  REQUIRE(tensor->buffer || reached == 0, "%s has elements but no buffer", name);
  REQUIRE(!tensor->buffer || tensor->buffer->context == context,
          "%s has a buffer of another context", name);
  REQUIRE(reached <= clops_buffer_size(tensor->buffer),
          "%s (shape %s, strides %s, offset %" PRId64 ") reaches byte %zu of a buffer of %zu", name,
          SHAPE_TEXT(tensor), STRIDE_TEXT(tensor), tensor->offset, reached,
          clops_buffer_size(tensor->buffer));
  return tensor->buffer && !tensor->buffer->memory ? check_has_memory(name, tensor->buffer)
                                                   : CLOPS_OK;
}

clops_context *tensor_context(const clops_tensor *tensor) {
  return tensor->buffer ? tensor->buffer->context : NULL;
}

bool tensors_share_storage(const clops_tensor *a, const clops_tensor *b) {
  return a->buffer && b->buffer && a->buffer->storage == b->buffer->storage;
}

/* Drivers align a sub-buffer to more than any element. */
int64_t offset_in_storage(const clops_tensor *tensor) {
  size_t origin = tensor->buffer->origin;
  return tensor->offset + (origin ? (int64_t)origin / dtype_size(tensor->dtype) : 0);
}

bool tensors_overlap(const clops_tensor *a, const clops_tensor *b, bool may_coincide) {
  clops_tensor first = *a, second = *b;
  first.offset = offset_in_storage(a);
  second.offset = offset_in_storage(b);
  return !(may_coincide && views_coincide(&first, &second)) && views_overlap(&first, &second);
}

static clops_status create(clops_context *context, clops_dtype dtype, clops_ints shape,
                           const clops_ints *stride, clops_tensor *tensor) {
  clops_tensor layout;
  REQUIRE(tensor, "the slot for the new tensor is NULL");
  TRY(layout_from_sizes("the new tensor", dtype, shape, &layout));
  if (stride) {
    REQUIRE(stride->count == shape.count && (stride->data || stride->count == 0),
            "%zu sizes need as many strides, not %zu", shape.count,
            stride->data ? stride->count : 0);
    for (size_t dim = 0; dim < stride->count; dim++)
      layout.stride[dim] = stride->data[dim];
    TRY(layout_check("the new tensor", &layout));
  }
  TRY(tensor_allocate(context, &layout, tensor));
  return scope_adopt(tensor);
}

clops_status clops_tensor_create(clops_context *context, clops_dtype dtype, clops_ints shape,
                                 clops_tensor *tensor) {
  return IN_SCOPE(create(context, dtype, shape, NULL, tensor));
}

clops_status clops_tensor_create_strided(clops_context *context, clops_dtype dtype,
                                         clops_ints shape, clops_ints stride,
                                         clops_tensor *tensor) {
  return IN_SCOPE(create(context, dtype, shape, &stride, tensor));
}

void clops_tensor_release(clops_tensor *tensor) {
  if (!tensor)
    return;
  if (scope_disown(tensor))
    clops_buffer_release(tensor->buffer);
  *tensor = (clops_tensor){0};
}
