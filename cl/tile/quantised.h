/* Quantised weights as the kernels get them, beside their values and their scales. */
#ifndef TILE_QUANTISED_H
#define TILE_QUANTISED_H

#include "common/shared.h"

typedef struct quantised_sizes {
  int64_t columns, depth;
  int64_t group_bits; /* In int4, each 1 << group_bits depths share a scale and a zero. */
} quantised_sizes;

#endif
