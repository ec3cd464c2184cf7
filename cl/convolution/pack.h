/* What convolution/pack is to do with one tensor. */
#ifndef CONVOLUTION_PACK_H
#define CONVOLUTION_PACK_H

#include "convolution/geometry.h"

/* A work-group takes a place for each work-item, and a block of this many 16-byte chunks there. */
enum { PACK_CHUNKS = 4, MOST_PACKS = 3 };

typedef struct pack_job {
  int64_t end;    /* Its work-groups come before this one. */
  int64_t places; /* Of the copy, in all groups and images, with the padding. */
  int64_t channels, pitch, to_offset, plane_stride;
  int64_t has_chunks; /* The source's channels can be read 16 bytes at a time. */
  divisor blocks, outers, extents[CONVOLUTION_AXES];
  int64_t before[CONVOLUTION_AXES], sizes[CONVOLUTION_AXES];
  int64_t group_stride;
  convolution_strides strides;
} pack_job;

#endif
