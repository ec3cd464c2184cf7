/* References of random fills, which can only judge the distribution. */
#include "reference/reference.h"

static bool plan_bernoulli(reference_call *call) {
  const host_tensor *self = tensor_argument(call, "self");
  double p = real_argument(call, "p");
  if (!(p >= 0 && p <= 1) || holds_complex(self->dtype))
    return refuse_call(call, "p must be a probability, and self real");
  leave_to_judge(call, declare_written(call, self));
  return split_into(call, EXTENTS(0), 0);
}

/* By Bernstein's inequality, a right count falls outside less than once in 10^8. */
static bool judge_bernoulli(reference_call *call, const host_tensor *results, problem *why) {
  double p = real_argument(call, "p"), ones = 0, expected = p * (double)results->count;
  for (int64_t position = 0; position < results->count; position++) {
    double value = real_at(results, position);
    if (value != 0 && value != 1)
      return problem_set(why, "an element is %g, not 0 or 1", value);
    ones += value;
  }
  double variance = expected * (1 - p), allowed = variance > 0 ? sqrt(40 * variance) + 14 : 0;
  return fabs(ones - expected) <= allowed ||
         problem_set(why, "%.0f elements are 1, not %.1f within %.1f", ones, expected, allowed);
}

REFERENCE(bernoulli_, "aten.bernoulli_.float", .plan = plan_bernoulli, .judge = judge_bernoulli)
