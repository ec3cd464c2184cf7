/*
 * What is known of the order between a context's queues, which go by their numbers here. Time
 * ticks whenever a queue is given work or a buffer is released. The question is mostly whether a
 * buffer's former users can still be at work.
 */
#ifndef RUNTIME_MEMORY_TIMELINE_H
#define RUNTIME_MEMORY_TIMELINE_H

#include <stdint.h>

enum { MOST_QUEUES = 64 };

typedef uint64_t queue_set;
#define ONLY_QUEUE(index) ((queue_set)1 << (index))
#define ALL_QUEUES (~(queue_set)0)

typedef struct timeline {
  uint64_t now;
  /* The work that a queue was given before this time has finished. */
  uint64_t finished[MOST_QUEUES];
  /* Whatever the first queue is given runs after what the second was given before this time. */
  uint64_t follows[MOST_QUEUES][MOST_QUEUES];
} timeline;

/* Raises an entry of either table. */
static inline void timeline_advance(uint64_t *entry, uint64_t time) {
  *entry = time > *entry ? time : *entry;
}

/* Those `users` of a buffer, released at `time`, whose work may overlap new work of `queue`. */
static inline queue_set timeline_unordered(const timeline *order, queue_set users, uint64_t time,
                                           int queue) {
  users &= ~ONLY_QUEUE(queue);
  for (int other = 0; other < MOST_QUEUES && users >> other; other++)
    if (order->finished[other] > time || order->follows[queue][other] > time)
      users &= ~ONLY_QUEUE(other);
  return users;
}

#endif
