/* Weights in int8 or int4, as cl/tile/quantised.cl lays them out. */
#ifndef ENGINES_TILE_QUANTISED_H
#define ENGINES_TILE_QUANTISED_H

#include "runtime/call/launch.h"

typedef struct quantised {
  int bits;
  int64_t columns, depth, group; /* The last only for int4. */
  clops_tensor values;           /* In int4, dense and aligned to 16 bytes. */
  clops_tensor scales;           /* Dense, and in int4 aligned to 16 bytes. */
} quantised;

/* Of int4: the depths that a column has in adjacent words. */
static inline int64_t pack_depth(const quantised *weights) {
  return 32 * weights->values.shape[3];
}

/* Whether cl/tile/runs.cl can read them. */
static inline bool has_runs(const quantised *weights) {
  return weights->bits == 4 || (is_contiguous(&weights->values) && weights->depth % 32 == 0 &&
                                weights->values.offset % 16 == 0);
}

/* For QUANTISED_PARAMETERS. With 0 bits, the values are plain weights and there are no scales. */
void pass_quantised(launch *kernel, const quantised *weights);

#endif
