/* References of drawing indices. Each draw is judged by the weights that are left to it. */
#include "reference/distribution.h"

typedef struct urn {
  const host_tensor *weights; /* NULL if all are equal. */
  int64_t choices, samples;
  bool *is_taken;
} urn;

static bool plan_draws(reference_call *call, urn filled, clops_dtype dtype, extents shape) {
  *(urn *)reference_state(call, sizeof filled) = filled;
  leave_to_judge(call, declare_result(call, dtype, shape));
  return split_into(call, EXTENTS(0), 0);
}

static bool plan_randperm(reference_call *call) {
  int64_t n = integer_argument(call, "n");
  clops_dtype dtype =
      has_argument(call, "dtype") ? value_argument(call, "dtype").as.dtype : CLOPS_I64;
  if (n < 0 || dtype == CLOPS_B8 || holds_complex(dtype) || (double)n - 1 > counts_up_to(dtype))
    return refuse_call(call, "the dtype cannot count to n");
  return plan_draws(call, (urn){.choices = n, .samples = n}, dtype, EXTENTS(n));
}

static bool has_distributions(const host_tensor *weights, int64_t choices) {
  for (int64_t first = 0; first < weights->count; first += choices) {
    double total = 0;
    for (int64_t at = first; at < first + choices; at++)
      total += real_at(weights, at) >= 0 ? real_at(weights, at) : NAN;
    if (!(total > 0 && isfinite(total)))
      return false;
  }
  return true;
}

static bool plan_multinomial(reference_call *call) {
  host_tensor *self = tensor_argument(call, "self");
  extents shape = self->shape;
  if (!holds_floats(self->dtype) || shape.rank < 1 || shape.rank > 2)
    return refuse_call(call, "self must be a vector or a matrix of floats");
  urn filled = {.weights = self,
                .choices = shape.size[shape.rank - 1],
                .samples = integer_argument(call, "num_samples")};
  if (filled.choices == 0 || filled.samples < 1 ||
      (filled.samples > filled.choices && !flag_argument(call, "replacement")))
    return refuse_call(call, "that many cannot be drawn");
  draw_positive(self);
  if (self->is_given && !has_distributions(self, filled.choices))
    return refuse_call(call, "weights must be finite and not negative, and not all 0");
  shape.size[shape.rank - 1] = filled.samples;
  return plan_draws(call, filled, CLOPS_I64, shape);
}

/* For the positions in order. */
static span drawn_span(reference_call *call, int64_t position, double value) {
  const urn *from = reference_state(call, sizeof *from);
  double below = 0, own = 0, total = 0;
  for (int64_t i = 0; i < from->choices; i++) {
    from->is_taken[i] &= position % from->samples > 0;
    double weight = from->is_taken[i] ? 0
                    : from->weights
                        ? real_at(from->weights, position / from->samples * from->choices + i)
                        : 1;
    total += weight;
    below += (double)i < value ? weight : 0;
    own += (double)i == value ? weight : 0;
    from->is_taken[i] |= (double)i == value && !flag_argument(call, "replacement");
  }
  return (span){below / total, (below + own) / total};
}

static bool judge_draws(reference_call *call, const host_tensor *results, problem *why) {
  urn *from = reference_state(call, sizeof *from);
  from->is_taken = reference_memory(call, (size_t)from->choices, sizeof *from->is_taken);
  return judge_spans(call, results, drawn_span, why);
}

REFERENCE(randperm, "aten.randperm.generator", .plan = plan_randperm, .judge = judge_draws)
REFERENCE(multinomial, "aten.multinomial.default", .plan = plan_multinomial, .judge = judge_draws)
