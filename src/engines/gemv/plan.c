/* Choosing the blocks, strips and teams of a product of few rows. */
#include "engines/gemv/plan.h"

#include "arch/tiers.h"
#include "engines/tile/matrices.h"
#include "runtime/tuning/tuning.h"

POWER_OF_TWO_TUNABLE(gemv_group, 256, 256, 32, 256);
/* Of a strip, unless its columns are loaded as one vector. */
POWER_OF_TWO_TUNABLE(gemv_columns, 4, 4, 2, 8);
/* The loads of weights that a work-item keeps in flight. */
POWER_OF_TWO_TUNABLE(gemv_loads, 4, 4, 1, 16);
/* Teams grow, or a CPU's strips shrink, until each compute unit has this many work-items. */
TUNABLE(gemv_items_per_unit, 256, 2, 1, 16384);
/* Along K-major lines, for one or two rows, they grow until each takes at most so many turns. */
TUNABLE(gemv_turns, 2, 2, 1, 1024);
/* The least rows for NVIDIA's matrix units, which take up to 16. */
TUNABLE(gemv_fragment_rows, 3, 3, 1, 17);

enum { BATCH, ROW, COLUMN };
enum { VECTOR_BYTES = 16, SECTOR_BYTES = 32, WARP = 32, QUARTERS = 4 };

static bool is_int4(const gemv *job) {
  return job->weights && job->weights->bits == 4;
}

/* Whole vectors or single elements, so that few programs serve all sizes. */
static int vector_along_rows(matrices lines) {
  int whole = VECTOR_BYTES / (int)dtype_size(lines.dtype);
  return row_vector(&lines, whole, false) == whole ? whole : 1;
}

static void plan_loads(const op_call *call, const gemv *job, gemv_plan *plan) {
  plan->depth_vector = plan->column_vector = 1;
  if (is_int4(job))
    plan->depth_vector = (int)pack_depth(job->weights) / QUARTERS;
  else if (plan->k_major)
    plan->depth_vector = vector_along_rows(matrices_transposed(matrices_of(&job->b)));
  else if (!job->weights)
    plan->column_vector = vector_along_rows(matrices_of(&job->b));
  plan->a_vector = plan->depth_vector > 1 ? vector_along_rows(matrices_of(&job->a)) : 1;
  plan->columns = plan->column_vector > 1 ? plan->column_vector : (int)TUNED(call, gemv_columns);
  int64_t loads = TUNED(call, gemv_loads);
  if (plan->depth_vector * plan->column_vector == 1)
    loads *= 2;
  if (plan->rows > 2) /* They take the registers. */
    loads /= 2;
  plan->ahead = (int)larger(loads * plan->column_vector / plan->columns, 1);
  if (has_few_registers(call->device) && is_int4(job) &&
      job->weights->group < pack_depth(job->weights))
    plan->columns = 2; /* Each has several scales. */
}

/* Neighbours must read whole sectors of memory: in a team if `b` is K-major, else across teams. */
static void plan_teams(const op_call *call, const gemv *job, gemv_plan *plan) {
  int64_t steps = job->a.shape[COLUMN] / plan->depth_vector;
  int64_t strips = job->out.shape[BATCH] * plan->strips;
  int64_t wanted = compute_units(call) * TUNED(call, gemv_items_per_unit);
  int64_t per_sector = divide_up(SECTOR_BYTES, plan->columns * dtype_size(job->a.dtype));
  int64_t least_teams = plan->k_major ? 1 : smaller(per_sector, plan->strips);
  int team = (int)larger(plan->columns, is_int4(job) ? QUARTERS : 1); /* As the kernel needs it. */
  int64_t turn_team = divide_up(steps, plan->ahead), least = smaller(turn_team, WARP);
  if (plan->rows <= 2 && plan->depth_vector > 1) /* Short-lived groups end more evenly. */
    least = larger(least, divide_up(turn_team, TUNED(call, gemv_turns)));
  while (2 * least_teams * team <= plan->group && team < steps &&
         (plan->blocks * strips * team < wanted || (plan->k_major && team < least)))
    team *= 2;
  plan->team = team;
  plan->adjacent = is_int4(job) ? QUARTERS : plan->k_major ? team : 1;
  plan->groups = plan->blocks * divide_up(strips * team, plan->group);
}

static void plan_for_gpu(const op_call *call, const gemv *job, gemv_plan *plan) {
  plan_loads(call, job, plan);
  int64_t item_bytes = (plan->rows + plan->columns + 1) * (int64_t)sizeof(float);
  plan->group = group_size(
      call, smaller(TUNED(call, gemv_group), power_of_two_below(local_memory(call) / item_bytes)));
  plan->strips = divide_up(job->out.shape[COLUMN], plan->columns);
  plan_teams(call, job, plan);
}

/* Each strip widens `a` anew, so they are as wide as the cores allow. */
static void plan_for_cpu(const op_call *call, const gemv *job, gemv_plan *plan) {
  int64_t columns = job->out.shape[COLUMN], each = job->out.shape[BATCH] * plan->blocks;
  int64_t wanted = divide_up(compute_units(call) * TUNED(call, gemv_items_per_unit), each);
  int64_t strips = round_up(divide_up(columns, MOST_SERIAL_COLUMNS), wanted);
  plan->columns = (int)round_up(divide_up(columns, strips), 32);
  plan->strips = divide_up(columns, plan->columns);
  plan->group = 1;
  plan->groups = each * plan->strips;
}

bool suits_fragments(const op_call *call, const gemv *job) {
  enum { LEAST_DEPTH = 512, SHORT_DEPTH = 2048 }; /* Few short strips beat two launches. */
  int64_t rows = job->a.shape[ROW], strips = divide_up(job->b.shape[COLUMN], FRAGMENT_COLUMNS);
  return rows >= TUNED(call, gemv_fragment_rows) && rows <= 2 * MOST_BLOCK_ROWS &&
         dtype_in(job->a.dtype, HALVES) && call->device->gpu_shapes &&
         group_size(call, WARP) == WARP && job->a.shape[BATCH] == 1 &&
         job->a.shape[COLUMN] >= LEAST_DEPTH &&
         (3 * strips >= compute_units(call) || job->a.shape[COLUMN] <= SHORT_DEPTH) &&
         vector_along_rows(matrices_of(&job->a)) > 1 &&
         (job->weights ? has_runs(job->weights)
                       : vector_along_rows(matrices_transposed(matrices_of(&job->b))) > 1);
}

/* A run is 16 bytes of weights, and a step has two. Longer runs hold more of `a` beside them. */
static gemv_plan plan_fragments(const op_call *call, const gemv *job) {
  int run = job->weights ? 128 / job->weights->bits : 8;
  int64_t strips = divide_up(job->b.shape[COLUMN], FRAGMENT_COLUMNS);
  int64_t group = TUNED(call, gemv_group), loads = TUNED(call, gemv_loads);
  if (!job->weights && strips >= 6 * compute_units(call)) { /* Small groups are all resident. */
    bool has_spare_registers = job->a.shape[ROW] <= MOST_BLOCK_ROWS;
    group = larger(group / (has_spare_registers ? 4 : 2), WARP);
    loads *= has_spare_registers ? 2 : 1;
  }
  return (gemv_plan){.rows = (int)round_up(job->a.shape[ROW], MOST_BLOCK_ROWS),
                     .columns = FRAGMENT_COLUMNS,
                     .group = group_size(call, group),
                     .blocks = 1,
                     .strips = strips,
                     .groups = strips,
                     .depth_vector = run,
                     .ahead = (int)larger(loads * 8 / run, 1)};
}

gemv_plan plan_gemv(const op_call *call, const gemv *job, int tier) {
  if (tier != TIER_PORTABLE)
    return plan_fragments(call, job);
  bool is_gpu = call->device->gpu_shapes;
  int64_t rows = job->out.shape[ROW], most = is_gpu && !job->weights ? MOST_BLOCK_ROWS : 4;
  if (has_few_registers(call->device))
    most /= 2;
  matrices b = matrices_of(&job->b);
  gemv_plan plan = {.rows = (int)power_of_two_above(smaller(rows, most)),
                    .k_major = is_int4(job) || !has_long_rows(&b)};
  plan.blocks = divide_up(rows, plan.rows);
  (is_gpu ? plan_for_gpu : plan_for_cpu)(call, job, &plan);
  return plan;
}
