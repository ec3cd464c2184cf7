/* Choosing the strips, work-groups and parts of a job of the channels engine. */
#include "engines/channels/plan.h"

#include "runtime/call/launch.h"
#include "runtime/tuning/tuning.h"

/* Channels are joined until a strip's row is this long, or to widen vectors up to this row. */
POWER_OF_TWO_TUNABLE(channels_row_bytes, 64, 64, 1, 256);
TUNABLE(channels_most_width, 128, 64, 0, 1024);
/* One work-group takes a whole strip up to this size, or up to the next if strips are many. */
TUNABLE(channels_small_strip, 128 << 10, 16 << 10, 0, INT32_MAX);
TUNABLE(channels_large_strip, 512 << 10, 1 << 20, 0, INT32_MAX);
/* Many: for each 100 compute units. */
TUNABLE(channels_many_strips, 50, 100, 0, 10000);
/* The most work-items, and the most bytes that each holds, for whole strips and for parts. */
POWER_OF_TWO_TUNABLE(channels_whole_group, 1024, 128, 128, 1024);
POWER_OF_TWO_TUNABLE(channels_whole_bytes, 128, 16, 16, 128);
POWER_OF_TWO_TUNABLE(channels_part_group, 256, 128, 128, 1024);
POWER_OF_TWO_TUNABLE(channels_part_bytes, 64, 16, 16, 128);
/* Work-items for each compute unit, that can run at once. */
TUNABLE(channels_unit_items, 1024, 1, 1, 1 << 20);
/* Work-groups for each compute unit, before a part gets more than one chunk. */
TUNABLE(channels_unit_parts, 16, 4, 1, 1024);

/* The most elements of a work-item where a few short channels share one program; 0 for never. */
TUNABLE(channels_plain_steps, 8, 0, 0, 16);

/* The size of a strip that one work-item sweeps alone, as suits a CPU; 0 for never. */
TUNABLE(channels_serial_strip, 0, 256 << 10, 0, INT32_MAX);

enum {
  VECTOR_BYTES = 16,
  LEAST_GROUP = 128,
  FEW_STEPS = 2,
  MOST_STEPS = 16,
  MOST_LANES = 4,
  PLAIN_GROUP = 256,
  MOST_PLAIN_ROWS = 32, /* Each row of a channel is another piece of memory. */
  LEAST_SERIAL_PLANE = 16,
  MOST_SERIAL_ROWS = 1 << 14 /* Which bounds the rounding error of merging row by row. */
};

static int64_t input_count(const channels_job *job) {
  return job->gradient ? 2 : 1;
}

/* The widest vector along a plane, or along a whole row if `joined`: 0 if rows have gaps. */
static int64_t widest_vector(const channels_job *job, bool joined, int64_t limit) {
  const clops_tensor *tensors[] = {job->input, job->gradient, job->output};
  for (size_t i = 0; i < COUNT_OF(tensors); i++) {
    if (!tensors[i])
      continue;
    clops_tensor view = *tensors[i];
    if (joined) {
      if (view.stride[1] != view.shape[2] || (view.shape[2] > 1 && view.stride[2] != 1))
        return 0;
      view.rank = 2;
      view.shape[1] *= view.shape[2];
      view.stride[1] = 1;
    }
    limit = vector_width(&view, (int)limit);
  }
  return limit;
}

/* With several channels, every lane of a work-group puts its sums into local memory. */
static int64_t largest_group(const op_call *call, const channels_job *job,
                             const channels_plan *plan, int64_t lanes) {
  int64_t number = dtype_size(dtype_computed_as(job->input->dtype));
  int64_t room = local_memory(call) / number - (int64_t)4 * MOST_JOINED;
  return group_size(call, power_of_two_below(room / (lanes * plan->summary_size)));
}

/* A strip is one channel, unless several give longer runs of memory or wider vectors. */
static void choose_strips(const op_call *call, const channels_job *job, channels_plan *plan) {
  int64_t channels = job->input->shape[1], plane = job->input->shape[2];
  int64_t size = dtype_size(job->input->dtype), lanes = smaller(VECTOR_BYTES / size, MOST_LANES);
  plan->strip_channels = 1;
  plan->vector = (int)widest_vector(job, false, VECTOR_BYTES / size);
  int64_t vector = widest_vector(job, true, lanes);
  if (vector == 0 || job->rows != ROWS_ALIKE || element_count(job->input) == 0)
    return;
  int64_t joined = power_of_two_above(divide_up(TUNED(call, channels_row_bytes), plane * size));
  joined = smaller(joined, smaller(power_of_two_above(channels), MOST_JOINED));
  joined = larger(joined, vector / power_of_two_in(plane, vector));
  int64_t most = smaller(TUNED(call, channels_most_width), largest_group(call, job, plan, vector));
  if (joined > 1 && joined * plane / vector <= most) {
    plan->strip_channels = (int)joined;
    plan->vector = (int)vector;
  }
}

static bool takes_whole_strips(const op_call *call, const channels_job *job,
                               const channels_plan *plan) {
  const tiling *tiles = &plan->tiles;
  int64_t bytes = tiles->rows * tiles->width.value * plan->vector * dtype_size(job->input->dtype);
  bool many = tiles->strips.value * 100 >= compute_units(call) * TUNED(call, channels_many_strips);
  int64_t most = many ? TUNED(call, channels_large_strip) : TUNED(call, channels_small_strip);
  return plan->sums && bytes <= most / input_count(job);
}

static int64_t most_steps(const op_call *call, const channels_job *job, const channels_plan *plan,
                          bool whole) {
  int64_t held = whole ? TUNED(call, channels_whole_bytes) : TUNED(call, channels_part_bytes);
  int64_t step_bytes = larger((int64_t)plan->vector * dtype_size(job->input->dtype), 4);
  return clamped(held / step_bytes / input_count(job), 1, MOST_STEPS);
}

/*
 * Small jobs are bound by latency, so groups are as large as lets all run at once. In a large job
 * they just hold a strip. Work-items with several channels need about twice the registers.
 */
static int64_t choose_group(const op_call *call, const channels_job *job, const channels_plan *plan,
                            bool whole) {
  const tiling *tiles = &plan->tiles;
  bool joined = plan->strip_channels > 1;
  int64_t vectors = tiles->rows * tiles->width.value, most = TUNED(call, channels_part_group);
  int64_t unit_items = TUNED(call, channels_unit_items) / (joined ? 2 : 1);
  int64_t at_once = power_of_two_below(compute_units(call) * unit_items / tiles->strips.value);
  int64_t holding = power_of_two_above(divide_up(vectors, most_steps(call, job, plan, whole)));
  if (whole)
    most = joined ? clamped(at_once, most, 2 * most) : TUNED(call, channels_whole_group);
  int64_t busy = power_of_two_above(divide_up(vectors, FEW_STEPS));
  int64_t group = smaller(smaller(larger(at_once, holding), busy), most);
  group = larger(group, larger(joined ? power_of_two_above(tiles->width.value) : 1, LEAST_GROUP));
  return smaller(group, largest_group(call, job, plan, joined ? plan->vector : 1));
}

static void choose_chunks(const op_call *call, const channels_job *job, bool whole,
                          channels_plan *plan) {
  tiling *tiles = &plan->tiles;
  tiles->step_rows = plan->group / tiles->width.value;
  int64_t all_steps = plan->strip_channels > 1
                          ? divide_up(tiles->rows, tiles->step_rows)
                          : divide_up(tiles->rows * tiles->width.value, plan->group);
  int64_t steps = power_of_two_above(larger(all_steps, FEW_STEPS));
  plan->steps = (int)smaller(steps, most_steps(call, job, plan, whole));
  tiles->chunks = larger(divide_up(all_steps, plan->steps), 1);
}

static bool suits_serial(const op_call *call, const channels_job *job) {
  if (job->input->stride[2] != 1 || (job->gradient && job->gradient->stride[2] != 1) ||
      (job->output && job->output->stride[2] != 1))
    return false;
  const int64_t *shape = job->input->shape;
  /* One core with vectors is worth about four without. */
  return !call->device->gpu_shapes && TUNED(call, channels_serial_strip) > 0 &&
         shape[0] <= MOST_SERIAL_ROWS && shape[1] * 4 >= compute_units(call) &&
         shape[2] >= LEAST_SERIAL_PLANE;
}

static void plan_serial(const op_call *call, const channels_job *job, channels_plan *plan) {
  const clops_tensor *input = job->input;
  int64_t bytes = element_count(input) * dtype_size(input->dtype) * input_count(job);
  int64_t strips = larger(divide_up(bytes, TUNED(call, channels_serial_strip)),
                          compute_units(call) * TUNED(call, channels_unit_parts));
  strips = clamped(strips, divide_up(input->shape[1], MOST_JOINED), input->shape[1]);
  plan->serial = true;
  plan->group = plan->vector = plan->strip_channels = plan->steps = 1;
  plan->tiles = (tiling){.rows = input->shape[0],
                         .channels = input->shape[1],
                         .plane = divisor_of(input->shape[2]),
                         .strips = divisor_of(strips),
                         .parts = 1};
}

/* A job that takes one round of loads gains nothing from vectors or from joining channels. */
static bool suits_plain(const op_call *call, const channels_job *job) {
  const int64_t *shape = job->input->shape;
  return shape[1] <= compute_units(call) && shape[0] > 0 && shape[0] <= MOST_PLAIN_ROWS &&
         shape[0] * shape[2] <= TUNED(call, channels_plain_steps) * group_size(call, PLAIN_GROUP);
}

/* One program for any plane and alignment. */
static void plan_plain(const op_call *call, const channels_job *job, channels_plan *plan) {
  const int64_t *shape = job->input->shape;
  plan->group = group_size(call, PLAIN_GROUP);
  plan->steps = (int)TUNED(call, channels_plain_steps);
  plan->vector = plan->strip_channels = 1;
  plan->tiles = (tiling){.rows = shape[0],
                         .channels = shape[1],
                         .plane = divisor_of(shape[2]),
                         .strips = divisor_of(shape[1]),
                         .width = divisor_of(shape[2]),
                         .chunks = 1,
                         .part_chunks = 1,
                         .parts = 1};
}

channels_plan channels_plan_for(const op_call *call, const channels_job *job) {
  const int64_t *shape = job->input->shape;
  channels_plan plan = {.sums = !job->frozen || job->weight_gradient || job->bias_gradient,
                        .summary_size = job->gradient ? 2 : 3};
  if (suits_serial(call, job)) {
    plan_serial(call, job, &plan);
    return plan;
  }
  if (suits_plain(call, job)) {
    plan_plain(call, job, &plan);
    return plan;
  }
  choose_strips(call, job, &plan);
  tiling *tiles = &plan.tiles;
  *tiles = (tiling){.rows = shape[0],
                    .channels = shape[1],
                    .plane = divisor_of(shape[2]),
                    .strips = divisor_of(divide_up(shape[1], plan.strip_channels)),
                    .width = divisor_of(plan.strip_channels * shape[2] / plan.vector)};
  bool whole = takes_whole_strips(call, job, &plan);
  plan.group = (int)choose_group(call, job, &plan, whole);
  choose_chunks(call, job, whole, &plan);

  /* Every part merges the partial sums of all, so strips of many channels get fewer parts. */
  int64_t groups = compute_units(call) * TUNED(call, channels_unit_parts);
  int64_t parts =
      smaller(divide_up(groups, tiles->strips.value), 8 * plan.group / plan.strip_channels);
  tiles->part_chunks = whole ? tiles->chunks : plan.sums ? divide_up(tiles->chunks, parts) : 1;
  tiles->parts = divide_up(tiles->chunks, tiles->part_chunks);
  return plan;
}
