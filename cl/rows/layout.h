/* Where the rows of a row kernel's operands lie. */
#ifndef ROWS_LAYOUT_H
#define ROWS_LAYOUT_H

#include "common/walk.h"

/* The inputs, the output, and two statistics that have one element for each row. */
enum row_operand { ROW_A, ROW_B, ROW_C, ROW_OUT, ROW_MEAN, ROW_RSTD, ROW_OPERANDS };
enum { ROW_INPUTS = ROW_OUT, MOST_ROW_AXES = 7 };

typedef struct row_layout {
  int64_t count, length;
  int64_t team_bits;           /* The logarithm of a team's size. */
  uint64_t one;                /* Which the compiler cannot know. */
  int64_t along[ROW_OPERANDS]; /* The stride within a row. */
  /* The axes that number the rows, fastest first. */
  divisor sizes[MOST_ROW_AXES];
  /* By axis, then by operand. Mesa 22.3 gets the size of a nested array wrong. */
  int64_t strides[MOST_ROW_AXES * ROW_OPERANDS];
} row_layout;

/* How layer norm's backward kernel sums over the rows. */
#define SUMS_NONE 0
#define SUMS_BY_COLUMN_GROUPS 1
#define SUMS_PARTIAL 2

#endif
