/* Work on all the host's cores, or on as many threads as CLOPS_THREADS says. */
#ifndef CHECK_WORKERS_H
#define CHECK_WORKERS_H

#include <stddef.h>

typedef void worker_task(size_t item, void *user);

/* Runs `task` once for each item, which are begun in order, and returns when all are done. */
void run_on_all_cores(size_t item_count, worker_task *task, void *user);

/* $CLOPS_THREADS, else the number of cores. */
size_t thread_count(void);

#endif
