/* Choosing the blocks, strips and teams of a product of few rows. */
#ifndef ENGINES_GEMV_PLAN_H
#define ENGINES_GEMV_PLAN_H

#include "engines/gemv/gemv.h"

enum { MOST_BLOCK_ROWS = 8, MOST_SERIAL_COLUMNS = 1024, FRAGMENT_COLUMNS = 16 };

typedef struct gemv_plan {
  int rows, columns; /* Of a block, and of a strip. */
  bool k_major;
  int group;
  int64_t blocks, strips, groups;
  /* For a GPU. See cl/gemv/teams.cl and problem.h. */
  int a_vector, depth_vector, column_vector, ahead, team, adjacent;
} gemv_plan;

/* The tier is TIER_PORTABLE, or one for gemv/fragments. */
gemv_plan plan_gemv(const op_call *call, const gemv *job, int tier);

/* Whether gemv/fragments can take a product, and is the fastest kernel for it. */
bool suits_fragments(const op_call *call, const gemv *job);

/* Whether or not the tier has passed its self-test. */
clops_status gemv_run_on(op_call *call, const gemv *job, int tier);

#endif
