/*
 * A context's pinned memory: mapped buffers that the driver has allocated on the host. A block is
 * used again once nobody holds it and its copies have finished. All of these need the lock.
 */
#ifndef RUNTIME_QUEUE_PINNED_H
#define RUNTIME_QUEUE_PINNED_H

#include "runtime/queue/state.h"

enum { STAGING_BYTES = 4 << 20 };

typedef struct pinned_block {
  cl_mem memory;
  char *data;
  size_t capacity;
  int holders;
  bool is_staging; /* If not, its holder is the user. */
  struct pinned_block *next_idle;
  /* The last copy in each queue. The backlog owns these until it has passed `position`. */
  cl_event copies[MOST_QUEUES];
  uint64_t position;
} pinned_block;

/* A block with one holder. It lets go of the lock if it must allocate. */
clops_status pinned_take(clops_context *context, size_t size, pinned_block **block);

/*
 * Room for up to STAGING_BYTES on their way to the device, in a block that gains a holder. NULL if
 * much is on its way already, or there is no memory. It too may let go of the lock.
 */
char *pinned_stage(clops_context *context, size_t size, pinned_block **block);

void pinned_let_go(clops_context *context, pinned_block *block);

/* The user's block that holds these bytes, or NULL. */
pinned_block *pinned_find(const clops_context *context, const void *data, size_t size);

/* Frees the blocks that could be used again. */
void pinned_trim(clops_context *context);

/* For a context whose queues have finished. */
void pinned_close(clops_context *context);

#endif
