/* The row engine: kernels that reduce each row of their inputs, and then map it to an output. */
#ifndef ENGINES_ROWS_H
#define ENGINES_ROWS_H

#include "rows/layout.h"
#include "runtime/call/launch.h"

typedef struct rows {
  /*
   * By enum row_operand, all of one shape, whose last dimension is the row. Only a is required, and
   * b and c have its dtype. The plan reorders and merges the other dimensions.
   */
  clops_tensor operands[ROW_OPERANDS];
  int reduced_inputs;
  bool may_shift;    /* The kernel takes slots of single elements. */
  bool length_grows; /* As with a sequence, so that small calls had best share one program. */
  /* The largest group, and the most bytes of an input that a work-item can hold in such a group. */
  int64_t most_items, most_bytes;
} rows;

/* See cl/rows/row.cl. */
typedef struct row_plan {
  int64_t count, length;
  int vector, team, steps, full_steps, group;
  bool any_team, shifted, interleaved, chunked;
} row_plan;

/* For operands that are not empty. */
row_plan rows_plan(const op_call *call, rows *job);

/* Begins the launch of a kernel that includes cl/rows/row.cl, and passes its ROW_PARAMETERS. */
void rows_launch_begin(launch *kernel, op_call *call, const char *name, const rows *job,
                       const row_plan *plan);

/* The groups that give every row a team. */
static inline int64_t rows_groups(const row_plan *plan) {
  return divide_up(plan->count, plan->group / plan->team);
}

/* Sums [1 or 2 results, parts, length] over the parts, into contiguous results or NULL. */
clops_status add_partials(op_call *call, const clops_tensor *partials, clops_dtype dtype,
                          const clops_tensor *first, const clops_tensor *second);

#endif
