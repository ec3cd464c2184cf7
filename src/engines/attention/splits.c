/* Splitting keys, and launching the kernel that joins the splits. */
#include "engines/attention/splits.h"

/* Joining takes as long as a few steps. */
enum { LEAST_STEPS = 2, LEAST_SAVED_STEPS = 5 };

clops_status split_keys(op_call *call, const attention *job, int64_t wanted, int64_t step,
                        attention_problem *problem, clops_tensor *partials) {
  int64_t steps = divide_up(problem->keys, step),
          each = larger(divide_up(steps, larger(wanted, 1)), LEAST_STEPS);
  if (!is_plain_inference(job) || steps - each < LEAST_SAVED_STEPS)
    return CLOPS_OK;
  problem->splits = divisor_of(divide_up(steps, each));
  problem->split_keys = (int32_t)(each * step);
  problem->statistics_pitch = problem->value_size + 2;
  clops_ints shape = CLOPS_INTS(problem->batch * problem->heads * problem->queries,
                                problem->splits.value, problem->statistics_pitch);
  return call_temporary(call, layout_contiguous(CLOPS_F32, shape), partials);
}

clops_status combine_splits(op_call *call, const attention *job, attention_problem problem,
                            const clops_tensor *partials) {
  if (problem.splits.value == 1)
    return CLOPS_OK;
  problem.items = divisor_of(problem.queries);
  problem.row_heads = divisor_of(problem.heads);
  launch kernel;
  launch_begin(&kernel, call, "attention/combine", group_size(call, 128));
  pass_attention(&kernel, job, PASS_FORWARD, &problem, partials, NULL);
  return launch_run(&kernel, partials->shape[0]);
}
