/* A context's device memory. All of these need its lock, or a context that nobody else holds. */
#ifndef RUNTIME_MEMORY_POOL_H
#define RUNTIME_MEMORY_POOL_H

#include <clops/buffer.h>

enum { SIZE_CLASSES = 64 * 8 };

typedef struct buffer_pool {
  clops_buffer *idle[SIZE_CLASSES]; /* In each list, the last to be released comes first. */
  uint64_t clock;                   /* Ticks at each release. */
  uint64_t oldest;                  /* No idle buffer was released before this. */
} buffer_pool;

/* A buffer with room for `size` bytes, which must not exceed the device's largest. */
clops_status pool_take(clops_context *context, size_t size, clops_buffer **buffer);
void pool_put(clops_context *context, clops_buffer *buffer);
void pool_trim(clops_context *context);

/* The state of `do result.status = ...; while (pool_retries(context, &result));`. Starts zeroed. */
typedef struct attempt {
  clops_status status;
  bool is_second;
} attempt;

/*
 * After a first lack of memory, frees all that it can and asks for another attempt. Many drivers
 * allocate a buffer only at its first use, so launches and writes need this as much as creation.
 */
bool pool_retries(clops_context *context, attempt *last);

#endif
