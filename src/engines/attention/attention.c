/* Bringing attention's tensors into the form that its kernels need, and running it on the best
 * tier. */
#include "engines/attention/attention.h"

#include "engines/attention/kernels.h"
#include "engines/attention/self_test.h"
#include "engines/map/copy.h"

#include <math.h>

/* Gives `staged` a temporary in place of a tensor whose rows are not whole, aligned vectors. */
static clops_status stage_rows(op_call *call, const clops_tensor *given, int vector,
                               clops_tensor *staged, bool *is_copy) {
  *is_copy = given->dtype && (given->shape[COLUMN] == 0 || vector_width(given, vector) < vector ||
                              (given->shape[COLUMN] > 1 && given->stride[COLUMN] != 1));
  if (!*is_copy)
    return CLOPS_OK;
  staged->shape[COLUMN] = round_up(larger(given->shape[COLUMN], 1), vector);
  return call_temporary(call, layout_contiguous(given->dtype, shape_of(staged)), staged);
}

static clops_tensor unpadded(const clops_tensor *staged, const clops_tensor *given) {
  clops_tensor view = *staged;
  view.shape[COLUMN] = given->shape[COLUMN];
  return view;
}

/* Zeros at the ends of rows change no dot product. */
static clops_status stage_input(op_call *call, const clops_tensor *given, clops_tensor *staged) {
  bool is_copy = false;
  TRY(stage_rows(call, given, HEAD_VECTOR, staged, &is_copy));
  if (!is_copy)
    return CLOPS_OK;
  if (!same_shape(staged, given))
    TRY(fill_tensor(call, staged, clops_int(0)));
  clops_tensor to = unpadded(staged, given);
  return copy_tensor(call, given, &to);
}

static clops_status stage_inputs(op_call *call, const attention *job, attention *staged) {
  TRY(stage_input(call, &job->query, &staged->query));
  TRY(stage_input(call, &job->key, &staged->key));
  return stage_input(call, &job->value, &staged->value);
}

static clops_status run_on_best_tier(op_call *call, const attention *job,
                                     const fast_path *self_tests, attention_kernels *run) {
  for (;;) {
    int tier = choose_tier(call, job->query.dtype, self_tests), mark = call_mark(call);
    clops_status status = run(call, job, tier);
    if (!tier_gives_way(call, self_tests, tier, status))
      return status;
    call_release_since(call, mark);
  }
}

/* Without keys, every row is wholly masked. */
static clops_status attend_to_nothing(op_call *call, const attention *job) {
  TRY(fill_tensor(call, &job->out, clops_int(0)));
  if (job->seed.dtype) {
    TRY(fill_tensor(call, &job->seed, clops_int(0)));
    TRY(fill_tensor(call, &job->subsequence, clops_int(0)));
  }
  if (!job->logsumexp.dtype)
    return CLOPS_OK;
  clops_tensor of_queries = job->logsumexp;
  of_queries.shape[ROW] = job->query.shape[ROW];
  TRY(fill_tensor(call, &job->logsumexp, clops_float(INFINITY)));
  return fill_tensor(call, &of_queries, clops_int(0));
}

static bool has_scores(const attention *job) {
  const int64_t *shape = job->query.shape;
  return shape[BATCH] > 0 && shape[HEAD] > 0 && shape[ROW] > 0 && job->key.shape[ROW] > 0;
}

clops_status attention_forward(op_call *call, const attention *job) {
  if (!has_scores(job))
    return attend_to_nothing(call, job);
  attention staged = *job;
  bool copies_out = false,
       copies_logsumexp = job->logsumexp.dtype && !is_contiguous(&job->logsumexp);
  TRY(stage_inputs(call, job, &staged));
  TRY(stage_rows(call, &job->out, HEAD_VECTOR, &staged.out, &copies_out));
  if (copies_logsumexp)
    TRY(call_temporary(call, layout_contiguous(CLOPS_F32, shape_of(&job->logsumexp)),
                       &staged.logsumexp));
  TRY(run_on_best_tier(call, &staged, attention_forward_self_tests, attention_forward_on));
  if (copies_logsumexp)
    TRY(copy_tensor(call, &staged.logsumexp, &job->logsumexp));
  clops_tensor out = unpadded(&staged.out, &job->out);
  return copies_out ? copy_tensor(call, &out, &job->out) : CLOPS_OK;
}

clops_status attention_backward(op_call *call, const attention *job) {
  enum { GRADIENTS = 4 };
  attention staged = *job;
  const clops_tensor *wanted[] = {&job->grad_query, &job->grad_key, &job->grad_value,
                                  &job->grad_mask};
  clops_tensor *made[] = {&staged.grad_query, &staged.grad_key, &staged.grad_value,
                          &staged.grad_mask};
  if (!has_scores(job)) {
    for (int i = 0; i < GRADIENTS - 1; i++)
      TRY(fill_tensor(call, wanted[i], clops_int(0)));
    return CLOPS_OK;
  }
  TRY(stage_inputs(call, job, &staged));
  TRY(stage_input(call, &job->out, &staged.out));
  TRY(stage_input(call, &job->grad_out, &staged.grad_out));
  TRY(contiguous_input(call, &job->logsumexp, &staged.logsumexp));
  bool is_copy[GRADIENTS];
  for (int i = 0; i < GRADIENTS; i++)
    TRY(stage_rows(call, wanted[i], made[i] == &staged.grad_mask ? 1 : HEAD_VECTOR, made[i],
                   &is_copy[i]));
  if (job->grad_mask.dtype && job->is_causal) /* The kernel skips the empty tiles. */
    TRY(fill_tensor(call, &staged.grad_mask, clops_int(0)));
  TRY(run_on_best_tier(call, &staged, attention_backward_self_tests, attention_backward_on));
  for (int i = 0; i < GRADIENTS; i++) {
    clops_tensor gradient = unpadded(made[i], wanted[i]);
    if (is_copy[i])
      TRY(copy_tensor(call, &gradient, wanted[i]));
  }
  return CLOPS_OK;
}
