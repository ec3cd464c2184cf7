/* Bringing attention's tensors into the form that its kernels need, and running it on the best
 * tier. */
#include "engines/attention/attention.h"

#include "engines/attention/kernels.h"
#include "engines/attention/plan.h"
#include "engines/attention/self_test.h"
#include "engines/map/copy.h"

#include <math.h>

/* Gives `aligned` a temporary in place of a tensor whose rows are not whole, aligned vectors. */
static clops_status align_rows(op_call *call, const clops_tensor *given, int vector,
                               clops_tensor *aligned, bool *is_copy) {
  *is_copy = given->dtype && (given->shape[COLUMN] == 0 || vector_width(given, vector) < vector ||
                              (given->shape[COLUMN] > 1 && given->stride[COLUMN] != 1));
  if (!*is_copy)
    return CLOPS_OK;
  aligned->shape[COLUMN] = round_up(larger(given->shape[COLUMN], 1), vector);
  return call_temporary(call, layout_contiguous(given->dtype, shape_of(aligned)), aligned);
}

static clops_tensor unpadded(const clops_tensor *aligned, const clops_tensor *given) {
  clops_tensor view = *aligned;
  view.shape[COLUMN] = given->shape[COLUMN];
  return view;
}

/* Zeros at the ends of rows change no dot product. */
static clops_status align_input(op_call *call, const clops_tensor *given, clops_tensor *aligned) {
  bool is_copy = false;
  TRY(align_rows(call, given, HEAD_VECTOR, aligned, &is_copy));
  if (!is_copy)
    return CLOPS_OK;
  if (!same_shape(aligned, given))
    TRY(fill_tensor(call, aligned, clops_int(0)));
  clops_tensor to = unpadded(aligned, given);
  return copy_tensor(call, given, &to);
}

static clops_status align_inputs(op_call *call, const attention *job, attention *aligned) {
  TRY(align_input(call, &job->query, &aligned->query));
  TRY(align_input(call, &job->key, &aligned->key));
  return align_input(call, &job->value, &aligned->value);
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
  attention aligned = *job;
  bool copies_out = false,
       copies_logsumexp = job->logsumexp.dtype && !is_contiguous(&job->logsumexp);
  TRY(align_inputs(call, job, &aligned));
  TRY(align_rows(call, &job->out, HEAD_VECTOR, &aligned.out, &copies_out));
  if (copies_logsumexp)
    TRY(call_temporary(call, layout_contiguous(CLOPS_F32, shape_of(&job->logsumexp)),
                       &aligned.logsumexp));
  TRY(run_on_best_tier(call, &aligned, attention_forward_self_tests, attention_forward_on));
  if (copies_logsumexp)
    TRY(copy_tensor(call, &aligned.logsumexp, &job->logsumexp));
  clops_tensor out = unpadded(&aligned.out, &job->out);
  return copies_out ? copy_tensor(call, &out, &job->out) : CLOPS_OK;
}

clops_status attention_backward(op_call *call, const attention *job) {
  enum { GRADIENTS = 4 };
  attention aligned = *job;
  const clops_tensor *wanted[] = {&job->grad_query, &job->grad_key, &job->grad_value,
                                  &job->grad_mask};
  clops_tensor *made[] = {&aligned.grad_query, &aligned.grad_key, &aligned.grad_value,
                          &aligned.grad_mask};
  if (!has_scores(job)) {
    for (int i = 0; i < GRADIENTS - 1; i++)
      TRY(fill_tensor(call, wanted[i], clops_int(0)));
    return CLOPS_OK;
  }
  TRY(align_inputs(call, job, &aligned));
  TRY(align_input(call, &job->out, &aligned.out));
  TRY(align_input(call, &job->grad_out, &aligned.grad_out));
  TRY(contiguous_input(call, &job->logsumexp, &aligned.logsumexp));
  bool is_copy[GRADIENTS];
  for (int i = 0; i < GRADIENTS; i++)
    TRY(align_rows(call, wanted[i], made[i] == &aligned.grad_mask ? 1 : HEAD_VECTOR, made[i],
                   &is_copy[i]));
  if (job->grad_mask.dtype && job->is_causal) /* The kernel skips the empty tiles. */
    TRY(fill_tensor(call, &aligned.grad_mask, clops_int(0)));
  TRY(needs_no_matrix_units(call, job)
          ? attention_backward_on(call, &aligned, TIER_PORTABLE)
          : run_on_best_tier(call, &aligned, attention_backward_self_tests, attention_backward_on));
  for (int i = 0; i < GRADIENTS; i++) {
    clops_tensor gradient = unpadded(made[i], wanted[i]);
    if (is_copy[i])
      TRY(copy_tensor(call, &gradient, wanted[i]));
  }
  return CLOPS_OK;
}
