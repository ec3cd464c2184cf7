/* Softmax, the norms and the negative log-likelihood as regions, with the kernels' own formulas. */
#include "engines/channels/channels.h"
#include "engines/loss/loss.h"
#include "engines/map/copy.h"
#include "engines/rows/layer_norm.h"
#include "engines/rows/softmax.h"
#include "graph/lift.h"

static int load_f32(lifter *state, const clops_tensor *tensor) {
  return region_cast(&state->work, lift_load(state, tensor), CLOPS_F32);
}

static int number_f32(lifter *state, double number) {
  return lift_number(state, CLOPS_F32, clops_float(number));
}

static int sum_over(lifter *state, unsigned dims, int term) {
  return lift_total(state, REDUCE_SUM, dims, term);
}

static int scale_and_shift(lifter *state, int normal, const clops_tensor *weight,
                           const clops_tensor *bias) {
  if (weight && bias)
    return COMPUTE(state, "a * b + c", normal, load_f32(state, weight), load_f32(state, bias));
  if (weight || bias)
    return COMPUTE(state, weight ? "a * b" : "a + b", normal,
                   load_f32(state, weight ? weight : bias));
  return normal;
}

#define EXP(x) "quick_exp2((" x ") * M_LOG2E_F)"

static int softmax_forward(lifter *state, const offered_softmax *job, int input) {
  unsigned row = 1U << job->dim;
  /* A finite top, so that a row of -inf adds up to 0 and not to NaN. */
  int top = lift_total(state, REDUCE_MAX, row, COMPUTE(state, "fmax(a, -FLT_MAX)", input));
  int power = COMPUTE(state, EXP("a - b"), input, top), sum = sum_over(state, row, power);
  if (job->form == LOGARITHM)
    return COMPUTE(state, "a - b - c", input, top, COMPUTE(state, "log(a)", sum));
  return COMPUTE(state, "a * b", power,
                 COMPUTE(state, job->form == SAFE ? "a == 0 ? 0 : 1 / a" : "1 / a", sum));
}

static int softmax_backward(lifter *state, const offered_softmax *job, int gradient) {
  unsigned row = 1U << job->dim;
  int output = load_f32(state, job->output);
  if (job->form == LOGARITHM)
    return COMPUTE(state, "a - " EXP("b") " * c", gradient, output, sum_over(state, row, gradient));
  int sum = sum_over(state, row, COMPUTE(state, "a * b", gradient, output));
  return COMPUTE(state, "(a - c) * b", gradient, output, sum);
}

bool lift_softmax(lifter *state, const void *offered) {
  const offered_softmax *job = offered;
  if (job->input->dtype == CLOPS_F64)
    return false;
  lift_begin(state, shape_of(job->input));
  int input = load_f32(state, job->input);
  lift_store(state, job->result,
             job->output ? softmax_backward(state, job, input)
                         : softmax_forward(state, job, input));
  return lift_end(state, true);
}

/* The mean is a guess and a correction. Deviations from the guess do not cancel, however large. */
static void normalise_rows(lifter *state, const offered_layer_norm *job, unsigned row, int share) {
  const layer_norm *norm = job->norm;
  int centred = load_f32(state, norm->input), squares = 0;
  if (norm->mean) {
    int guess = COMPUTE(state, "a * b", sum_over(state, row, centred), share);
    int deviation = COMPUTE(state, "a - b", centred, guess), sum = sum_over(state, row, deviation);
    int correction = COMPUTE(state, "a * b", sum, share);
    squares = sum_over(state, row, COMPUTE(state, "a * a", deviation));
    squares = COMPUTE(state, "a - b * c", squares, sum, correction);
    centred = COMPUTE(state, "a - b", deviation, correction);
    lift_store(state, norm->mean, COMPUTE(state, "a + b", guess, correction));
  } else {
    squares = sum_over(state, row, COMPUTE(state, "a * a", centred));
  }
  int rstd =
      COMPUTE(state, "rsqrt((a < 0 ? 0 : a) * b + c)", squares, share, number_f32(state, job->eps));
  lift_store(state, norm->rstd, rstd);
  lift_store(
      state, job->out,
      scale_and_shift(state, COMPUTE(state, "a * b", centred, rstd), norm->weight, job->bias));
}

static void differentiate_rows(lifter *state, const offered_layer_norm *job, unsigned row,
                               int share) {
  const layer_norm *norm = job->norm;
  int gradient = load_f32(state, job->grad_out), input = load_f32(state, norm->input);
  int rstd = load_f32(state, norm->rstd);
  int normal = norm->mean ? COMPUTE(state, "(a - b) * c", input, load_f32(state, norm->mean), rstd)
                          : COMPUTE(state, "a * b", input, rstd);
  if (job->gradients[0]) {
    int weighted = scale_and_shift(state, gradient, norm->weight, NULL), rest = weighted;
    int projection = sum_over(state, row, COMPUTE(state, "a * b", weighted, normal));
    if (norm->mean)
      rest = COMPUTE(state, "a - b * c", weighted, sum_over(state, row, weighted), share);
    lift_store(state, job->gradients[0],
               COMPUTE(state, "(a - b * (c * d)) * e", rest, normal, projection, share, rstd));
  }
  if (job->gradients[1])
    lift_store(state, job->gradients[1],
               sum_over(state, ~row, COMPUTE(state, "a * b", gradient, normal)));
  if (job->gradients[2])
    lift_store(state, job->gradients[2], sum_over(state, ~row, gradient));
}

bool lift_layer_norm(lifter *state, const void *offered) {
  const offered_layer_norm *job = offered;
  if (job->norm->input->dtype == CLOPS_F64)
    return false;
  lift_begin(state, shape_of(job->norm->input));
  unsigned row = all_dims(&state->work) >> job->norm->outer_rank << job->norm->outer_rank;
  int share = number_f32(state, 1 / (double)points_in(&state->work, row));
  if (job->grad_out)
    differentiate_rows(state, job, row, share);
  else
    normalise_rows(state, job, row, share);
  return lift_end(state, true);
}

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

static int load_statistic(lifter *state, const clops_tensor *series, int64_t groups) {
  clops_tensor planes = {series->buffer,           series->offset,           series->dtype, 3,
                         {1, series->shape[0], 1}, {0, series->stride[0], 0}};
  clops_tensor view = by_groups(&planes, groups);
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
bool lift_channels(lifter *state, const void *offered) {
  const channels_job *job = offered;
  clops_tensor exact[2];
  if (job->gradient || !job->output || job->input->dtype == CLOPS_F64 ||
      exact_statistic(state->call, job->mean, &exact[0]) != CLOPS_OK ||
      exact_statistic(state->call, job->inverse_deviation, &exact[1]) != CLOPS_OK ||
      !describe_affine_map(state, job, job->frozen ? job->running_mean : &exact[0],
                           job->frozen ? job->running_variance : &exact[1]))
    return false;
  state->status = find_statistics(state->call, job, exact);
  return lift_add(state);
}

/* With a size of 1 for the classes. */
static clops_tensor by_samples(const clops_tensor *series) {
  clops_tensor view = *series;
  if (view.rank == 1)
    view.rank = 2, view.shape[1] = 1, view.stride[1] = 0;
  return view;
}

static bool was_just_computed(lifter *state, const clops_tensor *tensor) {
  const node_list *nodes = &state->graph->nodes;
  const graph_value *memory = table_get(&state->graph->values.known, tensor->buffer);
  for (size_t i = nodes->count; memory && i-- > 0;)
    EACH_USE (each, nodes->each[i])
      if (each->writes && each->memory == memory)
        return nodes->each[i]->region != NULL;
  return false;
}

/* Each target's score is a sum over its row, so the other scores need not reach memory. */
static bool pick_scores(lifter *state, const offered_likelihood *job) {
  clops_tensor picked, target = by_samples(job->terms->target);
  if (!was_just_computed(state, job->scores) ||
      call_scratch(state->call, job->scores->dtype, job->scores->shape[0], &picked) != CLOPS_OK)
    return false;
  picked = by_samples(&picked);
  int term = COMPUTE(state, "a == b ? c : 0", lift_position(state, 1), lift_load(state, &target),
                     load_f32(state, job->scores));
  lift_store(state, &picked, sum_over(state, 1U << 1, term));
  if (!lift_end(state, true))
    return false;
  picked = view_broadcast(&picked, shape_of(job->scores));
  if (state->status == CLOPS_OK)
    state->status =
        likelihood_forward(state->call, job->terms, &picked, job->loss, job->total_weight);
  return true;
}

/* The forward kernel reports the targets that are out of range, whatever the scores. */
static clops_status check_targets(op_call *call, const offered_likelihood *job) {
  clops_tensor any = *job->total_weight, unused[2];
  any.rank = 0;
  any = view_broadcast(&any, shape_of(job->scores));
  TRY(call_scratch(call, any.dtype, any.shape[0], &unused[0]));
  TRY(call_scratch(call, any.dtype, 1, &unused[1]));
  return likelihood_forward(call, job->terms, &any, &unused[0], &unused[1]);
}

static bool spread_slopes(lifter *state, const offered_likelihood *job) {
  const likelihood *terms = job->terms;
  clops_tensor targets = by_samples(terms->target), gradient = by_samples(job->loss);
  clops_tensor total_weight = *job->total_weight;
  total_weight.rank = 0;
  if (terms->weight)
    return false;
  int target = lift_load(state, &targets), slope = COMPUTE(state, "-a", load_f32(state, &gradient));
  if (terms->averages)
    slope = COMPUTE(state, "QUOTIENT(a, b)", slope, load_f32(state, &total_weight));
  slope = COMPUTE(state, "a == b ? 0 : c", target,
                  lift_number(state, CLOPS_I64, clops_int(terms->ignored)), slope);
  lift_store(state, job->scores,
             COMPUTE(state, "a == b ? c : 0", lift_position(state, 1), target, slope));
  if (!lift_check(state, true))
    return false;
  state->status = check_targets(state->call, job);
  return lift_add(state);
}

bool lift_likelihood(lifter *state, const void *offered) {
  const offered_likelihood *job = offered;
  const clops_tensor *scores = job->scores;
  if (scores->rank != 2 || scores->stride[1] != 1 || scores->dtype == CLOPS_F64 ||
      element_count(scores) == 0)
    return false;
  lift_begin(state, shape_of(scores));
  return job->is_backward ? spread_slopes(state, job) : pick_scores(state, job);
}
