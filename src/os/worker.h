/*
 * A thread of the library's own, which sleeps until it is called. It takes none of the program's
 * signals, and it stops when the process exits, before a driver that it uses is torn down.
 */
#ifndef OS_WORKER_H
#define OS_WORKER_H

#include "os/thread.h"

#include <stdatomic.h>

typedef struct os_worker {
  void (*work)(void *argument); /* It must return soon once `is_stopped` is set. */
  void *argument;
  atomic_bool is_called, is_stopped;
  os_mutex lock;
  os_condition changed;
  bool is_started;
  os_thread thread;
  long process;
  struct os_worker *next;
} os_worker;

/* `worker` starts zeroed. */
void os_worker_open(os_worker *worker, void (*work)(void *), void *argument);

/*
 * Has `work` begin once more, unless the system refuses a thread. The first call starts it. Calls
 * must not overlap.
 */
void os_worker_call(os_worker *worker);

void os_worker_close(os_worker *worker);

#endif
