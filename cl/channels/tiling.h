/*
 * How the channels engine divides a tensor of [rows, channels, plane]. A strip is CHANNELS adjacent
 * channels. In a step each work-item takes one vector of a strip, STEPS steps make a chunk, and a
 * work-group takes a part of a strip: a run of its chunks.
 */
#ifndef CHANNELS_TILING_H
#define CHANNELS_TILING_H

#include "common/walk.h"

enum { MOST_JOINED = 64 }; /* Channels of a strip. */

typedef struct tiling {
  int64_t rows, channels;
  divisor plane, strips;
  divisor width;     /* Vectors in a row of a strip. */
  int64_t step_rows; /* Where a strip has several channels, a step takes this many whole rows. */
  int64_t chunks, part_chunks, parts;
} tiling;

/* In elements. A column is a vector. */
typedef struct strip_strides {
  int64_t row, strip, column;
} strip_strides;

enum channels_phase {
  PHASE_WHOLE, /* Both of the others at once. */
  PHASE_SUM,   /* Leaves a partial sum for each channel and part. */
  PHASE_FINISH /* Merges those, and does all that needs the totals. */
};

/* Batch norm has neither. In group norm, a group of a sample is a channel of the engine. */
enum channels_rows {
  ROWS_ALIKE,
  ROWS_WEIGHTED,  /* The rows are a group's channels, each with a weight and a bias. */
  ROWS_NORMALIZED /* The rows are samples, each with the statistics of the channel's group. */
};

#endif
