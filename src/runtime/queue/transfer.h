/* Copies between the host and a buffer. */
#ifndef RUNTIME_QUEUE_TRANSFER_H
#define RUNTIME_QUEUE_TRANSFER_H

#include <clops/buffer.h>

/* clops_buffer_read of a sound range, which leaves a bad index to the user's next wait. */
clops_status transfer_read(clops_buffer *buffer, size_t offset, void *data, size_t size);

#endif
