/* Waiting for queues. Unlike the public waits, these leave a bad index to the user's next one. */
#ifndef RUNTIME_QUEUE_WAITING_H
#define RUNTIME_QUEUE_WAITING_H

#include "runtime/queue/state.h"

clops_status queue_finish(const clops_queue *queue);

/* Tells the pool that the host has seen the end of what the queue was given before `time`. */
void queue_has_finished(const clops_queue *queue, uint64_t time);

/* Comes before each command. Needs the lock, and lets go of it if the queue is too far behind. */
clops_status queue_keep_pace(clops_queue *queue);

/* Finds out, without waiting, how far the queue has come since the last poll. Needs the lock. */
clops_status queue_poll(clops_queue *queue);

/* Frees idle memory, and waits until the driver has let go of it. Needs the lock. */
clops_status queues_make_room(clops_context *context, uint64_t released_before);

/* The state of `do result.status = ...; while (attempt_again(context, &result));`. Starts zeroed.
 */
typedef struct attempt {
  clops_status status;
  bool holds_lock, is_second;
} attempt;

bool attempt_after_making_room(clops_context *context, attempt *last);

/*
 * After a first lack of memory, frees all that it can and asks for another attempt. Many drivers
 * allocate a buffer only at its first use, so launches and writes need this as much as creation.
 */
static inline bool attempt_again(clops_context *context, attempt *last) {
  return last->status == CLOPS_ERROR_OUT_OF_MEMORY && attempt_after_making_room(context, last);
}

#endif
