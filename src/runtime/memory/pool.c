/*
 * The pool of device memory. A released buffer can be handed out again at once, since whatever
 * still uses it comes earlier in the one in-order queue.
 */
#include "runtime/context.h"

#include <stdio.h>
#include <stdlib.h>

/* Rounds up to one of eight sizes per power of two, which wastes an eighth at most. */
static int size_class(size_t size, size_t *capacity) {
  int shift = 9;
  while (size > (size_t)16 << shift)
    shift++;
  size_t steps = size ? ((size - 1) >> shift) + 1 : 1;
  *capacity = steps << shift;
  return 8 * (shift - 9) + (int)steps;
}

static void free_idle_before(clops_context *context, uint64_t time) {
  for (int i = 0; i < SIZE_CLASSES; i++) {
    clops_buffer **link = &context->pool.idle[i];
    while (*link && (*link)->idle_since >= time)
      link = &(*link)->next_idle;
    while (*link) {
      clops_buffer *buffer = *link;
      *link = buffer->next_idle;
      context->statistics.bytes_pooled -= buffer->capacity;
      clReleaseMemObject(buffer->memory);
      free(buffer);
    }
  }
  context->pool.oldest = time;
}

void pool_trim(clops_context *context) {
  free_idle_before(context, context->pool.clock);
}

/*
 * Changing shapes would fill every size class, so the pool holds at most twice the peak in use,
 * and a sixteenth of the device that spares small programs any churn. It also leaves a quarter of
 * the device alone, since some drivers overcommit and fail only later.
 */
static void make_way(clops_context *context, size_t capacity) {
  const clops_statistics *now = &context->statistics;
  const buffer_pool *pool = &context->pool;
  uint64_t in_use = now->bytes_in_use + capacity, whole = context->device.info.global_memory;
  uint64_t peak = in_use > now->peak_bytes_in_use ? in_use : now->peak_bytes_in_use;
  uint64_t most = 2 * peak + whole / 16 < whole / 4 * 3 ? 2 * peak + whole / 16 : whole / 4 * 3;
  while (now->bytes_pooled > 0 && in_use + now->bytes_pooled > most)
    free_idle_before(context, pool->oldest + (pool->clock - pool->oldest + 3) / 4);
}

bool pool_retries(clops_context *context, attempt *last) {
  if (last->status != CLOPS_ERROR_OUT_OF_MEMORY)
    return false;
  if (last->is_second) {
    char usage[96];
    snprintf(usage, sizeof usage, "the context uses %" PRIu64 " of the device's %" PRIu64 " MiB",
             context->statistics.bytes_in_use >> 20, context->device.info.global_memory >> 20);
    error_add_context(usage);
    return false;
  }
  last->is_second = true;
  pool_trim(context);
  last->status = DRIVER(clFinish, context->queue); /* Queued work holds on to what was freed. */
  return last->status == CLOPS_OK;
}

static clops_status create_memory(clops_context *context, size_t capacity, cl_mem *memory) {
  cl_int code = CL_SUCCESS;
  *memory = clCreateBuffer(context->cl, CL_MEM_READ_WRITE, capacity, NULL, &code);
  if (driver_lacked_memory(code) || code == CL_OUT_OF_RESOURCES)
    return FAILURE(CLOPS_ERROR_OUT_OF_MEMORY,
                   "clCreateBuffer ran out of memory for %zu bytes (OpenCL error %d)", capacity,
                   code);
  return driver_status(code, "clCreateBuffer");
}

static clops_status allocate(clops_context *context, size_t capacity, clops_buffer **buffer) {
  make_way(context, capacity);
  cl_mem memory = NULL;
  attempt creation = {0};
  do
    creation.status = create_memory(context, capacity, &memory);
  while (pool_retries(context, &creation));
  TRY(creation.status);
  *buffer = malloc(sizeof **buffer);
  if (!*buffer) {
    clReleaseMemObject(memory);
    return OUT_OF_HOST_MEMORY();
  }
  **buffer = (clops_buffer){.context = context, .memory = memory, .capacity = capacity};
  context->statistics.device_allocations++;
  return CLOPS_OK;
}

clops_status pool_take(clops_context *context, size_t size, clops_buffer **buffer) {
  clops_statistics *statistics = &context->statistics;
  size_t capacity = 0, most = context->device.info.max_buffer;
  clops_buffer **idle = &context->pool.idle[size_class(size, &capacity)];
  capacity = capacity < most ? capacity : most;
  if (*idle) {
    *buffer = *idle;
    *idle = (*idle)->next_idle;
    statistics->bytes_pooled -= capacity;
  } else {
    TRY(allocate(context, capacity, buffer));
  }
  statistics->bytes_in_use += capacity;
  if (statistics->bytes_in_use > statistics->peak_bytes_in_use)
    statistics->peak_bytes_in_use = statistics->bytes_in_use;
  if (statistics->bytes_in_use + statistics->bytes_pooled > statistics->peak_bytes_held)
    statistics->peak_bytes_held = statistics->bytes_in_use + statistics->bytes_pooled;
  return CLOPS_OK;
}

void pool_put(clops_context *context, clops_buffer *buffer) {
  size_t rounded = 0;
  clops_buffer **idle = &context->pool.idle[size_class(buffer->size, &rounded)];
  buffer->idle_since = context->pool.clock++;
  buffer->next_idle = *idle;
  *idle = buffer;
  context->statistics.bytes_in_use -= buffer->capacity;
  context->statistics.bytes_pooled += buffer->capacity;
}
