/* Choosing the tile, the pipeline and the split of a product. */
#ifndef ENGINES_GEMM_PLAN_H
#define ENGINES_GEMM_PLAN_H

#include "gemm/problem.h"
#include "runtime/call.h"

typedef struct gemm_shape {
  int64_t batch, rows, columns, depth;
  clops_dtype dtype;
  int a_vector, b_vector; /* Elements that are copied at once. */
  int64_t most_partials;  /* Elements. */
  bool has_plain_lines;   /* In both factors, as FEED_BULK needs them. */
  bool may_go_direct;     /* No axis is folded, and the sums may be finished. */
  bool smallest_tile;     /* No other will do. */
} gemm_shape;

/* How a group comes by its factors. */
typedef enum gemm_feed {
  FEED_IN_TURNS, /* All its work-items copy, and then multiply. */
  FEED_STREAM,   /* Some only copy. See cl/gemm/streamed.cl. */
  FEED_BULK,     /* Likewise, in whole panels. */
  FEED_DIRECT    /* Nothing is copied, and a tile is a work-item's. See cl/gemm/direct.cl. */
} gemm_feed;

typedef struct gemm_plan {
  const char *kernel;
  gemm_feed feed;
  int tier, tile_rows, tile_columns, tile_depth, group;
  int stages, ahead, pending; /* See cl/gemm/ring.cl. */
  int64_t splits, split_depth, all_tiles, groups;
} gemm_plan;

gemm_plan plan_gemm(const op_call *call, int tier, gemm_shape shape);

#endif
