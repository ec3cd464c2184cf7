/* What the harness's kernels and their callers agree on. This file is both C and OpenCL C. */
#ifndef CHECK_KERNEL_TYPES_H
#define CHECK_KERNEL_TYPES_H

#ifndef __OPENCL_VERSION__
#include <stdint.h>
#endif

enum {
  CHUNK_BYTES = 16,  /* What a work-item fills, copies or gathers at once. */
  SCAN_STEPS = 64,   /* Elements that a work-item scans. */
  SCAN_RANK = 9,     /* CLOPS_MAX_RANK, and the parts of a complex number. */
  FMA_ROUNDS = 1024, /* Of the arithmetic probe, */
  FMA_LANES = 32     /* and the multiply-adds of a work-item in each. */
};

enum element_format {
  FORMAT_8_BITS,
  FORMAT_16_BITS,
  FORMAT_32_BITS,
  FORMAT_64_BITS,
  FORMAT_F16,
  FORMAT_BF16,
  FORMAT_F32,
  FORMAT_F64
};

/* Elements of 1, 2, 4 or 8 bytes. Dimension 0 is the innermost. */
typedef struct scan_region {
  uint64_t offset, count;
  uint64_t size[SCAN_RANK], stride[SCAN_RANK];
  uint32_t rank, element_bytes;
} scan_region;

/* What the scans of one buffer add up. */
typedef struct scan_tally {
  uint32_t checksum;
  uint32_t poisoned;
} scan_tally;

#endif
