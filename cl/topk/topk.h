/* What the host tells every kernel of a top-k selection. */
#ifndef TOPK_TOPK_H
#define TOPK_TOPK_H

#include "common/shared.h"

/* A histogram counts the keys that reach each value of a digit, and then those beyond them all. */
enum { DIGIT_BITS = 8, DIGIT_VALUES = 1 << DIGIT_BITS, BINS = DIGIT_VALUES + 1 };

typedef struct topk_task {
  int64_t lines, length, k;
  /* The bits of the sign, if there is one; of infinity, for floats; and those that keys invert. */
  uint64_t sign, infinity, inverted;
} topk_task;

#endif
