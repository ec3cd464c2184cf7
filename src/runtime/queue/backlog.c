/* The backlog is a ring of errands. Calls add at one end, and whoever holds `taking` works it off.
 */
#include "runtime/queue/backlog.h"

#include "os/clock.h"
#include "os/worker.h"
#include "runtime/queue/fault_slots.h"
#include "runtime/queue/waiting.h"
#include "runtime/tuning/tuning.h"

#include <stdlib.h>
#include <string.h>

/* A CPU's cores are better spent on its kernels. */
SWITCH_TUNABLE(submit_thread, 1, 0, 0, 1);
/* The microseconds that a thread waits busily before it sleeps. */
SWITCH_TUNABLE(submit_spin, 500, 500, 0, 100000000);
/* The microseconds between flushes. Mesa starts nothing before one, but each costs it a fence. */
SWITCH_TUNABLE(flush_interval, 100, 100, 0, 100000000);

enum { RING_BYTES = 256 << 10 };

typedef struct entry {
  const char *op;
  enqueuer *enqueue;
  cl_command_queue handle; /* The queue's own shares a cache line with what calls write. */
  uint64_t thread, time;   /* Who added it, and when by the pool's clock. */
  int queue, size;
  argument_word job[];
} entry;

enum { LARGEST_ENTRY = sizeof(entry) + sizeof(command) };

/* A position counts the bytes of all entries so far. */
typedef struct backlog {
  clops_context *context;
  bool has_thread;
  /*
   * Not on NVIDIA's driver. A flush from our thread sooner or later wakes one of that driver,
   * which then polls for as long as work comes, and makes each launch take a third longer.
   */
  bool needs_flushes;
  double spin, flush_interval; /* In seconds. */
  atomic_bool is_listening;    /* Whether the thread will see a new entry without being called. */
  os_worker worker;

  char apart_from_callers[OS_CACHE_LINE];
  /* The context's lock guards these. */
  queue_set shared;
  uint64_t known_taken, ends[MOST_QUEUES]; /* The latter is of each queue's last entry. */
  atomic_uint_fast64_t added;

  char apart_from_taker[OS_CACHE_LINE];
  os_mutex taking; /* Guards the rest, and kernels' arguments. */
  atomic_uint_fast64_t taken;
  _Atomic queue_set unflushed;
  _Atomic double next_flush;

  char apart_from_ring[OS_CACHE_LINE];
  argument_word ring[]; /* An entry that begins in the ring may run past its end. */
} backlog;

static entry *entry_at(backlog *log, uint64_t position) {
  return (entry *)((char *)log->ring + position % RING_BYTES);
}

/* One turn of a busy wait that began at `start`. False once it is better to sleep. */
static bool spin(const backlog *log, double start) {
  double waited = seconds_now() - start;
  if (waited < 50e-6)
    os_pause();
  else
    os_yield(); /* The awaited thread may need this very core. */
  return waited < log->spin;
}

static bool is_flush_due(backlog *log) {
  return log->unflushed && seconds_now() >= log->next_flush;
}

/* Up to `take_over`, these need `taking`. A queue that fails to flush fails at its next wait too.
 */
static void flush(backlog *log) {
  queue_set queues = atomic_exchange(&log->unflushed, 0);
  for (int i = 0; log->needs_flushes && i < MOST_QUEUES && queues >> i; i++)
    if (queues & ONLY_QUEUE(i))
      clFlush(log->context->queues[i].cl);
  log->next_flush = seconds_now() + log->flush_interval;
}

static void flush_in_time(backlog *log, int queue) {
  if (!(log->unflushed & ONLY_QUEUE(queue)))
    log->unflushed |= ONLY_QUEUE(queue);
  if (is_flush_due(log))
    flush(log);
}

/* Stops at an entry that the driver refuses, which stays first. */
static clops_status take_all(backlog *log) {
  for (uint64_t position = log->taken, end = log->added; position < end;) {
    const entry *next = entry_at(log, position);
    TRY(next->enqueue(next->job, next->handle, NULL));
    flush_in_time(log, next->queue);
    position += (uint64_t)next->size;
    atomic_store_explicit(&log->taken, position, memory_order_release);
  }
  return CLOPS_OK;
}

/* Deals with refusals, which takes the context's lock too. */
static void empty(backlog *log) {
  uint64_t retried = UINT64_MAX;
  for (clops_status status; (status = take_all(log)) != CLOPS_OK;) {
    const entry *refused = entry_at(log, log->taken);
    if (status == CLOPS_ERROR_OUT_OF_MEMORY && log->taken != retried) {
      retried = log->taken;
      queues_make_room(log->context, refused->time); /* The backlog uses what was freed since. */
      continue;
    }
    error_add_context(refused->op);
    fault_slots_note_loss(log->context, refused->thread, status);
    log->taken += (uint64_t)refused->size;
  }
  log->known_taken = log->taken;
}

/* Returns with `taking` held and the backlog empty. */
static void take_over(backlog *log) {
  if (!os_try_lock(&log->taking))
    for (double start = seconds_now(); !os_try_lock(&log->taking);)
      if (!spin(log, start)) {
        os_lock(&log->taking);
        break;
      }
  empty(log);
}

/* What is left unflushed came soon after a flush. That is the sign that calls come fast. */
static void hand_back(backlog *log) {
  os_unlock(&log->taking);
  if (log->has_thread && log->unflushed && !log->is_listening)
    os_worker_call(&log->worker);
}

/*
 * The thread never blocks on a lock, so an exit can always stop it, and it never holds the
 * context's, so a forked child can still release buffers. It leaves a refusal to the next call.
 */
static void listen(void *argument) {
  backlog *log = argument;
  clops_status status = CLOPS_OK;
  log->is_listening = true;
  double idle_since = seconds_now();
  do
    if ((log->taken != log->added || is_flush_due(log)) && os_try_lock(&log->taking)) {
      status = take_all(log);
      if (is_flush_due(log))
        flush(log);
      os_unlock(&log->taking);
      idle_since = seconds_now();
    }
  while (status == CLOPS_OK && !log->worker.is_stopped && spin(log, idle_since));
  log->is_listening = false;
  if (os_try_lock(&log->taking)) { /* A call may have counted on it a moment ago. */
    take_all(log);
    flush(log);
    os_unlock(&log->taking);
  }
}

clops_status backlog_open(clops_context *context) {
  const device *target = &context->device;
  bool has_thread = tuned_value(target, &tunable_submit_thread);
  backlog *log = context->backlog =
      malloc(sizeof *log + (has_thread ? RING_BYTES + LARGEST_ENTRY : 0));
  if (!log)
    return OUT_OF_HOST_MEMORY();
  *log = (backlog){.context = context,
                   .has_thread = has_thread,
                   .needs_flushes = !target->starts_at_once,
                   .spin = 1e-6 * (double)tuned_value(target, &tunable_submit_spin),
                   .flush_interval = 1e-6 * (double)tuned_value(target, &tunable_flush_interval)};
  os_mutex_init(&log->taking);
  os_worker_open(&log->worker, listen, log);
  return CLOPS_OK;
}

void backlog_close(clops_context *context) {
  backlog *log = context->backlog;
  if (!log)
    return;
  os_worker_close(&log->worker);
  empty(log);
  os_mutex_destroy(&log->taking);
  free(log);
}

static void drain(backlog *log) {
  take_over(log);
  hand_back(log);
}

/* The taker's line is read only when it matters, since it changes with each entry. */
static bool has_taken(backlog *log, uint64_t position) {
  return log->known_taken >= position || (log->known_taken = log->taken) >= position;
}

uint64_t backlog_position(const clops_context *context) {
  return context->backlog->added;
}

bool backlog_has_passed(const clops_context *context, uint64_t position) {
  return has_taken(context->backlog, position);
}

void backlog_drain(clops_context *context, queue_set queues) {
  backlog *log = context->backlog;
  for (int i = 0; i < context->queue_count; i++)
    if (queues & ONLY_QUEUE(i) && !has_taken(log, log->ends[i]))
      drain(log);
}

static void defer(backlog *log, const clops_queue *queue, const errand *work) {
  uint64_t position = log->added;
  size_t size = sizeof(entry) + (size_t)words_for(work->size) * sizeof(argument_word);
  if (position + size > RING_BYTES && !has_taken(log, position + size - RING_BYTES))
    drain(log);
  entry *last = entry_at(log, position);
  *last = (entry){.op = work->op,
                  .enqueue = work->enqueue,
                  .handle = queue->cl,
                  .thread = os_thread_id(),
                  .time = log->context->pool.order.now,
                  .queue = queue->index,
                  .size = (int)size};
  memcpy(last->job, work->job, work->size);
  log->added = log->ends[queue->index] = position + size;
  if (!log->is_listening) /* It may have left before it could see this. */
    drain(log);
}

bool backlog_is_shared(const clops_queue *queue) {
  return queue->context->backlog->shared & ONLY_QUEUE(queue->index);
}

clops_status backlog_add(const clops_queue *queue, const errand *work, cl_event *event) {
  backlog *log = queue->context->backlog;
  bool is_ours = !backlog_is_shared(queue);
  if (work->is_routine && is_ours && !event && log->is_listening) {
    defer(log, queue, work);
    return CLOPS_OK;
  }
  take_over(log);
  clops_status status = work->enqueue(work->job, queue->cl, event);
  if (status == CLOPS_OK && is_ours)
    flush_in_time(log, queue->index);
  hand_back(log);
  return status;
}

void backlog_share(const clops_queue *queue, bool is_shared) {
  backlog *log = queue->context->backlog;
  queue_set own = ONLY_QUEUE(queue->index);
  backlog_drain(queue->context, own);
  log->shared = is_shared ? log->shared | own : log->shared & ~own;
}
