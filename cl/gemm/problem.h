/* A batch of products, out = alpha * a * b + beta * bias, as the kernels get it. */
#ifndef GEMM_PROBLEM_H
#define GEMM_PROBLEM_H

#include "gemm/layout.h"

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

#define TENSOR_MAP_BYTES 128 /* See arch/bulk_copy.cl. */

#define BIAS_NONE 0
#define BIAS_PER_COLUMN 1 /* The same for every row. */
#define BIAS_ANY 2

typedef struct gemm_problem {
  divisor tiles;  /* Of one product. */
  divisor splits; /* Parts of the depth, each of which gives a partial product. */
  int64_t batch, rows, columns, depth, row_tiles, column_tiles, split_depth;
  int64_t all_tiles;     /* Of all products and splits. */
  int64_t partial_pitch; /* Partial products are [batch, splits, rows, partial_pitch]. */
  int64_t out_vector;    /* How many adjacent columns of `out` may be stored at once. */
  gemm_layout a, b, out; /* b is transposed, so that the columns of both factors are the depth. */
  gemm_strides bias;
} gemm_problem;

#endif
