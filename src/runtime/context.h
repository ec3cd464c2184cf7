/* The inside of a context, which the files of src/runtime share. */
#ifndef RUNTIME_CONTEXT_H
#define RUNTIME_CONTEXT_H

#include "runtime/compile/programs.h"
#include "runtime/device/device.h"
#include "runtime/device/driver.h"
#include "runtime/memory/pool.h"

#include <clops/clops.h>

#include <stdatomic.h>

enum { MOST_VERDICTS = 8 };

struct clops_buffer {
  clops_context *context; /* Holds a reference, except while the buffer is idle. */
  cl_mem memory;
  size_t size;
  size_t capacity; /* 0 if the memory is the caller's. */
  atomic_int references;
  clops_buffer *next_idle;
  uint64_t idle_since;
};

typedef struct profiled_launch {
  const char *op, *kernel;
  cl_event event;
} profiled_launch;

typedef struct verdict {
  const struct fast_path *path;
  bool is_presumed;   /* For precompiling, which runs no self-test. */
  char refusal[1024]; /* Empty if the path passed. */
} verdict;

struct clops_context {
  /* These never change. */
  device device;
  cl_device_id cl_device;
  cl_context cl;
  cl_command_queue queue;
  bool can_profile;
  struct tuning_state *tuning;
  cl_mem fault; /* Where kernels report a bad index. */

  atomic_int references;
  atomic_bool is_deterministic;
  program_table programs;

  /* Guards all that follows, and kernels' arguments. Nothing is built while it is held. */
  os_mutex lock;
  clops_statistics statistics;
  buffer_pool pool;
  cl_event milestone; /* See context_keep_pace. */
  uint64_t launches_at_milestone;
  verdict verdicts[MOST_VERDICTS];
  bool may_have_faulted, used_clblast;
  uint64_t seed, random_calls;
  struct profile {
    bool recording;
    profiled_launch *launches;
    size_t count, capacity;
  } profile;
};

/* Reports a bad index, if a finished kernel met one. Takes the lock. */
clops_status context_collect_fault(clops_context *context);

/* pool_retries, for a caller that does not hold the lock. */
bool context_retries(clops_context *context, attempt *last);

/* Keeps the queue from growing without end. Needs the lock, and lets go of it while it waits. */
clops_status context_keep_pace(clops_context *context);

/* Needs the lock, or a context that nobody else holds. */
void profile_free(struct profile *profile);

/* Makes room for one more launch while recording, else gives NULL. Needs the lock. */
clops_status profile_reserve(clops_context *context, profiled_launch **entry);

#endif
