/* One run of a case on the device, held against what its reference expects. */
#ifndef CHECK_TRIAL_H
#define CHECK_TRIAL_H

#include "check/check.h"

/* What stays the same when a case has to run again. */
typedef struct trial_plan {
  harness *tools;
  const clops_operator *op;
  const check_options *options;
  reference_call *reference;  /* Planned and run, unless it refuses the case. */
  const clops_results *query; /* The results' layouts, or NULL to leave the slots empty. */
} trial_plan;

/* Fills the slots with poison, or its complement. Also counts the elements that hold poison. */
check_outcome run_trial(const trial_plan *plan, bool inverts_poison, uint64_t *poisoned);

/* case_call_run, except that the `self` which an in-place operator returns is not counted. */
clops_status call_for_results(case_call *call, clops_context *context, const clops_operator *op);

/* The library's last error. */
check_outcome outcome_of_status(clops_status status);

/* Whether the slots have the number, dtypes and shapes that the reference declares. */
bool results_are_as_declared(const reference_call *expected, const clops_results *results,
                             problem *why);

#endif
