/* References of the fused optimisers. A unit is a parameter, with its gradient and its state. */
#include "reference/reference.h"

#include <string.h>

enum { PARAMETER, GRADIENT, AVERAGE, SQUARE, PEAK, LISTS, VELOCITY = AVERAGE };

/* Turns the old elements of each list into the new. The gradient has been unscaled. */
typedef void update_rule(reference_call *call, int64_t entry, sum_of_terms *values);

typedef struct optimiser {
  update_rule *update;
  host_tensor *lists[LISTS]; /* NULL if unused. */
  int first_results[LISTS];  /* -1 if not written. */
  size_t count;
} optimiser;

static sum_of_terms single(double value) {
  return (sum_of_terms){value, fabs(value), 1};
}

static sum_of_terms blend(double x, sum_of_terms first, double y, sum_of_terms second) {
  return (sum_of_terms){x * first.value + y * second.value,
                        fabs(x) * first.magnitude + fabs(y) * second.magnitude, 2};
}

static sum_of_terms descent_gradient(reference_call *call, const sum_of_terms *values,
                                     double decay) {
  sum_of_terms gradient = scaled_sum(values[GRADIENT], flag_argument(call, "maximize") ? -1 : 1);
  return decay == 0 ? gradient : blend(1, gradient, decay, values[PARAMETER]);
}

static void update_by_adam(reference_call *call, int64_t entry, sum_of_terms *values) {
  size_t count = 0;
  double step = real_at(&tensors_argument(call, "state_steps", &count)[entry], 0);
  double lr = real_argument(call, "lr"), decay = real_argument(call, "weight_decay");
  double beta1 = real_argument(call, "beta1"), beta2 = real_argument(call, "beta2");
  bool decouples = strstr(reference_name(call), "adamw");
  sum_of_terms gradient = descent_gradient(call, values, decouples ? 0 : decay);
  sum_of_terms squared = {pow(gradient.value, 2), pow(gradient.magnitude, 2), 1};
  values[AVERAGE] = blend(beta1, values[AVERAGE], 1 - beta1, gradient);
  values[SQUARE] = blend(beta2, values[SQUARE], 1 - beta2, squared);
  if (!flag_argument(call, "amsgrad") || values[PEAK].value < values[SQUARE].value)
    values[PEAK] = values[SQUARE];
  double spread = sqrt(values[PEAK].value / (1 - pow(beta2, step))) + real_argument(call, "eps");
  values[PARAMETER] = blend(decouples ? 1 - lr * decay : 1, values[PARAMETER],
                            -lr / (1 - pow(beta1, step)) / spread, values[AVERAGE]);
}

static void update_by_sgd(reference_call *call, int64_t entry, sum_of_terms *values) {
  (void)entry;
  double momentum = real_argument(call, "momentum");
  sum_of_terms direction = descent_gradient(call, values, real_argument(call, "weight_decay"));
  if (momentum != 0) {
    double undamped = 1 - real_argument(call, "dampening");
    values[VELOCITY] = flag_argument(call, "is_first_step")
                           ? direction
                           : blend(momentum, values[VELOCITY], undamped, direction);
    direction = flag_argument(call, "nesterov") ? blend(1, direction, momentum, values[VELOCITY])
                                                : values[VELOCITY];
  }
  values[PARAMETER] = blend(1, values[PARAMETER], -real_argument(call, "lr"), direction);
}

static bool is_one_f32(const host_tensor *tensor) {
  return tensor->count == 1 && tensor->dtype == CLOPS_F32;
}

static bool take_list(reference_call *call, optimiser *it, int list, const char *name) {
  size_t count = 0;
  it->lists[list] = tensors_argument(call, name, &count);
  if (count != it->count)
    return refuse_call(call, "the lists differ in length");
  bool is_written = list != GRADIENT || has_argument(call, "grad_scale");
  it->first_results[list] = -1;
  for (size_t i = 0; i < count; i++) {
    host_tensor *tensor = &it->lists[list][i], *own = &it->lists[PARAMETER][i];
    if (!holds_floats(own->dtype) || tensor->dtype != own->dtype ||
        !extents_equal(&tensor->shape, &own->shape))
      return refuse_call(call, "an entry must hold floats of one dtype and shape");
    if (list >= SQUARE)
      draw_positive(tensor);
    if (is_written)
      it->first_results[list] = declare_written(call, tensor) - (int)i;
  }
  return true;
}

/* `names` are those of the first `list_count` lists. */
static bool plan_step(reference_call *call, update_rule *update, const char *const *names,
                      int list_count) {
  static const char *const settings[] = {"lr", "grad_scale", "found_inf"};
  for (size_t i = 0; i < sizeof settings / sizeof *settings; i++)
    if (value_argument(call, settings[i]).kind == CLOPS_KIND_TENSOR &&
        !is_one_f32(tensor_argument(call, settings[i])))
      return refuse_call(call, "lr, grad_scale and found_inf must each be one f32");
  draw_positive(tensor_argument(call, "grad_scale"));
  optimiser *it = reference_state(call, sizeof *it);
  it->update = update;
  const host_tensor *self = tensors_argument(call, "self", &it->count);
  if (it->count == 0)
    return refuse_call(call, "the list is empty");
  for (int list = 0; list < list_count; list++)
    if (!take_list(call, it, list, names[list]))
      return false;
  int64_t longest = 1;
  for (size_t i = 0; i < it->count; i++)
    longest = self[i].count > longest ? self[i].count : longest;
  return split_into(call, EXTENTS((int64_t)it->count), longest);
}

static bool plan_adam(reference_call *call) {
  static const char *const names[] = {"self", "grads", "exp_avgs", "exp_avg_sqs",
                                      "max_exp_avg_sqs"};
  size_t count = 0, step_count = 0;
  tensors_argument(call, "self", &count);
  host_tensor *steps = tensors_argument(call, "state_steps", &step_count);
  if (step_count != count)
    return refuse_call(call, "each parameter needs a count of steps");
  for (size_t i = 0; i < count; i++) {
    if (!is_one_f32(&steps[i]))
      return refuse_call(call, "a count of steps must be one f32");
    draw_between(&steps[i], 1, 50);
  }
  if (!(real_argument(call, "beta1") >= 0 && real_argument(call, "beta2") >= 0))
    return refuse_call(call, "the betas must be at least 0");
  return plan_step(call, update_by_adam, names, flag_argument(call, "amsgrad") ? LISTS : PEAK);
}

static bool plan_sgd(reference_call *call) {
  static const char *const names[] = {"self", "grads", "momentum_buffer_list"};
  double momentum = real_argument(call, "momentum");
  size_t buffers = 0;
  tensors_argument(call, names[VELOCITY], &buffers);
  if (!(momentum > 0 || (momentum == 0 && buffers == 0)))
    return refuse_call(call, "momentum must be positive, or else 0 and without buffers");
  return plan_step(call, update_by_sgd, names, momentum > 0 ? VELOCITY + 1 : VELOCITY);
}

static void step_entry(reference_call *call, int64_t entry) {
  const optimiser *it = reference_state(call, sizeof *it);
  bool skips = real_argument(call, "found_inf") == 1;
  double scale = has_argument(call, "grad_scale") ? real_argument(call, "grad_scale") : 1;
  FOR_SAMPLED(position, call, it->lists[PARAMETER][entry].count) {
    sum_of_terms values[LISTS] = {0};
    for (int list = 0; list < LISTS && it->lists[list]; list++)
      values[list] = single(real_at(&it->lists[list][entry], position));
    if (!skips) {
      values[GRADIENT] = single(values[GRADIENT].value / scale);
      it->update(call, entry, values);
    }
    for (int list = 0; list < LISTS && it->lists[list]; list++) {
      int result = it->first_results[list] + (int)entry;
      if (it->first_results[list] < 0)
        continue;
      if (skips)
        expect_exact(call, result, position, number_at(&it->lists[list][entry], position));
      else
        expect_sum(call, result, position, values[list]);
    }
  }
}

#define STEP_REFERENCE(identifier, aten_name, planner)                                             \
  REFERENCE(identifier, aten_name, .plan = (planner), .unit = step_entry)

STEP_REFERENCE(fused_adam_, "aten._fused_adam_.default", plan_adam)
STEP_REFERENCE(fused_adam_tensor_lr_, "aten._fused_adam_.tensor_lr", plan_adam)
STEP_REFERENCE(fused_adamw_, "aten._fused_adamw_.default", plan_adam)
STEP_REFERENCE(fused_adamw_tensor_lr_, "aten._fused_adamw_.tensor_lr", plan_adam)
STEP_REFERENCE(fused_sgd_, "aten._fused_sgd_.default", plan_sgd)
STEP_REFERENCE(fused_sgd_tensor_lr_, "aten._fused_sgd_.tensor_lr", plan_sgd)
