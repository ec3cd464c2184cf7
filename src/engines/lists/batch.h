/* Inside the list engine: gathering entries into batches, of which each takes a launch. */
#ifndef ENGINES_LISTS_BATCH_H
#define ENGINES_LISTS_BATCH_H

#include "engines/lists/lists.h"
#include "lists/batch.h"
#include "runtime/call/launch.h"

typedef struct batch {
  op_call *call;
  const list_job *job;         /* Of a map. */
  const clops_tensor *results; /* Of a reduction. */
  size_t count;                /* Of all the entries. */
  /* Those whose buffers the kernel gets. The last may have one element for each entry. */
  const clops_tensor *lists[MOST_LISTS];
  int list_count;
  bool ends_in_numbers;
  const double *numbers; /* Optional. */
  /* The rest is set by run_batches, the last four for the launch that is being gathered. */
  int group, item_elements;
  size_t entries[BATCH_BUFFERS];
  int entry_count, groups;
  list_batch described;
} batch;

/* Runs each entry in a batch, or alone if it fits none. */
clops_status run_batches(batch *work, clops_status (*run_batch)(batch *),
                         clops_status (*run_alone)(batch *, size_t entry));

static inline clops_dtype dtype_of_batch(const batch *work) {
  return work->lists[0][work->entries[0]].dtype;
}

/* For BATCH, with the buffers of these lists. */
void pass_batch(launch *kernel, batch *work, const clops_tensor *const *lists);

#endif
