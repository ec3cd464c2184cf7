/* What the host tells the kernels of a recurrent layer. */
#ifndef RECURRENT_STEP_H
#define RECURRENT_STEP_H

#include "common/walk.h"

/* The kinds of cell, by cuDNN's numbers. */
#define MODE_RELU 0
#define MODE_TANH 1
#define MODE_LSTM 2
#define MODE_GRU 3

#define GATES_OF(mode) ((mode) == MODE_LSTM ? 4 : (mode) == MODE_GRU ? 3 : 1)

/* The columns that a cell takes in a tile of recurrent/fused, whether or not it has as many gates.
 */
#define SLOTS 4

/* One step of each direction. A sequence has a row for each sample of each step. */
typedef struct recurrent_step {
  divisor width;
  int64_t directions, batch, rows;
  int64_t row[2];         /* The step's first. */
  int64_t samples[2];     /* The others of a packed batch sit this step out. */
  int64_t fed_samples[2]; /* Those of the step that ran before it. */
} recurrent_step;

/* Where the parts of an unfinished product lie: one for each split of its depth, and each piece. */
typedef struct product_parts {
  int64_t splits, split_stride, piece_stride, row_stride, direction_stride;
} product_parts;

#endif
