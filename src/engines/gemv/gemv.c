/* Choosing the strips and teams of a product of few rows. */
#include "engines/gemv/gemv.h"

#include "engines/tile/matrices.h"
#include "gemv/problem.h"
#include "runtime/tuning/tuning.h"

POWER_OF_TWO_TUNABLE(gemv_group, 256, 256, 32, 512);
/* Of a strip, unless its columns are loaded as one vector. */
POWER_OF_TWO_TUNABLE(gemv_columns, 4, 4, 1, 8);
/* The loads of `b` that a work-item keeps in flight. */
POWER_OF_TWO_TUNABLE(gemv_loads, 8, 8, 1, 16);
/* Teams grow until each compute unit has this many work-items. */
TUNABLE(gemv_items_per_unit, 768, 768, 1, 16384);

enum { BATCH, ROW, COLUMN };
enum { VECTOR_BYTES = 16, SECTOR_BYTES = 32, MOST_BLOCK_ROWS = 8, WARP = 32 };

typedef struct gemv_plan {
  int rows, columns; /* Of a block, and of a strip. */
  int a_vector, depth_vector, column_vector, ahead;
  int group, team;
  bool k_major;
  int64_t blocks, strips, groups;
} gemv_plan;

/* Whole vectors or single elements, so that few programs serve all sizes. */
static int vector_along_rows(matrices lines) {
  int whole = VECTOR_BYTES / (int)dtype_size(lines.dtype);
  return row_vector(&lines, whole, false) == whole ? whole : 1;
}

static void plan_loads(const op_call *call, const gemv *job, gemv_plan *plan) {
  matrices b = matrices_of(&job->b);
  plan->k_major = !has_long_rows(&b);
  plan->depth_vector = plan->k_major ? vector_along_rows(matrices_transposed(b)) : 1;
  plan->column_vector = plan->k_major ? 1 : vector_along_rows(b);
  plan->a_vector = plan->depth_vector > 1 ? vector_along_rows(matrices_of(&job->a)) : 1;
  plan->rows = (int)power_of_two_above(smaller(job->a.shape[ROW], MOST_BLOCK_ROWS));
  plan->columns = plan->column_vector > 1 ? plan->column_vector : (int)TUNED(call, gemv_columns);
  int64_t loads = TUNED(call, gemv_loads);
  if (plan->depth_vector * plan->column_vector == 1)
    loads *= 2;
  if (plan->rows > 2) /* They take the registers. */
    loads /= 2;
  plan->ahead = (int)larger(loads * plan->column_vector / plan->columns, 1);
}

/* Neighbours must read whole sectors of memory: in a team if `b` is K-major, else across teams. */
static void plan_teams(const op_call *call, const gemv *job, gemv_plan *plan) {
  int64_t steps = job->a.shape[COLUMN] / plan->depth_vector;
  int64_t strips = job->out.shape[BATCH] * plan->strips;
  int64_t wanted = compute_units(call) * TUNED(call, gemv_items_per_unit);
  int64_t per_sector = divide_up(SECTOR_BYTES, plan->columns * dtype_size(job->b.dtype));
  int64_t most = plan->k_major ? plan->group : plan->group / smaller(per_sector, plan->strips);
  int team = plan->columns; /* The kernel's fold needs as many. */
  while (2 * team <= most && team < steps &&
         (plan->blocks * strips * team < wanted ||
          (plan->k_major && team < WARP && team * plan->ahead < steps)))
    team *= 2;
  plan->team = team;
  plan->groups = plan->blocks * divide_up(strips, plan->group / team);
}

static gemv_plan plan_gemv(const op_call *call, const gemv *job) {
  gemv_plan plan = {.group = group_size(call, TUNED(call, gemv_group))};
  plan_loads(call, job, &plan);
  while (plan.group * (plan.rows + plan.columns + 1) * (int64_t)sizeof(float) > local_memory(call))
    plan.group /= 2;
  plan.blocks = divide_up(job->out.shape[ROW], plan.rows);
  plan.strips = divide_up(job->out.shape[COLUMN], plan.columns);
  plan_teams(call, job, &plan);
  return plan;
}

bool gemv_suits(const op_call *call, const gemv *job) {
  enum { SHALLOW = 32, DEEP = 512, MOST_TRIPS = 8 };
  int64_t rows = job->a.shape[ROW], depth = job->a.shape[COLUMN], units = compute_units(call);
  if (job->a.dtype == CLOPS_F64 || !call->device->gpu_shapes)
    return false;
  /* Adding up the teams' sums would take longer than making them. */
  if (depth == 1 || (depth < SHALLOW && (rows > 1 || element_count(&job->out) > 1024 * units)) ||
      (depth < DEEP && rows > MOST_BLOCK_ROWS))
    return false;
  /* A few long strips would leave the device idle, where split-K fills it. */
  gemv_plan plan = plan_gemv(call, job);
  return 2 * plan.groups >= units ||
         depth <= (int64_t)MOST_TRIPS * plan.team * plan.ahead * plan.depth_vector;
}

clops_status gemv_run(op_call *call, const gemv *job) {
  gemv_plan plan = plan_gemv(call, job);
  gemv_problem problem = {.blocks = divisor_of(plan.blocks),
                          .strips = divisor_of(plan.strips),
                          .rows = job->out.shape[ROW],
                          .columns = job->out.shape[COLUMN],
                          .depth = job->a.shape[COLUMN],
                          .all_strips = job->out.shape[BATCH] * plan.strips,
                          .a = plain_strides(&job->a),
                          .b = plain_strides(&job->b),
                          .out = plain_strides(&job->out),
                          .bias = plain_strides(&job->bias),
                          .team_is_dense = plan.k_major};
  while (1 << problem.team_bits < plan.team)
    problem.team_bits++;
  launch kernel;
  launch_begin(&kernel, call, "gemv/teams", plan.group);
  define_dtype(&kernel, "T", job->a.dtype);
  define_number(&kernel, "ROWS", plan.rows);
  define_number(&kernel, "COLUMNS", plan.columns);
  define_number(&kernel, "A_VECTOR", plan.a_vector);
  define_number(&kernel, "DEPTH_VECTOR", plan.depth_vector);
  define_number(&kernel, "COLUMN_VECTOR", plan.column_vector);
  define_number(&kernel, "AHEAD", plan.ahead);
  PASS(&kernel, problem);
  pass_tensor(&kernel, &job->a);
  pass_tensor(&kernel, &job->b);
  pass_tensor(&kernel, &job->out);
  pass_tensor(&kernel, job->bias.dtype ? &job->bias : NULL);
  pass_number(&kernel, CLOPS_F32, clops_float(job->alpha));
  pass_number(&kernel, CLOPS_F32, clops_float(job->beta));
  return launch_run(&kernel, plan.groups);
}
