/* Checking whole lists of written tensors for overlap, without comparing every pair. */
#include "core/overlap.h"
#include "runtime/call/call.h"
#include "runtime/context/tensor.h"
#include "runtime/memory/pool.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_BUCKET_BITS = 14, BUCKETS_FOR_A_TENSOR = 32 };

/* How many tensors have their buffer in each bucket: 0, 1, or 2 for more. Most are alone there. */
typedef struct buffer_users {
  int bits;
  unsigned char counts[1 << MOST_BUCKET_BITS];
} buffer_users;

/* The bytes of a storage from a tensor's first to its last. */
typedef struct interval {
  uintptr_t memory;
  int64_t begin, end;
  const clops_tensor *tensor;
  const char *name;
  bool is_written;
  size_t next_written; /* Once they are sorted. */
} interval;

static uintptr_t memory_of(const clops_tensor *tensor) {
  return tensor->dtype != CLOPS_NO_DTYPE && tensor->buffer ? (uintptr_t)tensor->buffer->storage : 0;
}

/* A short list clears only a part of the table. */
static void begin_users(const op_call *call, buffer_users *users) {
  size_t tensors = 0;
  for (int i = 0; i < call->tensor_count; i++)
    tensors += call->tensors[i].count;
  users->bits = 1;
  while (users->bits < MOST_BUCKET_BITS && tensors * BUCKETS_FOR_A_TENSOR >> users->bits)
    users->bits++;
  memset(users->counts, 0, (size_t)1 << users->bits);
}

static size_t bucket_of(const buffer_users *users, const clops_tensor *tensor) {
  return (size_t)((uint64_t)memory_of(tensor) * 0x9e3779b97f4a7c15U >> (64 - users->bits));
}

static bool is_among(const clops_tensor *list, const clops_tensor *const *lists, int count) {
  for (int i = 0; i < count; i++)
    if (lists[i] == list)
      return true;
  return false;
}

static int by_place(const void *left, const void *right) {
  const interval *a = left, *b = right;
  if (a->memory != b->memory)
    return a->memory < b->memory ? -1 : 1;
  return (a->begin > b->begin) - (a->begin < b->begin);
}

/* Only a pair that has a written tensor, and whose intervals meet, gets the exact test. */
static clops_status sweep(interval *all, size_t count) {
  qsort(all, count, sizeof *all, by_place);
  for (size_t i = count, next = count; i-- > 0; next = all[i].is_written ? i : next)
    all[i].next_written = next;
  for (size_t i = 0; i < count; i++) {
    const interval *first = &all[i];
    for (size_t j = i; (j = first->is_written ? j + 1 : all[j].next_written) < count;) {
      const interval *second = &all[j];
      if (second->memory != first->memory || second->begin >= first->end)
        break;
      REQUIRE(!tensors_overlap(first->tensor, second->tensor, false),
              "%s is written, but overlaps %s", (first->is_written ? first : second)->name,
              (first->is_written ? second : first)->name);
    }
  }
  return CLOPS_OK;
}

static clops_status check_shared(const op_call *call, const clops_tensor *const *lists, int count,
                                 const buffer_users *users, size_t sharers) {
  interval *all = malloc(sharers * sizeof *all), *next = all;
  if (!all)
    return OUT_OF_HOST_MEMORY();
  for (const struct call_tensors *list = call->tensors; list < call->tensors + call->tensor_count;
       list++)
    for (size_t i = 0; i < list->count; i++) {
      const clops_tensor *tensor = &list->data[i];
      if (!memory_of(tensor) || users->counts[bucket_of(users, tensor)] < 2)
        continue;
      int64_t size = dtype_size(tensor->dtype), offset = offset_in_storage(tensor);
      *next++ = (interval){.memory = memory_of(tensor),
                           .begin = offset * size,
                           .end = (offset + element_span(tensor)) * size,
                           .tensor = tensor,
                           .name = list->name,
                           .is_written = is_among(list->data, lists, count)};
    }
  clops_status status = sweep(all, (size_t)(next - all));
  free(all);
  return status;
}

clops_status call_check_written_lists(const op_call *call, const clops_tensor *const *lists,
                                      int count) {
  buffer_users users;
  begin_users(call, &users);
  size_t sharers = 0;
  for (const struct call_tensors *list = call->tensors; list < call->tensors + call->tensor_count;
       list++) {
    bool is_written = is_among(list->data, lists, count);
    for (size_t i = 0; i < list->count; i++) {
      const clops_tensor *tensor = &list->data[i];
      if (is_written && overlaps_itself(tensor))
        return call_check_written(call, tensor, false); /* Which words the refusal. */
      if (!memory_of(tensor))
        continue;
      unsigned char *bucket = &users.counts[bucket_of(&users, tensor)];
      sharers += *bucket == 1 ? 2 : *bucket == 2;
      *bucket += *bucket < 2;
    }
  }
  return sharers ? check_shared(call, lists, count, &users, sharers) : CLOPS_OK;
}
