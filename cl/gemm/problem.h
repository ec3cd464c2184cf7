/* A batch of products, out = alpha * a * b + beta * bias, as the kernels get it. */
#ifndef GEMM_PROBLEM_H
#define GEMM_PROBLEM_H

#include "common/walk.h"

/* The instructions that multiply tiles. An emulation stands in for them in tests. */
#define TIER_PORTABLE 0
#define TIER_EMULATED 1
#define TIER_MMA 2
#define TIER_WGMMA 3
#define TIER_WMMA_RDNA3 4
#define TIER_WMMA_RDNA4 5
#define TIER_MFMA 6
#define TIER_XMX8 7
#define TIER_XMX16 8
#define TIER_EMULATION 10 /* Added to a tier of AMD or Intel, it emulates just the instruction. */

#define BIAS_NONE 0
#define BIAS_PER_COLUMN 1 /* The same for every row. */
#define BIAS_ANY 2

/* A factor seen as [batch, size, depth], where size is a's rows or b's columns. */
typedef struct gemm_factor {
  int64_t size, batch_stride, size_stride, depth_stride;
} gemm_factor;

typedef struct gemm_strides {
  int64_t batch, row, column;
} gemm_strides;

typedef struct gemm_problem {
  divisor tiles;  /* Of one product. */
  divisor splits; /* Parts of the depth, each of which gives a partial product. */
  int64_t row_tiles, column_tiles;
  int64_t depth, split_depth;
  gemm_factor a, b;
  gemm_strides out, bias;
} gemm_problem;

#endif
