/* The pool of pinned memory. Pinning costs far more than a copy, so blocks are kept. */
#include "runtime/queue/pinned.h"

#include "core/integers.h"
#include "runtime/queue/backlog.h"
#include "runtime/queue/queue.h"

#include <stdlib.h>
#include <string.h>

enum { PAGE_BYTES = 4096, STAGING_ALIGNMENT = 64, MOST_STAGING_BLOCKS = 16 };

/* Idle memory beyond this, and beyond what is held, is freed before more is pinned. */
enum { SPARE_BYTES = 256 << 20 };

/* The number of blocks that begin at or below this address. */
static size_t place_of(const struct pinned_pool *pool, const void *data) {
  size_t low = 0, high = pool->count;
  while (low < high) {
    size_t middle = (low + high) / 2;
    if ((uintptr_t)pool->blocks[middle]->data <= (uintptr_t)data)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

pinned_block *pinned_find(const clops_context *context, const void *data, size_t size) {
  size_t place = place_of(&context->pinned, data);
  pinned_block *block = place ? context->pinned.blocks[place - 1] : NULL;
  if (!block || !block->holders || block->is_staging)
    return NULL;
  size_t offset = (uintptr_t)data - (uintptr_t)block->data;
  return offset < block->capacity && size <= block->capacity - offset ? block : NULL;
}

static bool is_ready(const clops_context *context, pinned_block *idle) {
  if (!backlog_has_passed(context, idle->position))
    return false;
  for (int i = 0; i < context->queue_count; i++) {
    bool is_done = !idle->copies[i];
    if (!is_done && (driver_event_is_done(idle->copies[i], &is_done) != CLOPS_OK || !is_done))
      return false;
  }
  return true;
}

static void destroy(cl_command_queue aside, pinned_block *block) {
  for (int i = 0; i < MOST_QUEUES; i++)
    if (block->copies[i])
      clReleaseEvent(block->copies[i]);
  if (block->data) {
    clEnqueueUnmapMemObject(aside, block->memory, block->data, 0, NULL, NULL);
    clFinish(aside);
  }
  if (block->memory)
    clReleaseMemObject(block->memory);
  free(block);
}

void pinned_trim(clops_context *context) {
  struct pinned_pool *pool = &context->pinned;
  for (pinned_block **link = &pool->idle, *block; (block = *link);)
    if (is_ready(context, block)) {
      *link = block->next_idle;
      size_t after = place_of(pool, block->data);
      memmove(pool->blocks + after - 1, pool->blocks + after,
              (pool->count-- - after) * sizeof(pinned_block *));
      pool->idle_bytes -= block->capacity;
      pool->bytes -= block->capacity;
      destroy(context->aside, block);
    } else {
      link = &block->next_idle;
    }
}

void pinned_close(clops_context *context) {
  for (size_t i = 0; i < context->pinned.count; i++)
    destroy(context->aside, context->pinned.blocks[i]);
  free(context->pinned.blocks);
}

static clops_status pin(const clops_context *context, cl_command_queue aside, pinned_block *block) {
  cl_int code = CL_SUCCESS;
  block->memory = clCreateBuffer(context->cl, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR,
                                 block->capacity, NULL, &code);
  TRY(driver_status(code, "clCreateBuffer"));
  block->data = clEnqueueMapBuffer(aside, block->memory, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                   block->capacity, 0, NULL, NULL, &code);
  return driver_status(code, "clEnqueueMapBuffer");
}

static clops_status enter(struct pinned_pool *pool, pinned_block *block) {
  pinned_block **blocks = realloc(pool->blocks, (pool->count + 1) * sizeof(pinned_block *));
  if (!blocks)
    return OUT_OF_HOST_MEMORY();
  pool->blocks = blocks;
  size_t place = place_of(pool, block->data);
  memmove(blocks + place + 1, blocks + place, (pool->count++ - place) * sizeof(pinned_block *));
  blocks[place] = block;
  pool->bytes += block->capacity;
  return CLOPS_OK;
}

static clops_status allocate(clops_context *context, size_t capacity, pinned_block **made) {
  struct pinned_pool *pool = &context->pinned;
  if (pool->idle_bytes > pool->bytes - pool->idle_bytes + SPARE_BYTES)
    pinned_trim(context);
  cl_command_queue aside = NULL;
  TRY(queue_aside(context, &aside));
  pinned_block *block = calloc(1, sizeof *block);
  if (!block)
    return OUT_OF_HOST_MEMORY();
  block->capacity = capacity;
  block->holders = 1;
  os_unlock(&context->lock);
  clops_status status = pin(context, aside, block);
  os_lock(&context->lock);
  if (status == CLOPS_OK)
    status = enter(pool, block);
  if (status == CLOPS_OK)
    *made = block;
  else
    destroy(aside, block);
  return status;
}

static pinned_block *reuse(clops_context *context, size_t capacity) {
  for (pinned_block **link = &context->pinned.idle, *block; (block = *link);
       link = &block->next_idle)
    if (block->capacity >= capacity && block->capacity / 2 < capacity && is_ready(context, block)) {
      *link = block->next_idle;
      context->pinned.idle_bytes -= block->capacity;
      block->holders = 1;
      block->is_staging = false;
      return block;
    }
  return NULL;
}

clops_status pinned_take(clops_context *context, size_t size, pinned_block **block) {
  int64_t step = larger(power_of_two_below((int64_t)size) / 8, PAGE_BYTES);
  size_t capacity = (size_t)smaller(round_up(larger((int64_t)size, 1), step),
                                    (int64_t)context->device.info.max_buffer);
  *block = reuse(context, capacity);
  if (*block)
    return CLOPS_OK;
  clops_status status = allocate(context, capacity, block);
  if (status != CLOPS_ERROR_OUT_OF_MEMORY)
    return status;
  pinned_trim(context);
  return allocate(context, capacity, block);
}

void pinned_let_go(clops_context *context, pinned_block *block) {
  if (--block->holders > 0)
    return;
  block->next_idle = context->pinned.idle;
  context->pinned.idle = block;
  context->pinned.idle_bytes += block->capacity;
}

static pinned_block *take_for_staging(clops_context *context) {
  pinned_block *block = reuse(context, STAGING_BYTES);
  int busy = 0;
  for (const pinned_block *idle = context->pinned.idle; idle; idle = idle->next_idle)
    busy += idle->is_staging;
  if (!block && busy < MOST_STAGING_BLOCKS - 1)
    allocate(context, STAGING_BYTES, &block);
  return block;
}

/* Uploads fill one block from front to back, so that small ones need no block each. */
char *pinned_stage(clops_context *context, size_t size, pinned_block **block) {
  struct pinned_pool *pool = &context->pinned;
  if (!pool->staging || size > STAGING_BYTES - pool->staged_bytes) {
    pinned_block *next = take_for_staging(context);
    if (!next)
      return NULL;
    if (pool->staging)
      pinned_let_go(context, pool->staging);
    next->is_staging = true;
    pool->staging = next;
    pool->staged_bytes = 0;
  }
  *block = pool->staging;
  pool->staging->holders++;
  char *room = pool->staging->data + pool->staged_bytes;
  pool->staged_bytes += (size_t)round_up((int64_t)size, STAGING_ALIGNMENT);
  return room;
}
