/* Choosing the tile, the pipeline and the split of a product. */
#ifndef ENGINES_GEMM_PLAN_H
#define ENGINES_GEMM_PLAN_H

#include "gemm/problem.h"
#include "runtime/call.h"

typedef struct gemm_shape {
  int64_t batch, rows, columns, depth;
  clops_dtype dtype;
  bool by_element; /* A factor is too unaligned for wide copies. */
} gemm_shape;

typedef struct gemm_plan {
  int tile_rows, tile_columns, tile_depth, group;
  int stages, ahead, pending; /* See cl/gemm/pipelined.cl. */
  int64_t splits, split_depth;
} gemm_plan;

gemm_plan plan_gemm(const op_call *call, int tier, gemm_shape shape);

#endif
