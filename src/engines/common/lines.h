/* A tensor as lines along one dimension, numbered in the row-major order of the others. */
#ifndef ENGINES_COMMON_LINES_H
#define ENGINES_COMMON_LINES_H

#include "runtime/call/launch.h"

typedef struct lines {
  clops_tensor starts; /* The first element of each, with dimensions merged. */
  int64_t length, stride;
} lines;

/* A tensor of rank 0 is one line of one element. */
lines lines_along(const clops_tensor *tensor, int dim);

/* For LINES of cl/common/lines.cl, whose rank it defines as `rank_name`. */
void pass_lines(launch *kernel, const char *rank_name, const lines *all);

#endif
