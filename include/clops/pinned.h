/*
 * Pinned memory: host memory that the device reaches directly. Copies to and from it are several
 * times as fast as others, and need not make the host wait.
 */
#ifndef CLOPS_PINNED_H
#define CLOPS_PINNED_H

#include <clops/buffer.h>

/** Allocates `size` bytes with undefined contents. The memory keeps its context alive. */
CLOPS_API clops_status clops_pinned_create(clops_context *context, size_t size, void **data);

/** Gives memory back to the context's pool, even if copies on it are queued. NULL is allowed. */
CLOPS_API clops_status clops_pinned_release(clops_context *context, void *data);

/** Whether `data` points into pinned memory of this context. */
CLOPS_API bool clops_is_pinned(clops_context *context, const void *data);

/**
 * Queues a copy from pinned memory, and returns. Change `data` only after you have waited for the
 * copy. With other memory, this is clops_buffer_write.
 */
CLOPS_API clops_status clops_buffer_write_async(clops_buffer *buffer, size_t offset,
                                                const void *data, size_t size);

/**
 * Queues a copy to pinned memory, and returns. Use `data` only after you have waited for the copy.
 * With other memory, this is clops_buffer_read.
 */
CLOPS_API clops_status clops_buffer_read_async(clops_buffer *buffer, size_t offset, void *data,
                                               size_t size);

#endif
