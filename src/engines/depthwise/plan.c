/* The width of strips, the tiles of the direct kernel, and the images of a group. */
#include "engines/depthwise/plan.h"

#include "runtime/call/launch.h"
#include "runtime/tuning/tuning.h"

POWER_OF_TWO_TUNABLE(depthwise_group, 64, 32, 16, 256);
TUNABLE(depthwise_columns, 4, 4, 1, 8);
TUNABLE(depthwise_narrow_columns, 2, 2, 1, 8);
TUNABLE(depthwise_wide_columns, 7, 4, 1, 8);
TUNABLE(depthwise_rows, 28, 64, 1, 256);
TUNABLE(depthwise_groups_per_unit, 16, 4, 1, 1024);
TUNABLE(depthwise_direct_groups_per_unit, 32, 4, 1, 1024);
TUNABLE(depthwise_gradient_groups_per_unit, 6, 4, 1, 1024);
TUNABLE(depthwise_items_per_unit, 512, 32, 1, 65536);
TUNABLE(depthwise_images, 4, 64, 1, 1024);

enum {
  DIRECT_BYTES = 14 << 10, /* Of local memory, for the filters and then for their gradients. */
  MOST_PARTIALS = 8 << 20
};

static void set_columns(const depthwise_job *job, depthwise_plan *plan, int64_t columns) {
  plan->strip_columns = round_up(columns, job->backward ? job->columns.stride : 1);
  plan->tiling.across = divisor_of(divide_up(plan->tiling.width, plan->strip_columns));
}

/* Strips are narrow where the window or the filter takes many registers. */
static int64_t usual_columns(const op_call *call, const depthwise_job *job) {
  bool is_narrow = job->backward ? job->result && job->gradient && taps_of(job) > MEDIUM_FILTER
                                 : job->columns.stride > 1;
  is_narrow |= has_few_registers(call->device) && (taps_of(job) > SMALL_FILTER || job->gradient);
  return is_narrow ? TUNED(call, depthwise_narrow_columns) : TUNED(call, depthwise_columns);
}

static void plan_direct(const op_call *call, const depthwise_job *job, depthwise_plan *plan) {
  /* A load from global memory costs several instructions, which a wide strip shares. */
  if (job->columns.taps > 3 && job->columns.stride == 1 && taps_of(job) <= LARGE_FILTER &&
      !has_few_registers(call->device))
    set_columns(job, plan, TUNED(call, depthwise_wide_columns));
  plan->scale = 1;
  plan->group = group_size(call, TUNED(call, depthwise_group));
  plan->local_bytes = smaller(DIRECT_BYTES, local_memory(call));
  plan->most_planes =
      clamped(plan->local_bytes / dtype_size(job->source->dtype) / taps_of(job), 1, plan->group);
  depthwise_tiling *tiling = &plan->tiling;
  int64_t all_steps = plane_steps(job), across = tiling->across.value;
  int64_t side_by_side = (int64_t)tiling->images * tiling->channels * across;
  int64_t to_fill = compute_units(call) * TUNED(call, depthwise_items_per_unit) / side_by_side;
  /* A low strip would spend most of its steps on the rows around it. */
  int64_t strips = larger(divide_up(all_steps, TUNED(call, depthwise_rows)),
                          smaller(to_fill, all_steps / larger(2 * job->rows.taps - 3, 1)));
  int64_t steps = divide_up(all_steps, strips);
  strips = divide_up(all_steps, steps) * across;
  tiling->planes_first = is_interleaved(leading_tensor(job));
  int64_t together = larger(power_of_two_in(tiling->channels, LANES), LANES / 4);
  int64_t planes = larger(power_of_two_below(plan->group / strips),
                          tiling->planes_first ? smaller(together, plan->group) : 1);
  tiling->planes = divisor_of(smaller(planes, smaller(plan->most_planes, tiling->channels)));
  tiling->members = divisor_of(smaller(strips, plan->group / tiling->planes.value));
  tiling->strip_rows = (int32_t)(steps * step_rows(job));
}

/* A group takes several images, which spares it loading its filters and adding up gradients. */
static int64_t count_sets(const op_call *call, const depthwise_job *job,
                          const depthwise_plan *plan) {
  const depthwise_tiling *tiling = &plan->tiling;
  int64_t per_unit = !plan->is_staged ? TUNED(call, depthwise_direct_groups_per_unit)
                     : job->gradient  ? TUNED(call, depthwise_gradient_groups_per_unit)
                                      : TUNED(call, depthwise_groups_per_unit);
  /* Fewer groups fit when a filter takes more registers. Larger ones still make two whole waves. */
  if (plan->is_staged && !job->gradient && taps_of(job) > SMALL_FILTER &&
      taps_of(job) <= MEDIUM_FILTER)
    per_unit = divide_up(per_unit * 3, 4);
  per_unit = divide_up(per_unit, plan->scale);
  int64_t most_images = TUNED(call, depthwise_images) * (job->gradient ? 2 : 1);
  int64_t wave = compute_units(call) * per_unit, tiles = tiling->runs.value * tiling->bands.value;
  /* Whole waves of groups, since a last one that is nearly empty takes as long as the others. */
  int64_t waves = divide_up(tiles * tiling->images, wave * most_images);
  int64_t room = MOST_PARTIALS / sums_of(job) / tiling->channels / tiling->bands.value;
  return clamped(smaller(waves * wave / tiles, job->gradient ? room : INT64_MAX), 1,
                 tiling->images);
}

depthwise_plan plan_depthwise(const op_call *call, const depthwise_job *job) {
  const int64_t *source = job->source->shape, *result = leading_tensor(job)->shape;
  int64_t channels = larger(source[CHANNEL], result[CHANNEL]);
  int64_t multiplier = channels / smaller(source[CHANNEL], result[CHANNEL]);
  depthwise_plan plan = {.tiling = {.multiplier = divisor_of(multiplier),
                                    .images = (int32_t)result[IMAGE],
                                    .channels = (int32_t)channels,
                                    .source_height = (int32_t)source[ROW],
                                    .source_width = (int32_t)source[COLUMN],
                                    .height = (int32_t)result[ROW],
                                    .width = (int32_t)result[COLUMN]},
                         .source_vector = 1,
                         .result_vector = 1};
  set_columns(job, &plan, usual_columns(call, job));
  /* Wide rows leave many of a usual group idle. Gradients lack the local memory to gain by more. */
  int64_t usual = TUNED(call, depthwise_group);
  plan.scale = plan.tiling.across.value > (job->backward ? usual : usual / 2) ? 2 : 1;
  plan.group = group_size(call, plan.scale * usual);
  plan.is_staged = multiplier == 1 && plan_depthwise_staged(call, job, &plan);
  if (!plan.is_staged)
    plan_direct(call, job, &plan);
  depthwise_tiling *tiling = &plan.tiling;
  int64_t strips = divide_up(tiling->height, tiling->strip_rows) * tiling->across.value;
  tiling->bands = divisor_of(divide_up(strips, tiling->members.value));
  tiling->runs = divisor_of(divide_up(tiling->channels, tiling->planes.value));
  tiling->sets = (int32_t)count_sets(call, job, &plan);
  plan.parts = tiling->sets * tiling->bands.value;
  return plan;
}
