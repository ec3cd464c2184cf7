/* Softmax, layer norm and RMS norm as regions, with the formulas of their own kernels. */
#include "engines/rows/layer_norm.h"
#include "engines/rows/softmax.h"
#include "graph/lift.h"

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
