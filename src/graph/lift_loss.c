/* The negative log-likelihood and its gradient, as steps in the rows of their neighbours. */
#include "engines/loss/loss.h"
#include "graph/lift.h"

/* With a size of 1 for the classes. */
static clops_tensor by_samples(const clops_tensor *series) {
  clops_tensor view = *series;
  if (view.rank == 1)
    view.rank = 2, view.shape[1] = 1, view.stride[1] = 0;
  return view;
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
