/* The sizes that the kernels over sorted entries get. */
#ifndef INDEX_SEGMENTS_H
#define INDEX_SEGMENTS_H

#include "common/walk.h"

typedef struct segment_shape {
  int64_t entries, vectors; /* In all, and in the columns of each. */
  divisor line;             /* The entries that were sorted together. */
  /* Adjacent work-items take adjacent entries, or else vectors, of which there are `inner`. */
  divisor inner;
  int32_t by_entry;
  int32_t block_bits; /* A block has 2 to this power of entries. */
} segment_shape;

#endif
