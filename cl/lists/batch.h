/* The entries of some lists of tensors that one launch serves. An entry has a tensor from each. */
#ifndef LISTS_BATCH_H
#define LISTS_BATCH_H

#include "common/shared.h"

/* Each buffer is an argument, and OpenCL promises room for only 1,024 bytes of those. */
enum { BATCH_BUFFERS = 36 };

typedef struct list_batch {
  int32_t offset[BATCH_BUFFERS]; /* By buffer. The rest is by entry. */
  int32_t count[BATCH_BUFFERS];
  int32_t first_group[BATCH_BUFFERS]; /* INT32_MAX past the last entry. */
  float number[BATCH_BUFFERS];
} list_batch;

#endif
