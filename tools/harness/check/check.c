/* Checks one case: asks for the results' layouts, runs the reference, and then the device. */
#include "check/check.h"

#include "check/trial.h"

#include <inttypes.h>

/*
 * Poison in a result may be a right value, above all in a narrow integer. Then the case runs again
 * on other poison: the right values stay, and the unwritten ones go.
 */
static check_outcome run_with_poison(const trial_plan *plan) {
  uint64_t poisoned = 0, genuine = 0;
  check_outcome outcome = run_trial(plan, false, &poisoned);
  if (outcome.verdict != VERDICT_PASS || poisoned == 0)
    return outcome;
  outcome = run_trial(plan, true, &genuine);
  if (outcome.verdict == VERDICT_PASS && genuine != poisoned) {
    outcome.verdict = VERDICT_FAIL;
    problem_set(&outcome.why, "%" PRId64 " of the results' elements were left unwritten",
                (int64_t)(poisoned - genuine));
  }
  return outcome;
}

static uint64_t device_bytes(const reference_call *expected) {
  uint64_t bytes = 0;
  for (size_t i = 0; i < expected->tensor_count; i++)
    bytes +=
        (uint64_t)expected->tensors[i].storage_count * clops_dtype_size(expected->tensors[i].dtype);
  for (size_t i = 0; i < expected->result_count; i++)
    if (expected->results[i].kind == RESULT_NEW)
      bytes += (uint64_t)extents_count(&expected->results[i].shape) *
               clops_dtype_size(expected->results[i].dtype);
  return bytes;
}

static check_outcome run_in_turn(const trial_plan *plan) {
  uint64_t bytes = device_bytes(plan->reference);
  harness_enter(plan->tools, bytes);
  uint64_t index_errors = harness_index_errors(plan->tools);
  check_outcome outcome = run_with_poison(plan);
  bool is_suspect = harness_index_errors(plan->tools) != index_errors;
  harness_leave(plan->tools, bytes);
  if (is_suspect) {
    harness_enter(plan->tools, UINT64_MAX);
    outcome = run_with_poison(plan);
    harness_leave(plan->tools, UINT64_MAX);
  }
  return outcome;
}

/* `query` is NULL where the results' shapes depend on the data. */
static check_outcome check_queried_case(trial_plan plan, const case_arguments *bound,
                                        const clops_results *query) {
  check_outcome outcome = {.verdict = VERDICT_FAIL};
  reference_call expected;
  plan.reference = &expected;
  reference_call_create(&expected, plan.op, bound);
  bool is_stated =
      reference_call_plan(&expected) && reference_call_run(&expected, plan.options->budget);
  if (!is_stated && !expected.is_refused) {
    outcome = (check_outcome){.verdict = VERDICT_ERROR, .why = expected.why};
  } else if (!is_stated || !query || results_are_as_declared(&expected, query, &outcome.why)) {
    plan.query = is_stated && !plan.options->library_allocates ? query : NULL;
    outcome = run_in_turn(&plan);
  }
  reference_call_free(&expected);
  return outcome;
}

check_outcome check_case(harness *tools, const clops_operator *op, const case_arguments *bound,
                         const check_options *options) {
  trial_plan plan = {.tools = tools, .op = op, .options = options};
  case_call query;
  case_call_make(bound, &query);
  clops_status status = call_for_results(&query, NULL, op);
  check_outcome outcome = status && status != CLOPS_ERROR_UNSUPPORTED
                              ? outcome_of_status(status)
                              : check_queried_case(plan, bound, status ? NULL : &query.results);
  case_call_free(&query);
  return outcome;
}
