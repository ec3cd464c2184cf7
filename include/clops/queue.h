/*
 * Queues, whose work may overlap, and events, which order it. Each thread's calls on a context go
 * to that thread's current queue. A program that makes no queue has only the default one.
 */
#ifndef CLOPS_QUEUE_H
#define CLOPS_QUEUE_H

#include <clops/context.h>

/** Runs its work in order. Several threads may use one queue at once. */
typedef struct clops_queue clops_queue;

/** A point in a queue's work. */
typedef struct clops_event clops_event;

/** Makes a queue. A context can have 63 at a time, beside its default queue. */
CLOPS_API clops_status clops_queue_create(clops_context *context, clops_queue **queue);

/**
 * Waits for a queue's work, and lets go of it. Threads that have it as their current queue return
 * to the default one, and must not be in a call meanwhile. NULL and a default queue are ignored.
 */
CLOPS_API void clops_queue_release(clops_queue *queue);

/** The current queue of a thread that has chosen none. Valid as long as the context. */
CLOPS_API clops_queue *clops_context_default_queue(clops_context *context);

/** This thread's current queue, borrowed. */
CLOPS_API clops_queue *clops_context_current_queue(clops_context *context);

/** Sends this thread's later calls and transfers on the queue's context to it. */
CLOPS_API clops_status clops_queue_make_current(clops_queue *queue);

/** Waits for the work of this queue alone, and reports a bad index as clops_synchronize does. */
CLOPS_API clops_status clops_queue_synchronize(clops_queue *queue);

/**
 * Tells, without waiting, whether all the library's work in the queue is done. Unless a wait has
 * shown that, the first query after the work may still say no.
 */
CLOPS_API clops_status clops_queue_query(clops_queue *queue, bool *is_done);

/** Makes an event that is done when all that the queue holds now is. The caller releases it. */
CLOPS_API clops_status clops_queue_record(clops_queue *queue, clops_event **event);

/** Holds the queue's later work back until an event of its context is done. Returns at once. */
CLOPS_API clops_status clops_queue_wait(clops_queue *queue, const clops_event *event);

/** Waits until the event is done, and reports a bad index as clops_synchronize does. */
CLOPS_API clops_status clops_event_synchronize(const clops_event *event);

/** Tells whether the event is done, without waiting. */
CLOPS_API clops_status clops_event_query(const clops_event *event, bool *is_done);

/** NULL is allowed, and so is an event that a queue still waits for. */
CLOPS_API void clops_event_release(clops_event *event);

#endif
