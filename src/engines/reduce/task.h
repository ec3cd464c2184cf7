/* Inside the reduce engine: a job's operands, laid out for its loops. */
#ifndef ENGINES_REDUCE_TASK_H
#define ENGINES_REDUCE_TASK_H

#include "engines/map/operands.h"
#include "engines/reduce/plan.h"
#include "engines/reduce/reduce.h"

typedef struct reduce_task {
  const reduce_job *job;
  operands terms, results; /* The operands of its two maps. */
  int64_t result_count;
  int64_t repeats; /* Reduced dimensions along which no input moves are counted, not read. */
  int64_t reach;   /* What index_t must hold in every pass, if a state has an index. */
  reduce_plan plan;
  clops_tensor partials;
} reduce_task;

/* Sets all but `partials`. Without terms the plan has 0 parts, and without results nothing else. */
clops_status prepare_reduction(const op_call *call, const reduce_job *job, reduce_task *work);

#endif
