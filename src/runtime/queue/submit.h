/* The one way by which work reaches the device, ours and CLBlast's alike. */
#ifndef RUNTIME_QUEUE_SUBMIT_H
#define RUNTIME_QUEUE_SUBMIT_H

#include "runtime/queue/state.h"

typedef struct command {
  const char *op, *kernel; /* String constants, for the profile. */
  clops_buffer *const *buffers;
  int buffer_count;
  bool may_fault; /* Then `enqueue` gets a fault slot's memory. */
  bool may_build; /* Then it runs without the context's lock, and must not need a slot. */
  /* It runs again after a lack of memory. `event` is NULL unless one is wanted. */
  clops_status (*enqueue)(void *job, cl_command_queue queue, cl_mem fault, cl_event *event);
  void *job;
} command;

/* Puts work into this thread's current queue: paced, ordered, counted and profiled. */
clops_status submit(clops_context *context, const command *work);

#endif
