/* The loop over a selection's elements, as cl/index/selection.cl runs it. */
#ifndef ENGINES_INDEX_LOOP_H
#define ENGINES_INDEX_LOOP_H

#include "engines/index/index.h"
#include "index/lookup.h"
#include "runtime/call/launch.h"

/* The most that a work-item moves at once. */
enum { UNIT_BYTES = 16 };

/* Tensors of one shape, whose row-major order is the loop's. */
enum { DENSE, TABLE, INDICES };
typedef struct loop {
  clops_tensor tensors[INDICES + CLOPS_MAX_RANK];
  looked_up dimensions[CLOPS_MAX_RANK];
  int lookups;
  int64_t table_span;
} loop;

/* The loop follows the dense tensor's memory. A table without dimensions counts as one element. */
void plan_loop(loop *plan, const selection *chosen, const clops_tensor *table,
               const clops_tensor *dense);

/* Counts the loop in the longest aligned runs that share their indices, and returns their bytes. */
int join_elements(loop *plan);

/* Defines UNIT, a type of 1 to 16 bytes. */
void define_unit(launch *kernel, int bytes);

/* launch_begin, with the engine's usual work-group. */
void begin_indexing(launch *kernel, op_call *call, const char *name);

/* The elements that a work-item of a large loop has in flight. */
int64_t most_steps(const op_call *call);

/* For LOOP, a kernel's last parameters. Returns the number of blocks. */
int64_t pass_loop(launch *kernel, const loop *plan, int64_t steps);

/* Passes the loop, and launches a group for each block. */
clops_status run_loop(launch *kernel, const loop *plan);

#endif
