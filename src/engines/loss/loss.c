/* Planning the kernels of the negative log-likelihood. */
#include "engines/loss/loss.h"

#include "loss/shape.h"
#include "runtime/call/launch.h"
#include "runtime/tuning/tuning.h"

POWER_OF_TWO_TUNABLE(likelihood_group, 256, 64, 32, 1024);
TUNABLE(likelihood_steps, 4, 1, 1, 8);
/* The most samples that one group reduces alone, which saves a second launch. */
TUNABLE(likelihood_alone, 4096, 4096, 1, INT32_MAX);
/* Vectors of the gradient that a work-item clears. */
TUNABLE(likelihood_clear_steps, 4, 4, 1, 16);

enum { VECTOR_BYTES = 16, CLEAR_GROUP = 256, GROUPS_PER_UNIT = 8 };

static likelihood_shape describe(const likelihood *job, const clops_tensor *scores,
                                 const clops_tensor *loss) {
  int last = scores->rank - 1;
  int64_t samples = last > 0 ? scores->shape[0] : 1;
  return (likelihood_shape){.samples = samples,
                            .ignored = job->ignored,
                            .classes = divisor_of(scores->shape[last]),
                            .sample_stride = samples > 1 ? scores->stride[0] : 0,
                            .class_stride = scores->stride[last],
                            .target_stride = samples > 1 ? job->target->stride[0] : 0,
                            .weight_stride = job->weight ? job->weight->stride[0] : 0,
                            .loss_stride = element_count(loss) > 1 ? loss->stride[0] : 0,
                            .averages = job->averages,
                            .is_batch = last > 0};
}

/* Both kernels begin with the scores or their gradient, the targets and the weights. */
static void pass_job(launch *kernel, const likelihood *job, const clops_tensor *scores) {
  define_dtype(kernel, "T", scores->dtype);
  define_dtype(kernel, "TARGET", job->target->dtype);
  pass_tensor(kernel, scores);
  pass_tensor(kernel, job->target);
  pass_tensor(kernel, job->weight);
}

clops_status likelihood_forward(op_call *call, const likelihood *job, const clops_tensor *scores,
                                const clops_tensor *loss, const clops_tensor *total_weight) {
  OFFER_TO_GRAPH(call, JOB_LIKELIHOOD,
                 (&(offered_likelihood){job, scores, loss, total_weight, false}));
  likelihood_shape shape = describe(job, scores, loss);
  shape.classes.value = scores->shape[scores->rank - 1]; /* There may be none. */
  int group = group_size(call, TUNED(call, likelihood_group));
  int64_t groups =
      clamped(divide_up(shape.samples, group), 1, GROUPS_PER_UNIT * compute_units(call));
  bool reduces = loss->rank == 0;
  if (reduces && shape.samples <= TUNED(call, likelihood_alone))
    groups = 1;
  int passes = reduces && groups > 1 ? 2 : 1;
  clops_tensor partials = {0};
  if (passes > 1)
    TRY(call_scratch(call, dtype_computed_as(scores->dtype), 2 * groups, &partials));

  for (int pass = 0; pass < passes; pass++, shape.samples = 0) {
    launch kernel;
    launch_begin(&kernel, call, "loss/likelihood", group);
    define_number(&kernel, "STEPS", TUNED(call, likelihood_steps));
    define_number(&kernel, "REDUCES", reduces);
    define_number(&kernel, "WEIGHTED", job->weight != NULL);
    pass_job(&kernel, job, scores);
    pass_tensor(&kernel, loss);
    pass_tensor(&kernel, total_weight);
    pass_tensor(&kernel, passes > 1 ? &partials : NULL);
    pass_long(&kernel, pass > 0 ? groups : 0);
    PASS(&kernel, shape);
    pass_fault(&kernel);
    TRY(launch_run(&kernel, pass > 0 ? 1 : groups));
  }
  return CLOPS_OK;
}

clops_status likelihood_backward(op_call *call, const likelihood *job, const clops_tensor *grad,
                                 const clops_tensor *total_weight, const clops_tensor *out) {
  OFFER_TO_GRAPH(call, JOB_LIKELIHOOD, (&(offered_likelihood){job, out, grad, total_weight, true}));
  likelihood_shape shape = describe(job, out, grad);
  int64_t vector = VECTOR_BYTES / dtype_size(out->dtype),
          steps = TUNED(call, likelihood_clear_steps);
  if (!is_contiguous(out) || out->offset % vector != 0)
    vector = 1;
  launch kernel;
  launch_begin(&kernel, call, "loss/likelihood_backward", group_size(call, CLEAR_GROUP));
  define_number(&kernel, "VECTOR", vector);
  define_number(&kernel, "STEPS", steps);
  pass_job(&kernel, job, out);
  pass_tensor(&kernel, grad);
  pass_tensor(&kernel, total_weight);
  PASS(&kernel, shape);
  pass_fault(&kernel);
  return launch_run(&kernel, divide_up(element_count(out), steps * kernel.group * vector));
}
