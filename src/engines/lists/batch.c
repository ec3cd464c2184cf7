/* Gathering the entries of lists into batches. */
#include "engines/lists/batch.h"

enum { LIST_GROUP = 256, VECTOR_BYTES = 16, LONGEST_ENTRY = 1 << 28, LAST_OFFSET = INT32_MAX / 2 };

/* Whether the entry's tensors are aligned rows of memory, with their elements in one order. */
static bool fits_a_batch(const batch *work, size_t entry) {
  const clops_tensor *first = &work->lists[0][entry];
  int64_t count = element_count(first);
  bool fits = first->dtype != CLOPS_F64 && count > 0 && count <= LONGEST_ENTRY && is_dense(first) &&
              (!work->results || work->results[entry].offset <= LAST_OFFSET);
  for (int list = 0; fits && list < work->list_count; list++) {
    const clops_tensor *tensor = &work->lists[list][entry];
    fits = tensor->offset <= LAST_OFFSET;
    if (work->ends_in_numbers && list == work->list_count - 1)
      break;
    fits &= tensor->offset * dtype_size(first->dtype) % VECTOR_BYTES == 0;
    for (int dim = 0; dim < first->rank; dim++)
      fits &= tensor->shape[dim] == 1 || tensor->stride[dim] == first->stride[dim];
  }
  return fits;
}

static void add_entry(batch *work, size_t entry) {
  int at = work->entry_count++;
  int64_t count = element_count(&work->lists[0][entry]);
  work->entries[at] = entry;
  work->described.count[at] = (int32_t)count;
  work->described.first_group[at] = work->groups;
  work->described.number[at] = work->numbers ? (float)work->numbers[entry] : 0;
  work->groups += (int)divide_up(count, (int64_t)work->group * work->item_elements);
}

void pass_batch(launch *kernel, batch *work, const clops_tensor *const *lists) {
  const clops_buffer *buffers[BATCH_BUFFERS] = {0};
  clops_dtype dtype = dtype_of_batch(work);
  for (int entry = 0, at = 0; entry < work->entry_count; entry++)
    for (int list = 0; list < work->list_count; list++, at++) {
      const clops_tensor *tensor = &lists[list][work->entries[entry]];
      buffers[at] = tensor->buffer;
      /* The kernel counts in elements of the batch's dtype, of which two may make an f32. */
      work->described.offset[at] = (int32_t)tensor->offset * (tensor->dtype == dtype ? 1 : 2);
    }
  for (int at = work->entry_count; at < BATCH_BUFFERS; at++)
    work->described.first_group[at] = INT32_MAX;
  define_dtype(kernel, "COMMON", dtype);
  define_number(kernel, "LISTS", work->list_count);
  define_number(kernel, "ITEM_ELEMENTS", work->item_elements);
  PASS(kernel, work->described);
  for (int at = 0; at < BATCH_BUFFERS; at++)
    pass_buffer(kernel, buffers[at]);
}

clops_status run_batches(batch *work, clops_status (*run_batch)(batch *),
                         clops_status (*run_alone)(batch *, size_t entry)) {
  work->group = group_size(work->call, LIST_GROUP);
  work->item_elements = work->list_count > 3 ? 8 : 16; /* All are in registers at once. */
  int mark = call_mark(work->call);
  for (size_t entry = 0; entry < work->count; entry++) {
    if (!fits_a_batch(work, entry)) {
      TRY(run_alone(work, entry));
      call_release_since(work->call, mark);
      continue;
    }
    if (work->entry_count == BATCH_BUFFERS / work->list_count ||
        (work->entry_count && work->lists[0][entry].dtype != dtype_of_batch(work))) {
      TRY(run_batch(work));
      call_release_since(work->call, mark);
      work->entry_count = work->groups = 0;
    }
    add_entry(work, entry);
  }
  return work->entry_count ? run_batch(work) : CLOPS_OK;
}
