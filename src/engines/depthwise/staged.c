/* Planning the staged depthwise kernel: tiles that fit local memory and keep a group busy. */
#include "engines/depthwise/plan.h"

#include "runtime/call/launch.h"
#include "runtime/tuning/tuning.h"

POWER_OF_TWO_TUNABLE(depthwise_vector, 4, 1, 1, 4);
TUNABLE(depthwise_tile_bytes, 12800, 0, 0, 49152);
TUNABLE(depthwise_fused_tile_bytes, 32000, 0, 0, 49152);
TUNABLE(depthwise_fused_stages, 2, 1, 1, 2);
TUNABLE(depthwise_tiles_per_unit, 8, 1, 1, 64);

enum {
  ALIGNMENT_BYTES = 5 * 32, /* What the rooms of a group lose to it. */
  STRIP_OVERHEAD = 2        /* What a strip costs beside its steps, in steps. */
};

/* A band of `strips` on top of each other, each `steps` high, in `planes` channels. */
typedef struct tile_shape {
  int64_t planes, strips, steps;
} tile_shape;

static int64_t wanted_tiles(const op_call *call) {
  return compute_units(call) * TUNED(call, depthwise_tiles_per_unit);
}

/* Shares local memory between the input's side and the output's in the ratio of the strides. */
static void choose_rooms(const op_call *call, const depthwise_job *job, depthwise_plan *plan) {
  bool fused = job->result && job->gradient;
  int64_t wanted =
      fused ? TUNED(call, depthwise_fused_tile_bytes) : TUNED(call, depthwise_tile_bytes);
  /* Without copies in the background, a tile passes through registers. */
  bool is_tight = has_few_registers(call->device);
  plan->local_bytes = smaller(plan->scale * wanted /
                                  (!is_tight ? 1
                                   : fused   ? 3
                                             : 2),
                              local_memory(call) - ALIGNMENT_BYTES);
  plan->stages = fused && !is_tight ? TUNED(call, depthwise_fused_stages) : 1;
  int64_t area = job->rows.stride * job->columns.stride;
  int64_t source = job->backward ? 1 : area, result = job->backward ? area : 1;
  int64_t shares =
      plan->stages * (source + (job->factor ? result : 0)) + (job->result ? result : 0);
  int64_t share = plan->local_bytes / dtype_size(job->source->dtype) / shares;
  plan->source_room = share * source;
  plan->result_room = share * result;
  plan->most_planes = smaller(plan->result_room / taps_of(job), plan->group);
}

/* The most steps that a band of one plane can have in local memory, which may be less than one. */
static int64_t band_limit(const depthwise_job *job, const depthwise_plan *plan) {
  const convolution_axis *rows = &job->rows;
  int64_t source_rows = plan->source_room / job->source->shape[COLUMN];
  int64_t by_source = job->backward ? source_rows - divide_up(rows->taps - 1, rows->stride)
                                    : (source_rows - rows->taps + rows->stride) / rows->stride;
  return smaller(by_source, plan->result_room / plan->tiling.width / step_rows(job));
}

/* Of the tiles that fit, finds the one that takes the fewest instructions. */
static bool choose_staged_tile(const op_call *call, const depthwise_job *job,
                               const depthwise_plan *plan, tile_shape *best) {
  const depthwise_tiling *tiling = &plan->tiling;
  int64_t all_steps = plane_steps(job), across = tiling->across.value;
  int64_t all_planes = (int64_t)tiling->images * tiling->channels;
  int64_t whole_planes = smaller(plan->source_room / tiling->source_height / tiling->source_width,
                                 plan->result_room / tiling->height / tiling->width);
  int64_t most_steps = whole_planes > 0 ? all_steps : band_limit(job, plan);
  int64_t overhead = STRIP_OVERHEAD + (job->rows.taps - 1) / job->rows.stride / 2;
  double least = 0;
  for (int64_t strips = 1; strips <= smaller(plan->group / across, most_steps); strips++) {
    int64_t steps = whole_planes > 0 ? divide_up(all_steps, strips) : most_steps / strips;
    int64_t bands = divide_up(all_steps, steps * strips);
    int64_t planes =
        clamped(plan->group / (across * strips), 1, clamped(whole_planes, 1, plan->most_planes));
    int64_t runs = divide_up(tiling->channels, planes);
    tile_shape shape = {divide_up(tiling->channels, runs), strips,
                        divide_up(all_steps, bands * strips)};
    int64_t tiles =
        larger(all_planes / tiling->channels * runs * bands, wanted_tiles(call) / plan->scale);
    /* Idle work-items cost half, since they hold their registers and the group's local memory. */
    int64_t items = round_up(shape.planes * strips * across, LANES) + plan->group;
    double cost = (double)tiles * (double)(items * (shape.steps + overhead));
    if (least == 0 || cost < least) {
      least = cost;
      *best = shape;
    }
  }
  return least > 0;
}

/* Rows of both sides are read and written in vectors that match in width. */
static void choose_vectors(const op_call *call, const depthwise_job *job, depthwise_plan *plan) {
  int64_t stride = job->columns.stride;
  int64_t input_columns = plan->strip_columns * (job->backward ? 1 : stride);
  /* Beside a large filter's products the loads weigh little, and are not worth more programs. */
  int64_t widest = smaller(TUNED(call, depthwise_vector), taps_of(job) > LARGE_FILTER   ? 1
                                                          : taps_of(job) > SMALL_FILTER ? 2
                                                                                        : 4);
  int limit = (int)power_of_two_in(input_columns, widest);
  int64_t source = vector_width(job->source, limit);
  int64_t result = vector_width(leading_tensor(job), limit);
  if (job->factor)
    result = vector_width(job->factor, (int)result);
  int64_t input = job->backward ? smaller(result, source * power_of_two_in(stride, limit))
                                : smaller(source, result * power_of_two_in(stride, limit));
  int64_t output = input / power_of_two_in(stride, input);
  plan->source_vector = job->backward ? output : input;
  plan->result_vector = job->backward ? input : output;
}

bool plan_depthwise_staged(const op_call *call, const depthwise_job *job, depthwise_plan *plan) {
  tile_shape shape = {0};
  choose_rooms(call, job, plan);
  /* Each end of a run takes up to seven work-items, and an array cannot be empty. */
  if (!is_planar(job->source) || !is_planar(leading_tensor(job)) ||
      (job->factor && !is_planar(job->factor)) || plan->group < 16 ||
      smaller(plan->source_room, plan->result_room) < 8 || plan->most_planes < 1 ||
      !choose_staged_tile(call, job, plan, &shape))
    return false;
  depthwise_tiling *tiling = &plan->tiling;
  tiling->planes = divisor_of(shape.planes);
  tiling->members = divisor_of(shape.strips * tiling->across.value);
  tiling->strip_rows = (int32_t)(shape.steps * step_rows(job));
  tiling->band_rows = (int32_t)(shape.strips * tiling->strip_rows);
  choose_vectors(call, job, plan);
  return true;
}
