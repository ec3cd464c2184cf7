/* Where the parts of an unfinished product lie: one for each split of its depth, and each piece. */
#ifndef LSTM_PARTS_H
#define LSTM_PARTS_H

#include "common/walk.h"

typedef struct product_parts {
  int64_t splits, split_stride, piece_stride, row_stride;
} product_parts;

#endif
