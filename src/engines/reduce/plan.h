/* Inside the reduce engine: how a reduction lies in memory, and how work-items share it. */
#ifndef ENGINES_REDUCE_PLAN_H
#define ENGINES_REDUCE_PLAN_H

#include "runtime/call/call.h"

typedef struct reduce_plan {
  /* The leading input's two sets of dimensions, merged, slowest first. Both have its offset. */
  clops_tensor kept, reduced;
  int state_bytes;            /* At most. */
  int tensors, element_bytes; /* Of the inputs, and of the widest. */
  bool may_be_ragged;

  /* The rest is what plan_reduction chooses. */
  bool along_rows; /* Else down columns. */
  bool ragged;     /* Whether vectors reach over the ends of rows. */
  int vector;
  int64_t row_vectors; /* Of a row, along rows. */
  int64_t loads;       /* For a result, or down columns for a vector of results. */
  int group, team;     /* A team shares those loads. */
  int steps;           /* The loads that a work-item has in flight. */
  int64_t groups_across, parts;
} reduce_plan;

void plan_reduction(const op_call *call, reduce_plan *plan);

#endif
