/* The kernel and the tiles of one pass of attention. */
#ifndef ENGINES_ATTENTION_PLAN_H
#define ENGINES_ATTENTION_PLAN_H

#include "engines/attention/arguments.h"

/* See cl/attention/tile.cl and persistent.cl. */
typedef struct attention_plan {
  const char *kernel;
  bool is_persistent;
  int group, rows, step, result_columns;
  int parts;              /* The groups that share a tile's results, by their columns. */
  int depth;              /* Of a stage of the portable tier. */
  int stages, row_stages; /* On matrix units. */
} attention_plan;

attention_plan plan_attention(const op_call *call, const attention *job, attention_pass pass,
                              int tier);

/* For self-tests. */
void attention_allow_persistent(device *target, bool allows);

#endif
