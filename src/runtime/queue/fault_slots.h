/*
 * Where kernels report a bad index, and who is told of it. Each thread has a slot in each queue, so
 * that a report belongs to one thread. The first wait that finds it fails, whoever's that is, since
 * its own thread may never wait. That thread's next wait fails too, since it must not miss it.
 */
#ifndef RUNTIME_QUEUE_FAULT_SLOTS_H
#define RUNTIME_QUEUE_FAULT_SLOTS_H

#include "runtime/queue/state.h"

/* The memory for this thread's next launch in the queue. Hold the lock until that is queued. */
clops_status fault_slots_arm(const clops_queue *queue, cl_mem *memory);

/*
 * Closes the queue's slots to later launches. They can then be read once the marker is done, with
 * no wait for the work behind it. Needs the lock.
 */
clops_status fault_slots_seal(const clops_queue *queue, cl_event marker);

/*
 * The driver has refused work whose call had returned, for the reason in the last error. That is
 * told like a bad index. Needs the lock.
 */
void fault_slots_note_loss(clops_context *context, uint64_t thread, clops_status status);

/* Ends a public wait, for the queues that were `awaited` or for an event. Takes the lock. */
clops_status fault_slots_report(clops_context *context, queue_set awaited);

void fault_slots_free(clops_context *context);

#endif
