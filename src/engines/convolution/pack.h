/* Copies of a convolution's tensors whose windows are aligned matrices with no edges. */
#ifndef ENGINES_CONVOLUTION_PACK_H
#define ENGINES_CONVOLUTION_PACK_H

#include "convolution/pack.h"
#include "runtime/call/call.h"

/* The dimensions of a grouped view. OUTER is the image or, in a weight, the written channel. */
enum { GROUPS, OUTER, CHANNEL, FIRST_AXIS, GROUPED_RANK = FIRST_AXIS + CONVOLUTION_AXES };

/* Its dimensions from the fastest to the slowest, in a copy. */
#define PACKED_ORDER                                                                               \
  ((const int[]){CHANNEL, FIRST_AXIS + 2, FIRST_AXIS + 1, FIRST_AXIS, OUTER, GROUPS})

/* A tensor that a product reads. */
typedef struct source {
  clops_tensor view;                                         /* Grouped. */
  int64_t before[CONVOLUTION_AXES], after[CONVOLUTION_AXES]; /* The zeros that it needs. */
  bool packed;
  int planes; /* If not 0, its copy is so many planes of terms, which lie `plane_stride` apart. */
  int64_t plane_stride;
} source;

/* The channels of a copy, zeros included. */
int64_t packed_channels(const clops_tensor *view);

/* Of its copy, or 0 if it is not to be packed. */
double packed_bytes(const source *tensor);

/* Copies those of MOST_PACKS sources that are to be packed, and turns their views to the copies. */
clops_status pack_sources(op_call *call, source *sources);

#endif
