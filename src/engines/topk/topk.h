/* The top-k engine: the greatest or least elements of each line, in order. */
#ifndef ENGINES_TOPK_H
#define ENGINES_TOPK_H

#include "runtime/call/call.h"

/* The results' size along `dim` is k. Ties go to the lower index, and NaN counts as greatest. */
clops_status topk_run(op_call *call, const clops_tensor *from, int dim, bool largest,
                      const clops_tensor *values, const clops_tensor *indices);

#endif
