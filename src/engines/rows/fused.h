/* Rows with formulas made at run time: some passes that find totals, and a map that uses them. */
#ifndef ENGINES_ROWS_FUSED_H
#define ENGINES_ROWS_FUSED_H

#include "engines/map/map.h"

enum { FUSED_PASSES = 3 };

typedef struct fused_pass {
  const char *statements; /* Optional. They see the inputs, and the totals of earlier passes. */
  const char *totals;     /* DO(sum, name, term) for each, or max or min. They are f32. */
} fused_pass;

/*
 * All tensors have one shape, whose dimensions after `outer_rank` are a row. An output that has
 * strides of 0 along the row gets one value for each row. No output may overlap another tensor.
 */
typedef struct fused_rows {
  int outer_rank, pass_count, output_count;
  fused_pass passes[FUSED_PASSES];
  map last; /* It has the inputs of all passes. */
  const clops_tensor *outputs[MAP_OUTPUTS];
  /* The outputs that get the sum over all rows. Each is one contiguous row, of up to 32 bits. */
  unsigned column_sums;
} fused_rows;

/* A member adds up its terms one by one, so their count bounds the rounding error. */
bool fused_rows_can_take(const op_call *call, int64_t length);

/* Their sums stay in registers, and so the row must too. */
bool fused_rows_can_sum_columns(const op_call *call, int64_t length);

clops_status fused_rows_run(op_call *call, const fused_rows *job);

#endif
