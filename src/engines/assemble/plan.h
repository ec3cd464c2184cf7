/* What the assemble engine's kernels share: the fewest axes, and the widest units. */
#ifndef ENGINES_ASSEMBLE_PLAN_H
#define ENGINES_ASSEMBLE_PLAN_H

#include "engines/assemble/assemble.h"
#include "runtime/call/launch.h"

enum { WIDEST_UNIT = 16 };

typedef struct assembly {
  clops_tensor out, *sources;
  int source_count;
  framing how;
  /* Set by assembly_simplify. The loop has this shape, and `out` keeps only its own order. */
  int rank, unit_bytes;
  int64_t shape[CLOPS_MAX_RANK];
} assembly;

/* Orders and merges dimensions, and then counts sizes, strides and offsets in units. */
void assembly_simplify(assembly *plan);

/* Whether every source fills dimension `dim` of the loop exactly. */
bool assembly_is_whole(const assembly *plan, int dim);

/* Begins a kernel with all that cl/assemble/units.cl needs. Returns the groups to run. */
int64_t assembly_begin(launch *kernel, op_call *call, const char *name, const assembly *plan,
                       int64_t most_lanes);

#endif
