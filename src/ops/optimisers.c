/* Whole steps of Adam, AdamW and SGD, in one pass over the parameters and their state. */
#include "dispatch/operator.h"
#include "engines/lists/lists.h"
#include "ops/list_checks.h"

#include <math.h>

#define LETTER(name) ((name) - 'a')

/*
 * What all steps share. In their texts the parameter is a, its gradient b, and its state c to f.
 * The settings below are g to j, and an optimiser's own follow.
 */
typedef struct step {
  list_job job;
  int output_count;
  clops_tensor elements[3]; /* Of the settings that are tensors. */
  int element_count;
} step;

/* Without a scale there is no division, which is long where it is rounded in software. */
#define STATEMENTS(is_scaled, own)                                                                 \
  ((is_scaled) ? "real unscaled = QUOTIENT(b, h); " SHARED_STATEMENTS own                          \
               : "real unscaled = b; " SHARED_STATEMENTS own)
#define SHARED_STATEMENTS "real lr = g; bool skips = i == 1; real gradient = j * unscaled; "

/* A setting that may live on the device, so that nothing waits for it. */
static clops_status set_input(step *work, char letter, const char *name, clops_value value) {
  if (value.kind == CLOPS_KIND_TENSOR) {
    clops_tensor *element = &work->elements[work->element_count++];
    TRY(lone_element(name, value.as.tensor, CLOPS_F32, element));
    value = clops_tensor_value(element);
  }
  work->job.each.inputs[LETTER(letter)] = value;
  return CLOPS_OK;
}

static void set_numbers(step *work, char first_letter, const double *numbers, size_t count) {
  for (size_t i = 0; i < count; i++)
    work->job.each.inputs[(size_t)LETTER(first_letter) + i] = clops_float(numbers[i]);
}

static void add_output(step *work, clops_tensors list, const char *expression) {
  work->job.outputs[work->output_count] = list.data;
  work->job.each.expressions[work->output_count++] = expression;
}

static clops_status begin_step(step *work, clops_tensors self, clops_tensors grads, clops_value lr,
                               bool maximize, const clops_tensor *grad_scale,
                               const clops_tensor *found_inf) {
  TRY(check_has_entries(self));
  TRY(check_entries("grads", grads, self));
  *work = (step){.job = {.lists = {self.data, grads.data}, .count = self.count}};
  TRY(set_input(work, 'g', "lr", lr));
  TRY(set_input(work, 'h', "grad_scale",
                grad_scale ? clops_tensor_value(grad_scale) : clops_int(1)));
  TRY(set_input(work, 'i', "found_inf", found_inf ? clops_tensor_value(found_inf) : clops_int(0)));
  work->job.each.inputs[LETTER('j')] = clops_int(maximize ? -1 : 1);
  add_output(work, self, "skips ? a : stepped");
  if (grad_scale)
    add_output(work, grads, "skips ? b : unscaled");
  return CLOPS_OK;
}

static clops_status add_state(step *work, char letter, const char *name, clops_tensors list,
                              clops_tensors self, const char *expression) {
  TRY(check_entries(name, list, self));
  work->job.lists[LETTER(letter)] = list.data;
  add_output(work, list, expression);
  return CLOPS_OK;
}

static clops_status run_step(op_call *call, const step *work) {
  TRY(call_check_written_lists(call, work->job.outputs, work->output_count));
  return lists_map(call, &work->job);
}

/* Adam. */

static clops_status check_counts(clops_tensors state_steps, clops_tensors self) {
  REQUIRE(state_steps.count == self.count, "state_steps has %zu tensors, but self has %zu",
          state_steps.count, self.count);
  clops_tensor count;
  for (size_t i = 0; i < self.count; i++)
    TRY(lone_element("a tensor of state_steps", &state_steps.data[i], CLOPS_F32, &count));
  return CLOPS_OK;
}

/*
 * In f32, 1 - beta would lose three digits, and 1 - pow(beta, count) as many in the first steps.
 * So the host gives the complement and the logarithm of each beta.
 */
#define ADAM_STATEMENTS                                                                            \
  "real count = f, beta1 = k, rest1 = l, log_beta1 = m, beta2 = n, rest2 = o, log_beta2 = p; "     \
  "real eps = q, coupled_decay = r, decoupled_decay = s; bool amsgrad = t; "                       \
  "gradient = coupled_decay != 0 ? gradient + coupled_decay * a : gradient; "                      \
  "real decayed = decoupled_decay != 0 ? a - lr * decoupled_decay * a : a; "                       \
  "real average = beta1 * c + rest1 * gradient; "                                                  \
  "real square = beta2 * d + rest2 * gradient * gradient; "                                        \
  "real peak = amsgrad && !(e < square) ? e : square; "                                            \
  "real step_size = lr / -expm1(count * log_beta1), gain = rsqrt(-expm1(count * log_beta2)); "     \
  "real stepped = decayed - step_size * average / (sqrt(peak) * gain + eps);"

static clops_status adam(op_call *call, bool decouples, clops_tensors self, clops_tensors grads,
                         clops_tensors exp_avgs, clops_tensors exp_avg_sqs,
                         clops_tensors max_exp_avg_sqs, clops_tensors state_steps, clops_value lr,
                         double beta1, double beta2, double weight_decay, double eps, bool amsgrad,
                         bool maximize, const clops_tensor *grad_scale,
                         const clops_tensor *found_inf) {
  REQUIRE(beta1 >= 0 && beta2 >= 0, "the betas are %g and %g, but must be at least 0", beta1,
          beta2);
  step work;
  TRY(begin_step(&work, self, grads, lr, maximize, grad_scale, found_inf));
  TRY(add_state(&work, 'c', "exp_avgs", exp_avgs, self, "skips ? c : average"));
  TRY(add_state(&work, 'd', "exp_avg_sqs", exp_avg_sqs, self, "skips ? d : square"));
  if (amsgrad)
    TRY(add_state(&work, 'e', "max_exp_avg_sqs", max_exp_avg_sqs, self, "skips ? e : peak"));
  else
    work.job.each.inputs[LETTER('e')] = clops_int(0);
  TRY(check_counts(state_steps, self));
  work.job.number_tensors = state_steps.data;
  double numbers[] = {beta1,
                      1 - beta1,
                      log(beta1),
                      beta2,
                      1 - beta2,
                      log(beta2),
                      eps,
                      decouples ? 0 : weight_decay,
                      decouples ? weight_decay : 0,
                      amsgrad};
  set_numbers(&work, 'k', numbers, COUNT_OF(numbers));
  work.job.each.statements = STATEMENTS(grad_scale, ADAM_STATEMENTS);
  return run_step(call, &work);
}

#define LOSS_SCALING (TENSOR_OR_NONE, grad_scale, NONE), (TENSOR_OR_NONE, found_inf, NONE)

/* `rate` is the kind of lr. */
#define ADAM_OPERATOR(id, aten_name, decouples, rate)                                              \
  OPERATOR(id, aten_name, FLOATS, (UPDATED_LIST, self), (UPDATED_LIST, grads),                     \
           (UPDATED_LIST, exp_avgs), (UPDATED_LIST, exp_avg_sqs), (UPDATED_LIST, max_exp_avg_sqs), \
           (TENSORS, state_steps), (rate, lr), (FLOAT, beta1), (FLOAT, beta2),                     \
           (FLOAT, weight_decay), (FLOAT, eps), (BOOL, amsgrad), (BOOL, maximize), LOSS_SCALING) { \
    return adam(call, decouples, self, grads, exp_avgs, exp_avg_sqs, max_exp_avg_sqs, state_steps, \
                VALUE_OF_##rate(lr), beta1, beta2, weight_decay, eps, amsgrad, maximize,           \
                grad_scale, found_inf);                                                            \
  }
#define VALUE_OF_FLOAT(lr) clops_float(lr)
#define VALUE_OF_OPERAND(lr) (lr)

ADAM_OPERATOR(fused_adam_, "aten._fused_adam_.default", false, FLOAT)
ADAM_OPERATOR(fused_adam_tensor_lr_, "aten._fused_adam_.tensor_lr", false, OPERAND)
ADAM_OPERATOR(fused_adamw_, "aten._fused_adamw_.default", true, FLOAT)
ADAM_OPERATOR(fused_adamw_tensor_lr_, "aten._fused_adamw_.tensor_lr", true, OPERAND)

/* SGD. A step without momentum is a first step whose buffer is not stored. */

#define SGD_STATEMENTS                                                                             \
  "real decay = k, momentum = l, undamped = m; bool nesterov = n, is_first = o; "                  \
  "gradient = decay != 0 ? gradient + decay * a : gradient; "                                      \
  "real velocity = is_first ? gradient : momentum * c + undamped * gradient; "                     \
  "real stepped = a - lr * (nesterov ? gradient + momentum * velocity : velocity);"

static clops_status sgd(op_call *call, clops_tensors self, clops_tensors grads,
                        clops_tensors buffers, double weight_decay, double momentum, clops_value lr,
                        double dampening, bool nesterov, bool maximize, bool is_first_step,
                        const clops_tensor *grad_scale, const clops_tensor *found_inf) {
  bool has_momentum = momentum > 0;
  REQUIRE(momentum >= 0, "momentum is %g, but must be at least 0", momentum);
  REQUIRE(has_momentum || buffers.count == 0,
          "momentum is 0, so momentum_buffer_list must be empty");
  step work;
  TRY(begin_step(&work, self, grads, lr, maximize, grad_scale, found_inf));
  set_numbers(&work, 'c', (const double[4]){0}, 4); /* For the state that SGD lacks. */
  if (has_momentum)
    TRY(add_state(&work, 'c', "momentum_buffer_list", buffers, self, "skips ? c : velocity"));
  double numbers[] = {weight_decay, momentum, 1 - dampening, nesterov && has_momentum,
                      is_first_step || !has_momentum};
  set_numbers(&work, 'k', numbers, COUNT_OF(numbers));
  work.job.each.statements = STATEMENTS(grad_scale, SGD_STATEMENTS);
  return run_step(call, &work);
}

#define SGD_OPERATOR(id, aten_name, rate)                                                          \
  OPERATOR(id, aten_name, FLOATS, (UPDATED_LIST, self), (UPDATED_LIST, grads),                     \
           (UPDATED_LIST, momentum_buffer_list), (FLOAT, weight_decay), (FLOAT, momentum),         \
           (rate, lr), (FLOAT, dampening), (BOOL, nesterov), (BOOL, maximize),                     \
           (BOOL, is_first_step), LOSS_SCALING) {                                                  \
    return sgd(call, self, grads, momentum_buffer_list, weight_decay, momentum,                    \
               VALUE_OF_##rate(lr), dampening, nesterov, maximize, is_first_step, grad_scale,      \
               found_inf);                                                                         \
  }

SGD_OPERATOR(fused_sgd_, "aten._fused_sgd_.default", FLOAT)
SGD_OPERATOR(fused_sgd_tensor_lr_, "aten._fused_sgd_.tensor_lr", OPERAND)
