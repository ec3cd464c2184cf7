/* Device memory: reference counted, and drawn from the context's pool. */
#ifndef CLOPS_BUFFER_H
#define CLOPS_BUFFER_H

#include <clops/context.h>

typedef struct clops_buffer clops_buffer;

/** Allocates `size` bytes, which may be 0, with undefined contents and one reference. */
CLOPS_API clops_status clops_buffer_create(clops_context *context, size_t size,
                                           clops_buffer **buffer);

/** Adds a reference. NULL is allowed. */
CLOPS_API void clops_buffer_retain(clops_buffer *buffer);

/** Drops a reference. NULL is allowed, and so is a buffer that queued work still uses. */
CLOPS_API void clops_buffer_release(clops_buffer *buffer);

/** Bytes, or 0 for NULL. */
CLOPS_API size_t clops_buffer_size(const clops_buffer *buffer);

/** Copies `size` bytes to `offset`, in the current queue. `data` is free again on return. */
CLOPS_API clops_status clops_buffer_write(clops_buffer *buffer, size_t offset, const void *data,
                                          size_t size);

/** Waits for the current queue, and copies `size` bytes from `offset`. */
CLOPS_API clops_status clops_buffer_read(clops_buffer *buffer, size_t offset, void *data,
                                         size_t size);

#endif
