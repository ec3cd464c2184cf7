/* The harness's own program, and what cases that share a context must share. Thread safe. */
#ifndef CHECK_HARNESS_H
#define CHECK_HARNESS_H

#include "cases/case.h"

typedef struct harness harness;

/* Borrows the context. The kernels are built when they are first needed. */
harness *harness_create(clops_context *context);
void harness_free(harness *tools);

clops_context *harness_context(const harness *tools);

typedef enum harness_kernel {
  KERNEL_GENERATE,
  KERNEL_FILL,
  KERNEL_SCAN,
  KERNEL_GATHER,
  KERNEL_COPY_PROBE,
  KERNEL_FMA_PROBE,
  KERNEL_WIDE_FMA_PROBE,
  HARNESS_KERNEL_COUNT
} harness_kernel;

typedef struct harness_argument {
  const void *value;
  size_t size;
} harness_argument;

#define BY_VALUE(variable)                                                                         \
  { &(variable), sizeof(variable) }
#define BY_BUFFER(buffer)                                                                          \
  { &(struct _cl_mem *){clops_buffer_memory(buffer)}, sizeof(void *) }

/* What cl_event points to. NOLINTNEXTLINE(bugprone-reserved-identifier) */
struct _cl_event;

/* Queues at least `items` work-items. A zeroed argument ends the list; `event` may be NULL. */
bool harness_launch(harness *tools, harness_kernel kernel, uint64_t items,
                    const harness_argument *arguments, struct _cl_event **event, problem *why);

/* Queues a write without waiting, so `data` must live until the next harness_read. */
bool harness_write(harness *tools, clops_buffer *buffer, size_t offset, const void *data,
                   size_t size, problem *why);

/* clops_buffer_read from offset 0, which also notes an index error. */
clops_status harness_read(harness *tools, clops_buffer *buffer, void *data, size_t size);

/*
 * An index error surfaces in whichever thread waits next. So a case during which this count rises
 * may or may not be the cause, and must run again alone.
 */
uint64_t harness_index_errors(harness *tools);
void harness_note_status(harness *tools, clops_status status);

/* Waits in turn until the device has room for `bytes` more. UINT64_MAX waits to be alone. */
void harness_enter(harness *tools, uint64_t bytes);
void harness_leave(harness *tools, uint64_t bytes);

#endif
