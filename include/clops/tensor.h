/* Tensors: strided views of buffers. */
#ifndef CLOPS_TENSOR_H
#define CLOPS_TENSOR_H

#include <clops/buffer.h>
#include <clops/value.h>

#include <stdio.h>

#define CLOPS_MAX_RANK 8

/**
 * A plain value, which may be copied or filled in by hand. Element (i, j, ...) lies at
 * offset + i * stride[0] + j * stride[1] + ... elements into the buffer. Nothing is negative.
 *
 * A zeroed tensor is an empty slot. A tensor that the library puts into a slot holds one reference
 * to its buffer: give it back with clops_tensor_release, or leave that to a scope (scope.h).
 * Copies of the struct hold none.
 */
typedef struct clops_tensor {
  clops_buffer
      *buffer; /**< May be NULL if there are no elements, or in a call without a context. */
  int64_t offset;
  clops_dtype dtype;
  int32_t rank;
  int64_t shape[CLOPS_MAX_RANK];
  int64_t stride[CLOPS_MAX_RANK];
} clops_tensor;

/**
 * Allocates a row-major tensor with undefined contents. With a NULL context it gets no buffer, and
 * serves to ask operators for their result shapes.
 */
CLOPS_API clops_status clops_tensor_create(clops_context *context, clops_dtype dtype,
                                           clops_ints shape, clops_tensor *tensor);

/** Likewise, with the given strides and a buffer that just holds them. */
CLOPS_API clops_status clops_tensor_create_strided(clops_context *context, clops_dtype dtype,
                                                   clops_ints shape, clops_ints stride,
                                                   clops_tensor *tensor);

/** Drops the tensor's reference and leaves an empty slot. NULL and empty slots are allowed. */
CLOPS_API void clops_tensor_release(clops_tensor *tensor);

/** The number of elements: 0 for NULL, an empty slot or an invalid shape. */
CLOPS_API int64_t clops_tensor_count(const clops_tensor *tensor);

/**
 * Fills a tensor of any strides from `data`: its elements, in its dtype, in row-major order.
 * `size` must be their size in bytes. `data` is free again on return.
 */
CLOPS_API clops_status clops_tensor_upload(const clops_tensor *tensor, const void *data,
                                           size_t size);

/** Waits for the current queue, and does the reverse of clops_tensor_upload. */
CLOPS_API clops_status clops_tensor_download(const clops_tensor *tensor, void *data, size_t size);

/**
 * Waits for the current queue, and writes the dtype, the shape and the elements to `stream`. Of a
 * tensor with over 1,000 elements it shows the first and last 3 along each dimension.
 */
CLOPS_API clops_status clops_tensor_print(const clops_tensor *tensor, FILE *stream);

#endif
