/* Batch and group norm as regions, with the formulas of the channels engine. */
#include "engines/channels/channels.h"
#include "engines/map/copy.h"
#include "graph/lift.h"

/* A tensor of [rows, channels, plane] as [rows, samples, groups, plane]. */
static clops_tensor by_groups(const clops_tensor *tensor, int64_t groups) {
  const int64_t *shape = tensor->shape, *stride = tensor->stride;
  return (clops_tensor){tensor->buffer,
                        tensor->offset,
                        tensor->dtype,
                        4,
                        {shape[0], shape[1] / groups, groups, shape[2]},
                        {stride[0], stride[1] * groups, stride[1], stride[2]}};
}

static clops_tensor for_channels(const clops_tensor *series, int64_t groups) {
  clops_tensor planes = {series->buffer,           series->offset,           series->dtype, 3,
                         {1, series->shape[0], 1}, {0, series->stride[0], 0}};
  return by_groups(&planes, groups);
}

static int load_statistic(lifter *state, const clops_tensor *series, int64_t groups) {
  clops_tensor view = for_channels(series, groups);
  return load_f32(state, &view);
}

static int load_parameter(lifter *state, const channels_job *job, const clops_tensor *series) {
  if (job->rows == ROWS_ALIKE)
    return load_statistic(state, series, 1);
  int64_t rows = job->input->shape[0], stride = series->stride[0];
  clops_tensor view = {series->buffer,
                       series->offset,
                       series->dtype,
                       4,
                       {rows, 1, job->groups, 1},
                       {stride, 0, rows * stride, 0}};
  return load_f32(state, &view);
}

static bool describe_affine_map(lifter *state, const channels_job *job, const clops_tensor *mean,
                                const clops_tensor *spread) {
  int64_t groups = job->rows == ROWS_ALIKE ? 1 : job->groups;
  clops_tensor input = by_groups(job->input, groups), output = by_groups(job->output, groups);
  lift_begin(state, shape_of(&input));
  int scale = load_statistic(state, spread, groups);
  if (job->frozen)
    scale = COMPUTE(state, "rsqrt(a + b)", scale, number_f32(state, job->epsilon));
  if (job->weight)
    scale = COMPUTE(state, "a * b", scale, load_parameter(state, job, job->weight));
  int centred =
      COMPUTE(state, "a - b", load_f32(state, &input), load_statistic(state, mean, groups));
  lift_store(
      state, &output,
      job->bias ? COMPUTE(state, "a * b + c", centred, scale, load_parameter(state, job, job->bias))
                : COMPUTE(state, "a * b", centred, scale));
  return lift_check(state, false);
}

/* The map must not see statistics that were rounded to a half. */
static clops_status exact_statistic(op_call *call, const clops_tensor *saved, clops_tensor *exact) {
  *exact = *saved;
  return saved->dtype == CLOPS_F32 ? CLOPS_OK
                                   : call_scratch(call, CLOPS_F32, saved->shape[0], exact);
}

static clops_status find_statistics(op_call *call, const channels_job *job,
                                    const clops_tensor exact[2]) {
  if (job->frozen) {
    map copies = {.expressions = {"a", "rsqrt(b + c)"},
                  .dtype = CLOPS_F32,
                  .inputs = {clops_tensor_value(job->running_mean),
                             clops_tensor_value(job->running_variance), clops_float(job->epsilon)}};
    return map_run_many(call, &copies, (const clops_tensor *[]){job->mean, job->inverse_deviation},
                        2);
  }
  channels_job sums = *job;
  sums.output = sums.weight = sums.bias = NULL;
  sums.mean = &exact[0], sums.inverse_deviation = &exact[1];
  TRY(channels_run(call, &sums));
  if (job->mean->dtype == CLOPS_F32)
    return CLOPS_OK;
  TRY(copy_tensor(call, &exact[0], job->mean));
  return copy_tensor(call, &exact[1], job->inverse_deviation);
}

/* The engine still finds the statistics. What it would do with them is a map. */
static bool lift_norm(lifter *state, const channels_job *job) {
  clops_tensor exact[2];
  if (exact_statistic(state->call, job->mean, &exact[0]) != CLOPS_OK ||
      exact_statistic(state->call, job->inverse_deviation, &exact[1]) != CLOPS_OK ||
      !describe_affine_map(state, job, job->frozen ? job->running_mean : &exact[0],
                           job->frozen ? job->running_variance : &exact[1]))
    return false;
  state->status = find_statistics(state->call, job, exact);
  return lift_add(state);
}

static void store_series(lifter *state, const clops_tensor *series, int stored) {
  if (!series)
    return;
  clops_tensor view = for_channels(series, 1);
  lift_store(state, &view, stored);
}

/* Begins a region, and gives the gradient and the centred input. */
static void begin_backward(lifter *state, const channels_job *job, int *gradient, int *centred) {
  clops_tensor input = by_groups(job->input, 1), incoming = by_groups(job->gradient, 1);
  lift_begin(state, shape_of(&input));
  *gradient = load_f32(state, &incoming);
  *centred = COMPUTE(state, "a - b", load_f32(state, &input), load_statistic(state, job->mean, 1));
}

enum { GRADIENT_SCALE, INPUT_SCALE, SHIFT, COEFFICIENTS };

static bool describe_sums(lifter *state, const channels_job *job,
                          const clops_tensor *coefficients) {
  enum { ROWS_AND_PLANE = 1 << 0 | 1 << 3 };
  int gradient = 0, centred = 0;
  begin_backward(state, job, &gradient, &centred);
  int sum = sum_over(state, ROWS_AND_PLANE, gradient);
  int products = sum_over(state, ROWS_AND_PLANE, COMPUTE(state, "a * b", gradient, centred));
  int inverse = load_statistic(state, job->inverse_deviation, 1), scale = inverse;
  if (job->weight)
    scale = COMPUTE(state, "a * b", inverse, load_statistic(state, job->weight, 1));
  int share = number_f32(state, -1 / (double)points_in(&state->work, ROWS_AND_PLANE));
  store_series(state, job->weight_gradient, COMPUTE(state, "a * b", products, inverse));
  store_series(state, job->bias_gradient, sum);
  store_series(state, &coefficients[GRADIENT_SCALE], scale);
  store_series(state, &coefficients[INPUT_SCALE],
               COMPUTE(state, "a * b * c * c * d", products, share, inverse, scale));
  store_series(state, &coefficients[SHIFT], COMPUTE(state, "a * b * c", sum, share, scale));
  return lift_check(state, false);
}

static bool describe_input_gradient(lifter *state, const channels_job *job,
                                    const clops_tensor *coefficients) {
  int gradient = 0, centred = 0, loaded[COEFFICIENTS];
  begin_backward(state, job, &gradient, &centred);
  for (int i = 0; i < COEFFICIENTS; i++)
    loaded[i] = load_statistic(state, &coefficients[i], 1);
  clops_tensor output = by_groups(job->output, 1);
  lift_store(state, &output,
             COMPUTE(state, "a * b + (c * d + e)", gradient, loaded[GRADIENT_SCALE], centred,
                     loaded[INPUT_SCALE], loaded[SHIFT]));
  return lift_check(state, false);
}

/* Batch norm's backward, as two sums and a map, so that both can compute the gradient themselves.
 */
static bool lift_gradients(lifter *state, const channels_job *job) {
  clops_tensor coefficients[COEFFICIENTS];
  if (job->rows != ROWS_ALIKE || job->frozen || !was_just_computed(state, job->gradient))
    return false;
  for (int i = 0; i < COEFFICIENTS; i++)
    if (call_scratch(state->call, CLOPS_F32, job->input->shape[1], &coefficients[i]) != CLOPS_OK)
      return false;
  lifter second = {.call = state->call, .graph = state->graph};
  if (!describe_sums(state, job, coefficients) ||
      !describe_input_gradient(&second, job, coefficients))
    return false;
  lift_add(state);
  state->work = second.work;
  return lift_add(state);
}

bool lift_channels(lifter *state, const void *offered) {
  const channels_job *job = offered;
  if (!job->output || job->input->dtype == CLOPS_F64)
    return false;
  return job->gradient ? lift_gradients(state, job) : lift_norm(state, job);
}
