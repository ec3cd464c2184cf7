/* References of the negative log-likelihood loss. */
#include "reference/indexing.h"

enum { EACH_SAMPLE, MEAN, SUM };

static int64_t class_count(const host_tensor *self) {
  return self->shape.size[self->shape.rank - 1];
}

static bool is_reduced(const reference_call *call) {
  return integer_argument(call, "reduction") != EACH_SAMPLE ||
         tensor_argument(call, "self")->shape.rank == 1;
}

static bool plan_samples(reference_call *call) {
  const host_tensor *self = tensor_argument(call, "self");
  host_tensor *target = tensor_argument(call, "target"), *weight = tensor_argument(call, "weight");
  int64_t reduction = integer_argument(call, "reduction");
  if (!holds_floats(self->dtype) || self->shape.rank < 1 || self->shape.rank > 2 ||
      reduction < EACH_SAMPLE || reduction > SUM)
    return refuse_call(call, "self must be a vector or matrix of floats, and the reduction known");
  bool fits = self->shape.rank == 1 ? target->shape.rank <= 1 && target->count == 1
                                    : extents_equal(&target->shape, &EXTENTS(self->shape.size[0]));
  if (!fits || (target->dtype != CLOPS_I64 && target->dtype != CLOPS_U8))
    return refuse_call(call, "target must have an i64 or u8 for each sample");
  if (weight &&
      (weight->dtype != self->dtype || !extents_equal(&weight->shape, &EXTENTS(class_count(self)))))
    return refuse_call(call, "weight must have a float like self's for each class");
  draw_between(target, 0, (double)class_count(self));
  draw_positive(weight);
  return true;
}

/* The sample's class and its weight. False if it is ignored, or the call is refused. */
static bool read_sample(reference_call *call, int64_t sample, int64_t *chosen, double *factor) {
  const host_tensor *weight = tensor_argument(call, "weight");
  *chosen = integer_at(tensor_argument(call, "target"), sample);
  if (*chosen == integer_argument(call, "ignore_index") ||
      !check_index(call, *chosen, class_count(tensor_argument(call, "self"))))
    return false;
  *factor = weight ? real_at(weight, *chosen) : 1;
  return true;
}

static bool plan_forward(reference_call *call) {
  if (!plan_samples(call))
    return false;
  const host_tensor *self = tensor_argument(call, "self");
  declare_result(call, self->dtype, is_reduced(call) ? NO_EXTENTS : EXTENTS(self->shape.size[0]));
  declare_result(call, self->dtype, NO_EXTENTS);
  return split_into(call, EXTENTS(1), 1);
}

static void forward(reference_call *call, int64_t unit) {
  (void)unit;
  const host_tensor *self = tensor_argument(call, "self");
  sum_of_terms loss = {0}, total = {0};
  for (int64_t sample = 0; sample < tensor_argument(call, "target")->count; sample++) {
    int64_t chosen = 0;
    double factor = 0, own = 0;
    if (read_sample(call, sample, &chosen, &factor))
      own = -factor * real_at(self, sample * class_count(self) + chosen);
    if (is_reduced(call)) {
      add_term(&loss, own);
      add_term(&total, factor);
    } else {
      expect_real(call, 0, sample, own, fabs(own), 1);
    }
  }
  /* On CUDA a lone sample that is ignored has the mean 0. */
  bool is_lone_and_ignored = self->shape.rank == 1 && number_argument(call, "target").integer ==
                                                          integer_argument(call, "ignore_index");
  if (integer_argument(call, "reduction") == MEAN && !is_lone_and_ignored)
    loss = scaled_sum(loss, 1 / total.value);
  if (is_reduced(call))
    expect_sum(call, 0, 0, loss);
  expect_sum(call, 1, 0, total);
}

REFERENCE(nll_loss_forward, "aten.nll_loss_forward.default", .plan = plan_forward, .unit = forward)

static bool plan_backward(reference_call *call) {
  if (!plan_samples(call))
    return false;
  const host_tensor *self = tensor_argument(call, "self"),
                    *target = tensor_argument(call, "target");
  const host_tensor *grad = tensor_argument(call, "grad_output");
  host_tensor *total = tensor_argument(call, "total_weight");
  bool fits = is_reduced(call) ? grad->shape.rank <= 1 && grad->count == 1
                               : extents_equal(&grad->shape, &target->shape);
  if (!fits || total->count != 1 || grad->dtype != self->dtype || total->dtype != self->dtype)
    return refuse_call(call, "grad_output and total_weight must be like the forward results");
  draw_positive(total);
  declare_result(call, self->dtype, self->shape);
  return split_into(call, EXTENTS(target->count), 1);
}

static void backward(reference_call *call, int64_t sample) {
  int64_t classes = class_count(tensor_argument(call, "self")), chosen = 0;
  double factor = 0;
  bool counts = read_sample(call, sample, &chosen, &factor);
  FOR_SAMPLED(other, call, classes) {
    if (!counts || other != chosen)
      expect_integer(call, 0, sample * classes + other, 0);
  }
  if (!counts)
    return;
  double slope =
      -factor * real_at(tensor_argument(call, "grad_output"), is_reduced(call) ? 0 : sample);
  if (integer_argument(call, "reduction") == MEAN)
    slope /= real_argument(call, "total_weight");
  expect_real(call, 0, sample * classes + chosen, slope, fabs(slope), 1);
}

REFERENCE(nll_loss_backward, "aten.nll_loss_backward.default", .plan = plan_backward,
          .unit = backward)
