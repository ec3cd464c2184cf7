/* The sizes and strides that the kernel of the rotary engine gets. */
#ifndef ROTARY_SHAPE_H
#define ROTARY_SHAPE_H

#include "common/walk.h"

typedef struct rotary_strides {
  int64_t batch, token, head, column;
} rotary_strides;

typedef struct rotary_shape {
  int64_t total; /* Of work-items. */
  int64_t pairs; /* In a head. */
  int64_t rows;  /* Of the tables that positions look up. */
  divisor vectors, heads, tokens;
  rotary_strides x, out, cosines, sines, positions;
} rotary_shape;

#endif
