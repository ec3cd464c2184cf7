/* Work on all the host's cores. */
#include "check/workers.h"

#include "cases/support.h"
#include "os/thread.h"

#include <stdatomic.h>
#include <stdlib.h>

/* More would only wait for the device, and a container often reports cores that it cannot use. */
enum { MOST_THREADS = 32 };

typedef struct shared_work {
  atomic_size_t next_item;
  size_t item_count;
  worker_task *task;
  void *user;
} shared_work;

static void *take_items(void *argument) {
  shared_work *work = argument;
  for (size_t item = work->next_item++; item < work->item_count; item = work->next_item++)
    work->task(item, work->user);
  return NULL;
}

size_t thread_count(void) {
  const char *setting = getenv("CLOPS_THREADS");
  long count = setting ? strtol(setting, NULL, 10) : 0;
  return count > 0 ? (size_t)count : os_core_count();
}

void run_on_all_cores(size_t item_count, worker_task *task, void *user) {
  shared_work work = {.item_count = item_count, .task = task, .user = user};
  os_thread helpers[MOST_THREADS - 1];
  size_t threads = thread_count(), started = 0;
  while (started < COUNT_OF(helpers) && started + 1 < threads && started + 1 < item_count &&
         os_thread_start(&helpers[started], take_items, &work))
    started++;
  take_items(&work);
  for (size_t i = 0; i < started; i++)
    os_thread_join(helpers[i]);
}
