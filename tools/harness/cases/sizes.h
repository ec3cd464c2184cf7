/* Finds the numbers in a case that are sizes. This is all that shrinking knows about operators. */
#ifndef CASES_SIZES_H
#define CASES_SIZES_H

#include "cases/case.h"

enum { NO_POSITION = -1 };

/* A tensor's dimension, an element of a list of sizes, or an argument that is a size. */
typedef struct size_place {
  int64_t *size;     /* In the arguments. */
  int position;      /* In its shape or list, or NO_POSITION. */
  int from_end;      /* Likewise, counted from the last. */
  bool of_weights;   /* It describes a layer's weights or statistics, not the data. */
  bool is_outermost; /* It has no bearing on the alignment of anything inside it. */
  bool is_batch;
} size_place;

/* The sizes of at least 2. The caller frees the array. */
size_place *find_sizes(case_arguments *bound, size_t *count);

/* Fits all strides in `resized` to its sizes. It is a copy of `original` with other sizes. */
void fit_strides(const case_arguments *original, case_arguments *resized);

#endif
