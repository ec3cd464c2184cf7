/* The one way by which work reaches the device, ours and CLBlast's alike. */
#ifndef RUNTIME_QUEUE_SUBMIT_H
#define RUNTIME_QUEUE_SUBMIT_H

#include "runtime/queue/command.h"
#include "runtime/queue/state.h"

/* Puts a copy of a command into this thread's current queue: paced, ordered, counted, profiled. */
clops_status submit(clops_context *context, const command *work);

/* What another library enqueues. */
typedef struct foreign_work {
  const char *op, *name; /* String constants, for the profile. */
  clops_buffer *const *buffers;
  int buffer_count;
  /*
   * It may build, so it runs without the context's lock. It runs again after a lack of memory.
   * `event` is NULL unless one is wanted.
   */
  clops_status (*enqueue)(void *job, cl_command_queue queue, cl_event *event);
  void *job;
} foreign_work;

clops_status submit_foreign(clops_context *context, const foreign_work *work);

#endif
