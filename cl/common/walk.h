/* Sizes and strides as kernels get them. */
#ifndef COMMON_WALK_H
#define COMMON_WALK_H

#include "common/shared.h"

/* A number, with what it takes to divide by it through multiplication. */
typedef struct divisor {
  int64_t value;
  uint32_t multiplier, shift;
} divisor;

typedef struct axis {
  divisor size;
  int64_t stride;
} axis;

#endif
