/* The life of a fault slot: armed, perhaps sealed, read, and free again once all are told. */
#include "runtime/queue/fault_slots.h"

#include "runtime/queue/backlog.h"
#include "runtime/queue/fault.h"
#include "runtime/queue/queue.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct fault_slot {
  struct fault_slot *next;
  enum {
    SLOT_FREE,
    SLOT_ARMED,  /* Its thread's launches in its queue use it. */
    SLOT_SEALED, /* Only those before the marker do. */
    SLOT_RAISED, /* It holds a report, of which nobody has been told. */
    SLOT_OWED,   /* Another thread has been told, and its own has not. */
    SLOT_LOST    /* Its thread has yet to hear of the context's loss. */
  } state;
  uint64_t thread, first_launch;
  const clops_queue *queue;
  cl_event marker;
  cl_mem memory; /* Zeroed, or NULL, while the slot is free. */
  fault_report report;
} fault_slot;

static clops_status read_slot(fault_slot *slot, cl_command_queue queue) {
  TRY(DRIVER(clEnqueueReadBuffer, queue, slot->memory, CL_TRUE, 0, sizeof slot->report,
             &slot->report, 0, NULL, NULL));
  if (slot->state == SLOT_SEALED)
    clReleaseEvent(slot->marker);
  slot->state = slot->report.raised ? SLOT_RAISED : SLOT_FREE;
  if (slot->report.raised) {
    clReleaseMemObject(slot->memory);
    slot->memory = NULL;
  }
  return CLOPS_OK;
}

static clops_status read_if_done(clops_context *context, fault_slot *sealed) {
  bool is_done = false;
  TRY(driver_event_is_done(sealed->marker, &is_done));
  if (!is_done)
    return CLOPS_OK;
  cl_command_queue aside = NULL;
  TRY(queue_aside(context, &aside));
  return read_slot(sealed, aside);
}

static clops_status read_slots(clops_context *context, queue_set awaited) {
  for (fault_slot *slot = context->fault_slots; slot; slot = slot->next)
    if (slot->state == SLOT_SEALED)
      TRY(read_if_done(context, slot));
    else if (slot->state == SLOT_ARMED && awaited & ONLY_QUEUE(slot->queue->index))
      TRY(read_slot(slot, queue_drained(slot->queue)));
  return CLOPS_OK;
}

/* Reading sealed slots here keeps them from piling up in a program that never waits. */
static clops_status find_free_slot(clops_context *context, fault_slot **found) {
  TRY(read_slots(context, 0));
  fault_slot **link = &context->fault_slots;
  while (*link && (*link)->state != SLOT_FREE)
    link = &(*link)->next;
  if (!*link)
    *link = calloc(1, sizeof **link);
  fault_slot *slot = *found = *link;
  if (!slot)
    return OUT_OF_HOST_MEMORY();
  fault_report none = {0};
  cl_int code = CL_SUCCESS;
  if (!slot->memory)
    slot->memory = clCreateBuffer(context->cl, CL_MEM_COPY_HOST_PTR, sizeof none, &none, &code);
  return driver_status(code, "clCreateBuffer");
}

clops_status fault_slots_arm(const clops_queue *queue, cl_mem *memory) {
  clops_context *context = queue->context;
  uint64_t thread = os_thread_id();
  fault_slot *slot = context->fault_slots;
  while (slot && !(slot->state == SLOT_ARMED && slot->thread == thread && slot->queue == queue))
    slot = slot->next;
  if (!slot) {
    TRY(find_free_slot(context, &slot));
    slot->state = SLOT_ARMED;
    slot->thread = thread;
    slot->first_launch = context->launches;
    slot->queue = queue;
  }
  *memory = slot->memory;
  return CLOPS_OK;
}

clops_status fault_slots_seal(const clops_queue *queue, cl_event marker) {
  for (fault_slot *slot = queue->context->fault_slots; slot; slot = slot->next)
    if (slot->state == SLOT_ARMED && slot->queue == queue) {
      TRY(DRIVER(clRetainEvent, marker));
      slot->state = SLOT_SEALED;
      slot->marker = marker;
    }
  return CLOPS_OK;
}

static fault_slot *loss_of(const clops_context *context, uint64_t thread) {
  fault_slot *slot = context->fault_slots;
  while (slot && !(slot->state == SLOT_LOST && slot->thread == thread))
    slot = slot->next;
  return slot;
}

/* This may run inside any of the others, so it leaves the slots that there are alone. */
void fault_slots_note_loss(clops_context *context, uint64_t thread, clops_status status) {
  struct loss *loss = &context->loss;
  if (!loss->is_untold) {
    *loss = (struct loss){status, .is_untold = true};
    snprintf(loss->message, sizeof loss->message, "%s", clops_last_error());
  }
  fault_slot *slot = loss_of(context, thread) ? NULL : malloc(sizeof *slot);
  if (slot) {
    *slot = (fault_slot){context->fault_slots, SLOT_LOST, .thread = thread};
    context->fault_slots = slot;
  }
}

static clops_status tell_loss(clops_context *context) {
  struct loss *loss = &context->loss;
  fault_slot *own = loss_of(context, os_thread_id());
  if (!own && !loss->is_untold)
    return CLOPS_OK;
  if (own)
    own->state = SLOT_FREE;
  loss->is_untold = false;
  return FAILURE(loss->status, "an earlier call did not run, so its results are undefined: %s",
                 loss->message);
}

/* A thread hears of its own report before another's, and of the earliest, which may be the cause.
 */
static bool comes_before(const fault_slot *a, const fault_slot *b, uint64_t thread) {
  if ((a->thread == thread) != (b->thread == thread))
    return a->thread == thread;
  return a->first_launch < b->first_launch;
}

/* One failure stands for all the reports that are due to this thread. */
static clops_status tell(const clops_context *context) {
  uint64_t thread = os_thread_id();
  const fault_slot *told = NULL;
  for (fault_slot *slot = context->fault_slots; slot; slot = slot->next)
    if (slot->state == SLOT_RAISED || (slot->state == SLOT_OWED && slot->thread == thread)) {
      slot->state = slot->thread == thread ? SLOT_FREE : SLOT_OWED;
      if (!told || comes_before(slot, told, thread))
        told = slot;
    }
  return told ? fault_failure(&told->report) : CLOPS_OK;
}

clops_status fault_slots_report(clops_context *context, queue_set awaited) {
  os_lock(&context->lock);
  clops_status status = read_slots(context, awaited);
  if (status == CLOPS_OK)
    status = tell_loss(context); /* It may be the cause of a bad index. */
  if (status == CLOPS_OK)
    status = tell(context);
  os_unlock(&context->lock);
  return status;
}

void fault_slots_free(clops_context *context) {
  while (context->fault_slots) {
    fault_slot *slot = context->fault_slots;
    context->fault_slots = slot->next;
    if (slot->state == SLOT_SEALED)
      clReleaseEvent(slot->marker);
    if (slot->memory)
      clReleaseMemObject(slot->memory);
    free(slot);
  }
}
